#include "Domain/Conflicts.h"

#include "Domain/Samples.h"
#include "Grid/Threads.h"
#include "Platform/Hashes.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace eddyline {
namespace {

/// The states and values of one line of a patch's samples.
struct Line {
  std::vector<std::uint8_t> states;
  std::vector<double> values;

  void read(const Patch& patch, Index3 start, int width, bool withValues) {
    states.resize(width);
    if (!withValues)
      return readStates(patch, start, width, states.data());
    values.resize(static_cast<std::size_t>(width) * patch.components());
    readValidity(patch, start, width, states.data());
    readValues(patch, start, width, values.data());
  }
};

struct Hash {
  std::uint64_t bits = 1;

  template <class Items>
  void add(const Items& items) {
    for (const auto item : items)
      bits = hashOf(bits, bitCast<std::uint64_t>(static_cast<double>(item)));
  }
};

/// A hash of where a patch's samples lie in the world, and if asked of its parent in the tree.
std::uint64_t hashOfPlace(const PatchGeometry& patch, bool withParent) {
  Hash hash;
  hash.add(patch.size.at);
  hash.add(patch.origin.at);
  for (int axis = 0; axis < 3; ++axis) {
    hash.add(patch.basis()[axis].at);
    hash.add(patch.points[axis]);
  }
  if (patch.curved || patch.listing) // Only its seams or its listing tell where such a patch is.
    hash.add(std::array{patch.rank, patch.leaf});
  if (withParent)
    hash.add(std::vector(patch.path.begin(), patch.path.end() - 1));
  return hash.bits;
}

/// Whether over `half` samples of `box` are unflagged in both patches, and any valid pair differs.
bool disagree(const Patch& a, const Patch& b, const Extent3& box, std::int64_t half,
              std::array<Line, 2>& lines) {
  const std::ptrdiff_t components = a.components();
  std::int64_t shared = a.hasStates() || b.hasStates() ? 0 : box.count();
  bool different = false;
  for (const Extent3& part : boxesIn(a.listing ? a : b, box))
    for (std::int64_t line = 0; line < part.lineStarts().count() && !(different && shared > half);
         ++line) {
      lines[0].read(a, part.lineStarts().point(line), part.size(0), !different);
      lines[1].read(b, part.lineStarts().point(line), part.size(0), !different);
      for (int x = 0; x < part.size(0); ++x) {
        const int either = (lines[0].states[x] | lines[1].states[x]) & absentState;
        shared += (either & duplicateState) == 0 ? 1 : 0;
        const double* tuple = &lines[0].values[x * components];
        different = different || (either == 0 && !std::equal(tuple, tuple + components,
                                                             &lines[1].values[x * components]));
      }
    }
  return different && shared > half;
}

} // namespace

std::vector<int> findTwins(Communicator& ranks, const PatchStore& store, bool siblingsOnly,
                           int threads) {
  const std::vector<PatchGeometry>& patches = store.geometry();
  std::vector<int> twins(patches.size());
  std::iota(twins.begin(), twins.end(), 0);
  std::vector<std::uint64_t> places(patches.size());
  parallelFor(threads, static_cast<std::int64_t>(places.size()),
              [&](std::int64_t i) { places[i] = hashOfPlace(patches[i], siblingsOnly); });
  std::unordered_map<std::uint64_t, int> pileSizes(places.size());
  for (const std::uint64_t place : places)
    ++pileSizes[place];
  if (pileSizes.size() == places.size())
    return twins;

  struct Print {
    int patch;
    Hash hash;
  };
  std::vector<Print> mine;
  for (const int patch : twins) // For a few patches, comparing pairs is quicker than hashing.
    if (store.isLocal(patch) && pileSizes[places[patch]] > 8)
      mine.push_back({patch, {places[patch]}});
  parallelFor(threads, static_cast<std::int64_t>(mine.size()), [&](std::int64_t i) {
    const Patch& patch = store.local(mine[i].patch);
    Line line;
    patch.extent.lineStarts().forEach([&](Index3 start) {
      line.read(patch, start, patch.extent.size(0), true);
      mine[i].hash.add(line.states);
      mine[i].hash.add(line.values);
    });
  });
  std::vector<Print> all = ranks.concatenate(mine);
  std::sort(all.begin(), all.end(),
            [](const Print& a, const Print& b) { return a.patch < b.patch; });
  std::unordered_map<std::uint64_t, int> firsts;
  for (const Print& print : all)
    twins[print.patch] = firsts.try_emplace(print.hash.bits, print.patch).first->second;
  return twins;
}

bool markConflicts(Communicator& ranks, PatchStore& store, std::vector<Contact>& contacts,
                   int threads) {
  const std::vector<PatchGeometry>& patches = store.geometry();
  const auto half = [&](const Contact& c) {
    return std::min(patches[c.a].unflagged, patches[c.b].unflagged) / 2;
  };
  const auto overlap = [&](const Contact& c) {
    return patches[c.b].core.intersect(c.toA().inverse()(patches[c.a].core));
  };
  const auto mostShared = [&](const Contact& c) {
    if (!patches[c.a].listing || !patches[c.b].listing || overlap(c).count() <= half(c))
      return overlap(c).count();
    if (patches[c.a].listing->traits.isApart && patches[c.b].listing->traits.isApart)
      return std::int64_t{0};
    SampleSet ofA;
    ofA.add(patches[c.a].listing->samples, -c.offset, overlap(c));
    return ofA.within(patches[c.b].listing->samples).count();
  };
  struct Suspect {
    std::size_t contact;
    int part; ///< The index of b's part in `fetched`; -1 if this rank has both patches.
    bool conflict;
  };
  bool anywhere = false;
  std::vector<Suspect> suspects;
  std::vector<PatchPart> parts;
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    const Contact& c = contacts[i];
    if (!c.aligned || mostShared(c) <= half(c))
      continue;
    anywhere = true;
    if (store.isLocal(c.a) && !store.isLocal(c.b))
      parts.push_back({c.b, overlap(c)});
    if (store.isLocal(c.a))
      suspects.push_back({i, store.isLocal(c.b) ? -1 : static_cast<int>(parts.size()) - 1, false});
  }
  if (!anywhere)
    return false;

  const std::vector<Patch> fetched = store.fetch(parts);
  std::vector<std::array<Line, 2>> lines(threads);
  parallelForSeats(
      threads, static_cast<std::int64_t>(suspects.size()), [&](std::int64_t i, int seat) {
        const Contact& c = contacts[suspects[i].contact];
        const Patch& b = suspects[i].part < 0 ? store.local(c.b) : fetched[suspects[i].part];
        suspects[i].conflict =
            disagree(c.toA().inverse()(store.local(c.a)), b, overlap(c), half(c), lines[seat]);
      });
  for (const Suspect& suspect : ranks.concatenate(suspects))
    contacts[suspect.contact].conflict = suspect.conflict;
  return std::any_of(contacts.begin(), contacts.end(), [](const Contact& c) { return c.conflict; });
}

} // namespace eddyline
