// Each step is copied into dense boxes and transformed there. The host adds up the shells.
#include "Settings/Spectrum.h"

#include "Front/Filter.h"
#include "Operators/Spectrum/Modes.h"
#include "Run/Gather.h"

namespace eddyline {
namespace spectrum {
namespace {

class Spectra : public Fold {
public:
  ResultGrid output; ///< After finish().

  Spectra(const SpectrumSettings& settings, Run& run, const Steps& steps)
      : run_(run), layout_(run.domain(), settings.axes, settings.averageAxes),
        steps_(steps, settings.timeRange) {}

private:
  void begin() override {
    shells_ = layout_.shellsIn(run_.grids()[0]);
    shares_ = layout_.sharesIn(run_.grids()[0]);
    const std::size_t ofOne =
        shells_.boxes.values() * bytesOf(run_.domain().inputs()[0].computeType);
    const std::size_t sums = shells_.components * shells_.curves * shells_.count;
    heldBytes_ =
        (shells_.components + 1) * ofOne + 2 * sizeof(double) * sums; // cuFFT takes one more.
    values_ = {};
    context_ = run_.reserve(heldBytes_, "The Fourier transform", 4 * sizeof(double) * sums);
    withModes([&](const auto& modes) { values_ = modes.allocate(); });
    sums_.assign(sums, 0);
    weights_.assign(shells_.curves, 0);
  }

  std::optional<NextStep> nextStep() override { return steps_.next(); }

  template <class F>
  void withModes(F work) const {
    const auto withContext = [&](auto* context) {
      using Context = std::decay_t<decltype(*context)>;
      if (run_.domain().inputs()[0].computeType == ScalarType::float64)
        work(Modes<Context, double>{*context, shells_, reinterpret_cast<double*>(values_.data())});
      else
        work(Modes<Context, float>{*context, shells_, reinterpret_cast<float*>(values_.data())});
    };
    std::visit(withContext, context_);
  }

  void add(Run& step) override {
    Programs programs = step.write({}, [&](Program& program) {
      program.heldBytes = heldBytes_;
      return FieldNumbers{0};
    });
    withModes([&](const auto& modes) {
      modes.clear();
      step.forEachPass(std::move(programs), 0.4,
                       [&](const auto&, const SinkPass& pass) { modes.read(pass); });
      modes.complete(step);
    });
  }

  void proceed(Run& run, double share) override {
    withModes([&](const auto& modes) {
      const std::vector<double> counts = modes.prepare();
      for (std::size_t box = 0; box < counts.size(); ++box) {
        if (counts[box] > 0 && counts[box] < samplesOfBox())
          fail("Of ", samplesOfBox(), " samples along Axes, ", samplesOfBox() - counts[box],
               " are invalid. Fill them with Eddyline Fill Gaps, take a part with Extract Subset, "
               "or choose Axes along which none are.");
        weights_[shares_[box].curve] += counts[box] > 0 ? shares_[box].weight : 0;
      }
      modes.transform(run);
      const std::vector<double> more = modes.sum(run, shares_);
      std::transform(sums_.begin(), sums_.end(), more.begin(), sums_.begin(), std::plus<>{});
    });
    run.advance(share);
  }

  std::int64_t samplesOfBox() const {
    return Extent3::ofSize(shells_.boxes.size).count() / layout_.padding();
  }

  double sumAt(int component, std::int64_t curve, std::int64_t shell) const {
    return sums_[(component * shells_.curves + curve) * shells_.count + shell];
  }

  /// For each curve a row of FourierBoxes, whose even entries are the mean products of samples that
  /// lie 0, 1, 2 and so on apart, but for a factor. They are the transform of the modes' squares.
  std::vector<double> meanProducts() const {
    const FourierBoxes rows{shells_.boxes.size, shells_.curves + 1};
    const int length = rows.size[0];
    std::vector<double> all(rows.values());
    const HostContext host(run_.threads());
    host.forEach(shells_.curves, [&](std::int64_t curve) {
      for (int c = 0; c < shells_.components; ++c)
        for (int k = 0; k < rows.modes(); ++k)
          all[curve * rows.pitch() + k] += sumAt(c, curve, k);
      // A quiet curve must not take on the rounding of a loud one, with which it is transformed.
      double* const row = &all[curve * rows.pitch()];
      const double total = std::accumulate(row, row + rows.modes(), 0.0);
      std::transform(row, row + rows.modes(), row,
                     [&](double sum) { return total > 0 && isFinite(total) ? sum / total : 0; });
    });
    // The last row does the same for the window, whose own taper is then divided out.
    double* const taper = &all[shells_.curves * rows.pitch()];
    if (layout_.padding() > 1) {
      const std::vector<double> window = hannWindow(layout_.length());
      std::vector<double> modes(rows.pitch());
      std::copy(window.begin(), window.end(), modes.begin());
      transform(host, {rows.size, 1}, modes.data());
      for (int k = 0; k < rows.modes(); ++k)
        taper[k] = (k == 0 || 2 * k == length ? 1 : 2) *
                   (std::pow(modes[2 * k], 2) + std::pow(modes[2 * k + 1], 2)) / length /
                   layout_.length();
    } else {
      taper[0] = 1;
    }
    transform(host, rows, all.data());
    for (std::int64_t i = 0; i < shells_.curves * rows.pitch(); i += 2)
      all[i] /= taper[i % rows.pitch()] > 1e-9 ? taper[i % rows.pitch()] : NAN;
    return all;
  }

  void finish() override {
    output = layout_.shape();
    output.activeScalars = "Energy";
    std::vector<FieldSpec> specs;
    const auto addArray = [&](const std::string& name, int components = 1) {
      specs.push_back(namedField(name, components, ScalarType::float64));
    };
    addArray("Wavenumber");
    addArray("Energy");
    addArray("Components", shells_.components);
    if (layout_.isLine()) {
      addArray("Separation");
      addArray("Correlation");
    }
    std::vector<int> remaining;
    for (const int axis : {1, 2})
      if (const int own = layout_.remainingAlong(axis); own >= 0) {
        remaining.push_back(axis);
        addArray(text("XYZ"[own]));
      }

    const std::vector<double> products = layout_.isLine() ? meanProducts() : std::vector<double>{};
    const double unit = 0.5 / std::pow(samplesOfBox(), 2) / layout_.shellWidth();
    const auto writePoint = [&](const std::vector<ResultArray>& arrays, std::int64_t point) {
      const std::int64_t curve = point / output.place.points.size(0),
                         shell = point % output.place.points.size(0);
      const auto set = [&](std::size_t array, double value, int c = 0) {
        reinterpret_cast<double*>(arrays[array].data)[point * specs[array].components + c] =
            std::isnan(value) ? run_.fill() : value;
      };
      double energy = 0;
      for (int c = 0; c < shells_.components; ++c) {
        const double own = sumAt(c, curve, shell * layout_.padding()) * unit / weights_[curve];
        set(2, own, c);
        energy += own;
      }
      set(0, output.position(point)[0]);
      set(1, energy);
      if (layout_.isLine()) {
        const double* const row = &products[curve * shells_.boxes.pitch()];
        set(3, static_cast<double>(shell) * layout_.spacing());
        set(4, row[2 * shell] / row[0]);
      }
      for (std::size_t i = 0; i < remaining.size(); ++i)
        set(specs.size() - remaining.size() + i, output.position(point)[remaining[i]]);
    };
    output.arrays = writeRows(run_, specs, output.place.points.count(), writePoint);
  }

  Run& run_;
  Layout layout_;
  StepsInRange steps_;
  Shells shells_{};
  std::vector<BoxShare> shares_;
  AnyContext context_;
  Buffer<std::byte> values_;
  std::size_t heldBytes_ = 0;
  std::vector<double> sums_;    ///< As Modes::sum(), over all steps.
  std::vector<double> weights_; ///< For each curve, those of its valid boxes in all steps.
};

class Spectrum : public Filter {
public:
  explicit Spectrum(const SpectrumSettings& settings)
      : Filter(settings.needs, settings.array), settings_(settings) {}

  Output output() const override { return grid; }
  Timing timing() const override { return settings_.overTime ? timeless : oneStep; }
  double firstTime() const override {
    return settings_.overTime ? settings_.timeRange[0] : -HUGE_VAL;
  }

private:
  ArraySelection select(const ArrayCatalog& catalog) const override {
    return catalog.selectVelocityOrAny(settings_.array);
  }

  ResultGrid shape(const Domain& domain) const override {
    return Layout(domain, settings_.axes, settings_.averageAxes).shape();
  }

  void compute(Work& work) const override {
    if (work.run.domain().lattices().empty())
      return;
    Spectra spectra(settings_, work.run, work.steps);
    spectra.overStepsIf(settings_.overTime, work.run, work.steps);
    work.grid = std::move(spectra.output);
  }

  SpectrumSettings settings_;
};

} // namespace
} // namespace spectrum

std::unique_ptr<Filter> makeFilter(const SpectrumSettings& settings) {
  return std::make_unique<spectrum::Spectrum>(settings);
}

} // namespace eddyline
