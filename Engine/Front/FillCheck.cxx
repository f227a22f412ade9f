#include "Front/FillCheck.h"

#include "Run/Reduce/Reduce.h"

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
    const std::vector<Magnitudes> found =
        magnitudesOf(run, run.write({}, [](Program&) { return FieldNumbers{0}; }));
    for (std::size_t c = 0; c < found.size(); ++c)
      if (const auto [largest, next] = found[c]; names[c] != selection.mask.name &&
                                                 isHugeAndRound(largest) && next > 0 &&
                                                 next <= largest * 1e-10)
        fail("'", names[c], "' has values of magnitude ", largest, ", and no others above ", next,
             ". If they mark missing data, choose it as MaskArray too, with a MaskRange that "
             "excludes them. If they are data, turn DetectFillValues off.");
  });
}

} // namespace eddyline
