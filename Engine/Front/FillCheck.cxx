#include "Front/FillCheck.h"

#include "Operators/Sums/Largest.h"

namespace eddyline {
namespace {

/// A round magnitude has at most three digits, or is 9.999. Measured values have more.
bool isHugeAndRound(double magnitude) {
  if (magnitude < missing::hugeValue)
    return false;
  const double unit = std::pow(10.0, std::floor(std::log10(magnitude)) - 3);
  const auto is = [&](double units) { return std::abs(units * (unit / magnitude) - 1) < 2e-7; };
  return is(std::round(magnitude / unit / 10) * 10) || is(9999);
}

} // namespace

bool mayHaveUndecidedFill(double hugest, int components) {
  return components > 1 || isHugeAndRound(hugest);
}

void refuseUndecidedFill(Run& run, const ArrayCatalog& catalog, const ArraySelection& selection) {
  std::vector<std::string> names; // For each component.
  for (const auto& [name, components] : catalog.describe(selection))
    names.insert(names.end(), components, name);
  run.attempt([&] {
    std::vector<Magnitudes> found(names.size());
    Programs programs = run.write([](Program&) {});
    run.compute(programs, 1, [&](const PassFields& pass, int) {
      for (int c = 0; c < static_cast<int>(found.size()); ++c)
        found[c] = found[c] + std::visit(
                                  [&](auto* context) {
                                    return magnitudesOf(*context, pass, pass.fields[0], c);
                                  },
                                  pass.context);
    });
    for (std::size_t c = 0; c < found.size(); ++c)
      if (const auto [largest, next] = run.combine(found[c], std::plus<>{});
          names[c] != selection.mask.name && isHugeAndRound(largest) && next > 0 &&
          next <= largest * 1e-10)
        fail("'", names[c], "' has values of magnitude ", largest, ", and no others above ", next,
             ". If they mark missing data, choose it as MaskArray too, with a MaskRange that "
             "excludes them. If they are data, turn DetectFillValues off.");
  });
}

} // namespace eddyline
