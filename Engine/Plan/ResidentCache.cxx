#include "Plan/ResidentCache.h"

#include <algorithm>

namespace eddyline {
namespace {

bool isSame(const ArrayRef& a, const ArrayRef& b) {
  // The identity of positions comes from their values, so their address does not matter.
  return (a.data == b.data || a.input == ArrayRef::positions) && a.version == b.version &&
         a.type == b.type && a.components == b.components;
}

/// The array of a patch's result, with its strides along the grid's axes.
ArrayRef resultIn(const Patch& patch, const ResultTarget& target) {
  ArrayRef array = target.leaves[patch.leaf];
  for (int axis = 0; axis < 3; ++axis)
    array.stride[axis] = patch.index.stride[axis] * array.tupleBytes();
  return array;
}

} // namespace

void Resident::add(const Patch& patch, const std::vector<ArrayRef>& held) {
  int component = 0;
  for (const ArrayRef& array : held) {
    if (array.identity != 0)
      arrays.insert({array.identity + array.part,
                     {array, component, patch.origin, patch.axes, patch.extent}});
    component += array.components;
  }
}

std::vector<std::uint64_t> signatureOf(const Program& program) {
  const GridInput& grid = program.grid;
  std::vector<std::uint64_t> words;
  const auto add = [&](auto... values) {
    (words.push_back(static_cast<std::uint64_t>(values)), ...);
  };
  bool recognisable = true;
  const auto addArray = [&](const ArrayRef& array) {
    recognisable = recognisable && (array.identity != 0 || array.data == nullptr);
    add(reinterpret_cast<std::uintptr_t>(array.data), array.identity, array.version, array.type,
        array.components, array.input, array.group, array.stride[0], array.stride[1],
        array.stride[2]);
  };
  add(grid.planar, program.unusable);
  for (int input = 0; input < program.inputs(); ++input)
    add(program.fields[input].type);
  for (const Patch& patch : grid.patches) {
    for (int axis = 0; axis < 3; ++axis)
      add(patch.extent.lo[axis], patch.extent.hi[axis], patch.index.stride[axis], patch.axes[axis]);
    add(patch.index.base, patch.leaf, patch.invalidFlag, patch.hiddenFlag, patch.duplicateFlag,
        patch.hiddenCellFlag, patch.values.size());
    std::for_each(patch.values.begin(), patch.values.end(), addArray);
    add(patch.selectors.size());
    for (const Selector& selector : patch.selectors) {
      add(selector.arrays.size(), selector.marks.within, selector.marks.outside,
          bitCast<std::uint64_t>(selector.low), bitCast<std::uint64_t>(selector.high));
      std::for_each(selector.arrays.begin(), selector.arrays.end(), addArray);
    }
    addArray(patch.flags);
  }
  return recognisable ? words : std::vector<std::uint64_t>{};
}

FindResident findSegmentsIn(const Residents& residents, const GridInput& grid) {
  Residents usable;
  // Where copies of a sample differed, the blocks hold only the winner under the earlier mask.
  std::copy_if(residents.begin(), residents.end(), std::back_inserter(usable),
               [&](const auto& resident) {
                 return resident->planar == grid.planar && resident->loaded.differing == 0;
               });
  if (usable.empty())
    return {};
  return [usable, edge = grid.edge(),
          blockSize = grid.blockSize()](const Patch& patch, const ArrayRef& array,
                                        const Extent3& box, ComponentSource& source) {
    for (const auto& resident : usable) {
      const auto found = resident->arrays.find(array.identity + array.part);
      if (found == resident->arrays.end() ||
          (found->second.array.input > 0 && array.input != ArrayRef::positions))
        continue;
      const Resident::Array& held = found->second;
      const Index3 shift = held.origin - patch.origin;
      const Extent3 keys = box.shift(shift).coarsen(edge);
      if (held.array.stride != array.stride || held.axes != patch.axes ||
          !held.extent.contains(box.shift(shift)) ||
          resident->occupancy->used.count(keys) < keys.count())
        continue;
      const BlockGrid<3>::Field& field = resident->grid.fields[0];
      const int planeBytes = blockSize * bytesOf(field.type);
      source = {field.memory->data() + std::ptrdiff_t{held.firstComponent} * planeBytes,
                {{std::int64_t{field.components} * planeBytes}, 0},
                field.type,
                1,
                array.group,
                resident->grid.topology(),
                shift};
      return true;
    }
    return false;
  };
}

Residents ResidentCache::lookUp(const GridInput& grid) {
  const std::lock_guard lock(mutex_);
  Residents found;
  residents_.remove_if([&](const auto& resident) {
    bool holdsAny = false;
    for (const Patch& patch : grid.patches)
      for (const ArrayRef& array : patch.values)
        if (const auto held = resident->arrays.find(array.identity + array.part);
            held != resident->arrays.end()) {
          if (!isSame(held->second.array, array))
            return true;
          holdsAny = true;
        }
    if (holdsAny)
      found.push_back(resident);
    return holdsAny;
  });
  residents_.insert(residents_.begin(), found.begin(), found.end());
  return found;
}

void ResidentCache::keep(const Job& job, const BlockGrid<3>& blocks,
                         const std::shared_ptr<const Occupancy>& occupancy,
                         const std::vector<std::uint64_t>& signature, LoadCounts loaded) {
  const auto keepFields = [&](int first, int count, int result) {
    Resident resident{blocks, occupancy, job.grid().planar};
    resident.grid.fields.assign(&blocks.fields[first], &blocks.fields[first] + count);
    for (const Patch& patch : job.grid().patches) {
      if (patch.leaf < 0 || patch.listing)
        continue;
      const auto positions =
          std::find_if(patch.values.begin(), patch.values.end(),
                       [](const ArrayRef& array) { return array.input == ArrayRef::positions; });
      resident.add(patch, result >= 0  ? std::vector{resultIn(patch, job.results[result])}
                          : first == 0 ? std::vector(patch.values.begin(), positions)
                                       : std::vector(positions, patch.values.end()));
    }
    if (first == 0) {
      resident.signature = signature;
      resident.loaded = loaded;
      resident.loaded.degenerate = {}; // Each job counts its degenerate samples anew.
    }
    insert(std::move(resident));
  };
  // Shadowed samples get their fill value on the host only, so the blocks differ from the result.
  for (int field = static_cast<int>(blocks.fields.size()) - 1; field >= 0; --field)
    if (const int result = job.program.fields[field].result; result >= 0 && loaded.shadowed == 0)
      keepFields(field, 1, result);
  if (job.program.hasPositions()) // Positions stay apart, to outlive a time step's arrays.
    keepFields(job.program.inputs() - 1, 1, -1);
  keepFields(0, job.program.inputs(), -1); // Inputs go last, as the likeliest to be reused.
}

void ResidentCache::insert(Resident resident) {
  if (resident.arrays.empty())
    return;
  const std::lock_guard lock(mutex_);
  residents_.remove_if([&](const auto& old) {
    return old->arrays.size() <= resident.arrays.size() &&
           std::all_of(old->arrays.begin(), old->arrays.end(),
                       [&](const auto& entry) { return resident.arrays.count(entry.first) > 0; });
  });
  residents_.push_front(std::make_shared<Resident>(std::move(resident)));
}

void ResidentCache::forget(std::uintptr_t identity) {
  const std::lock_guard lock(mutex_);
  residents_.remove_if([&](const auto& resident) { return resident->arrays.count(identity) > 0; });
}

bool ResidentCache::dropLeastRecent() {
  const std::lock_guard lock(mutex_);
  if (residents_.empty())
    return false;
  residents_.pop_back();
  return true;
}

} // namespace eddyline
