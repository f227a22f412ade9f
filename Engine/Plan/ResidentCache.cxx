#include "Plan/ResidentCache.h"

#include <algorithm>

namespace eddyline {
namespace {

bool isSame(const ArrayRef& a, const ArrayRef& b) {
  return a.data == b.data && a.version == b.version && a.type == b.type &&
         a.components == b.components;
}

} // namespace

void ResidentField::add(const Patch& patch, const std::vector<ArrayRef>& held) {
  int component = 0;
  for (const ArrayRef& array : held) {
    if (array.identity != 0)
      arrays.insert({array.identity + array.part, {array, component, patch.origin, patch.index}});
    component += array.components;
  }
}

std::vector<std::uint64_t> signatureOf(const PatchSet& input, const FieldSpec& spec) {
  std::vector<std::uint64_t> words;
  const auto add = [&](auto... values) {
    (words.push_back(static_cast<std::uint64_t>(values)), ...);
  };
  bool recognisable = true;
  const auto addArray = [&](const ArrayRef& array) {
    recognisable = recognisable && (array.identity != 0 || array.data == nullptr);
    add(reinterpret_cast<std::uintptr_t>(array.data), array.identity, array.version, array.type,
        array.components);
  };
  add(input.planar, spec.isDouble);
  for (const Patch& patch : input.patches) {
    for (int axis = 0; axis < 3; ++axis)
      add(patch.extent.lo[axis], patch.extent.hi[axis], patch.index.stride[axis]);
    add(patch.index.base, patch.leaf, patch.gapFlag, patch.hiddenFlag, patch.duplicateFlag,
        patch.values.size());
    std::for_each(patch.values.begin(), patch.values.end(), addArray);
    for (const Selector* selector : {&patch.mask, &patch.gaps}) {
      add(selector->arrays.size());
      if (!selector->arrays.empty())
        add(bitCast<std::uint64_t>(selector->low), bitCast<std::uint64_t>(selector->high));
      std::for_each(selector->arrays.begin(), selector->arrays.end(), addArray);
    }
    addArray(patch.flags);
  }
  return recognisable ? words : std::vector<std::uint64_t>{};
}

FindResident findPiecesIn(const ResidentFields& fields, const PatchSet& input) {
  ResidentFields usable;
  // Where copies of a sample differed, the field has only the one that won under its own mask.
  std::copy_if(fields.begin(), fields.end(), std::back_inserter(usable), [&](const auto& field) {
    return field->planar == input.planar && field->loaded.differing == 0;
  });
  if (usable.empty())
    return {};
  return [usable, edge = input.edge(),
          blockSize = input.blockSize()](const Patch& patch, const ArrayRef& array,
                                         const Extent3& box, ComponentSource& source) {
    for (const auto& field : usable) {
      const auto found = field->arrays.find(array.identity + array.part);
      if (found == field->arrays.end())
        continue;
      const ResidentField::Array& held = found->second;
      const Index3 shift = held.origin - patch.origin;
      const Extent3 keys = box.shift(shift).coarsen(edge);
      if (!std::equal(held.index.stride, held.index.stride + 3, patch.index.stride) ||
          field->occupancy->used.count(keys) < keys.count())
        continue;
      const ScalarType type = field->spec.isDouble ? ScalarType::float64 : ScalarType::float32;
      const int planeBytes = blockSize * bytesOf(type);
      source = {field->values->data() + std::ptrdiff_t{held.firstComponent} * planeBytes,
                field->spec.components * planeBytes, type, field->grid->topology.view(), shift};
      return true;
    }
    return false;
  };
}

ResidentFields ResidentCache::lookUp(const PatchSet& input) {
  const std::lock_guard lock(mutex_);
  ResidentFields found;
  fields_.remove_if([&](const auto& field) {
    bool holdsAny = false;
    for (const Patch& patch : input.patches)
      for (const ArrayRef& array : patch.values)
        if (const auto held = field->arrays.find(array.identity + array.part);
            held != field->arrays.end()) {
          if (!isSame(held->second.array, array))
            return true;
          holdsAny = true;
        }
    if (holdsAny)
      found.push_back(field);
    return holdsAny;
  });
  fields_.insert(fields_.begin(), found.begin(), found.end());
  return found;
}

void ResidentCache::insert(std::shared_ptr<const ResidentField> field) {
  if (field->arrays.empty())
    return;
  const std::lock_guard lock(mutex_);
  fields_.remove_if([&](const auto& old) {
    return old->arrays.size() <= field->arrays.size() &&
           std::all_of(old->arrays.begin(), old->arrays.end(),
                       [&](const auto& entry) { return field->arrays.count(entry.first) > 0; });
  });
  fields_.push_front(std::move(field));
}

void ResidentCache::forget(std::uintptr_t identity) {
  const std::lock_guard lock(mutex_);
  fields_.remove_if([&](const auto& field) { return field->arrays.count(identity) > 0; });
}

bool ResidentCache::dropLeastRecent() {
  const std::lock_guard lock(mutex_);
  if (fields_.empty())
    return false;
  fields_.pop_back();
  return true;
}

} // namespace eddyline
