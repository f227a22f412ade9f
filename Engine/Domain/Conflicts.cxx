#include "Domain/Conflicts.h"

#include "Grid/Threads.h"
#include "Domain/Samples.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Whether more than `half` samples of b's extent are unflagged in both, and any valid pair
/// differs.
bool disagree(const Patch& a, const Patch& b, std::int64_t half) {
  const int width = b.extent.size(0);
  const std::ptrdiff_t components = a.components();
  std::vector<std::uint8_t> statesOfA(width);
  std::vector<std::uint8_t> statesOfB(width);
  std::vector<double> valuesOfA(width * components);
  std::vector<double> valuesOfB(width * components);
  const Extent3 lines = b.extent.lineStarts();
  std::int64_t shared = 0;
  bool different = false;
  for (std::int64_t line = 0; line < lines.count() && !(different && shared > half); ++line) {
    const Index3 start = lines.point(line);
    const auto read = [&](const Patch& patch, std::uint8_t* states, double* values) {
      if (different)
        return readStates(patch, patch.index(start), width, states);
      readValidity(patch, patch.index(start), width, states);
      readValues(patch, patch.index(start), width, values);
    };
    read(a, statesOfA.data(), valuesOfA.data());
    read(b, statesOfB.data(), valuesOfB.data());
    for (int x = 0; x < width; ++x) {
      const int either = statesOfA[x] | statesOfB[x];
      shared += (either & duplicateState) == 0 ? 1 : 0;
      const double* tuple = &valuesOfA[x * components];
      different = different || (either == 0 &&
                                !std::equal(tuple, tuple + components, &valuesOfB[x * components]));
    }
  }
  return different && shared > half;
}

} // namespace

std::vector<Contact> findConflicts(Communicator& ranks, PatchStore& store,
                                   const std::vector<Contact>& contacts, int threads) {
  const std::vector<PatchGeometry>& patches = store.geometry();
  const auto half = [&](const Contact& c) {
    return std::min(patches[c.a].unflagged, patches[c.b].unflagged) / 2;
  };
  bool anywhere = false;
  std::vector<Contact> suspects;
  std::vector<PatchPart> parts;
  for (const Contact& contact : contacts) {
    const Extent3 box =
        patches[contact.b].core.intersect(patches[contact.a].core.shift(-contact.offset));
    if (!contact.aligned || box.count() <= half(contact))
      continue;
    anywhere = true;
    if (store.isLocal(contact.a)) {
      suspects.push_back(contact);
      parts.push_back({contact.b, box});
    }
  }
  if (!anywhere)
    return {};

  std::vector<Patch> others = store.fetch(parts);
  std::vector<std::vector<Contact>> verdicts(suspects.size());
  parallelFor(threads, static_cast<std::int64_t>(suspects.size()), [&](std::int64_t i) {
    others[i].shift(suspects[i].offset);
    if (disagree(store.local(suspects[i].a), others[i], half(suspects[i])))
      verdicts[i] = {suspects[i]};
  });
  const auto flatten = [](const std::vector<std::vector<Contact>>& lists) {
    std::vector<Contact> all;
    for (const std::vector<Contact>& list : lists)
      all.insert(all.end(), list.begin(), list.end());
    return all;
  };
  return flatten(ranks.allGatherItems(flatten(verdicts)));
}

} // namespace eddyline
