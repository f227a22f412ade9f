#include "Run/Reduce/OfPass.h"

namespace eddyline {
namespace {

/// `volumesAt` is OfPass::addVolumes() over the whole input.
double searchDigits(double fraction, bool isDouble,
                    const std::function<Digits::Volumes(Digits)>& volumesAt) {
  const int bits = isDouble ? 64 : 32;
  const double largest =
      isDouble ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  const auto valueOf = [&](std::uint64_t ordered) {
    return valueOfOrderedBits(
        std::clamp(ordered, orderedBits(-largest, isDouble), orderedBits(largest, isDouble)),
        isDouble);
  };
  std::uint64_t allowed = 0;
  std::uint64_t inside = 0;
  for (Digits digits;;) {
    const Digits::Volumes bins = volumesAt(digits);
    const auto lowest =
        std::find_if(bins.begin(), bins.end(), [](std::uint64_t v) { return v > 0; }) -
        bins.begin();
    if (lowest == Digits::bins)
      return 0;
    if (digits.known == 0)
      allowed =
          static_cast<std::uint64_t>(static_cast<long double>(fraction) *
                                     std::accumulate(bins.begin(), bins.end(), std::uint64_t{0}));

    int bin = Digits::bins - 1;
    for (; bin > lowest && inside + bins[bin] <= allowed; --bin)
      inside += bins[bin];
    digits.prefix |= static_cast<std::uint64_t>(bin) << (64 - Digits::width) >> digits.known;
    digits.known += Digits::width;
    if (inside + bins[bin] <= allowed) // All of the volume: go below the lowest bin, and past -0.
      return valueOf(digits.prefix - (std::uint64_t{2} << (64 - bits)));
    if (digits.known >= bits)
      return valueOf(digits.prefix);
    if (bins[bin] <= allowed / 10000)
      return valueOf(digits.prefix | ~std::uint64_t{0} >> digits.known);
  }
}

} // namespace

double largestOf(Run& run, Programs programs) {
  double largest = 0;
#ifdef EDDYLINE_HAS_CUDA
  programs.takeDense = [&](const auto&... dense) { largest = largestAmong(dense...); };
#endif
  run.forEachPass(programs, 0.3, [&](const auto& context, const SinkPass& pass) {
    largest = larger(largest, OfPass{context, pass}.largest());
  });
  return run.combine(largest, Greater{});
}

std::vector<Magnitudes> magnitudesOf(Run& run, Programs programs) {
  std::vector<Magnitudes> found(programs.all[0].fields[programs.written[0][0]].components);
  run.forEachPass(programs, 1, [&](const auto& context, const SinkPass& pass) {
    for (int c = 0; c < static_cast<int>(found.size()); ++c)
      found[c] = found[c] + OfPass{context, pass}.magnitudes(c);
  });
  for (Magnitudes& ofComponent : found)
    ofComponent = run.combine(ofComponent, std::plus<>{});
  return found;
}

Moments momentsOf(Run& run, Programs& programs) {
  Moments mine{};
  run.forEachPass(programs, 0.5, [&](const auto& context, const SinkPass& pass) {
    mine = mine +
           OfPass{context, pass}.summary(run.levelsOf(pass.grid).coveredSamples, 0, false).moments;
  });
  return run.combine(mine, std::plus<>{});
}

std::vector<Summary> summariesOf(Run& run, Programs& programs, const std::vector<int>& components) {
  std::vector<Summary> found(components.size());
  run.forEachPass(programs, 0.3, [&](const auto& context, SinkPass pass) {
    pass.valid = pass.validOrBorrowed;
    for (std::size_t i = 0; i < found.size(); ++i)
      found[i] = found[i] + OfPass{context, pass}.summary(run.levelsOf(pass.grid).coveredSamples,
                                                          components[i], true);
  });
  for (Summary& summary : found)
    summary = run.combine(summary, std::plus<>{});
  return found;
}

double valueByVolume(Run& run, Programs& programs, double fraction, bool fromBelow) {
  // The volume of a curved grid is not known beforehand. At an end, a point's may count eightfold.
  const double whole =
      run.domain().positionComponents() > 0 || run.domain().unstructured() != nullptr
          ? 16 * momentsOf(run, programs).weight
          : 1;
  const double sign = fromBelow ? -1 : 1;
  const auto volumesAt = [&](Digits digits) {
    digits.unit = std::ldexp(digits.unit, whole > 0 && isFinite(whole) ? -std::ilogb(whole) : 0);
    Digits::Volumes mine{};
    run.forEachPass(programs, 0.5, [&](const auto& context, const SinkPass& pass) {
      OfPass{context, pass}.addVolumes(run.levelsOf(pass.grid).coveredSamples, sign, digits, mine);
    });
    return run.combine(mine, [](Digits::Volumes sum, const Digits::Volumes& more) {
      std::transform(sum.begin(), sum.end(), more.begin(), sum.begin(), std::plus<>{});
      return sum;
    });
  };
  const bool isDouble = programs.all[0].fields[programs.written[0][0]].type == ScalarType::float64;
  return sign * searchDigits(fraction, isDouble, volumesAt) + 0.0;
}

} // namespace eddyline
