// Arrays that stay on the GPU, as blocks, from one run to the next.
#pragma once

#include "Plan/LoadBatch.h"

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace eddyline {

/// The blocks of one pass on the device.
struct DeviceGrid {
  Topology<3> topology;
  Buffer<std::uint32_t> masks; ///< PassGrid's `valid`, and then its `owned`.

  std::size_t bytes() const { return topology.bytes() + masks.bytes(); }
};

/// A field that holds whole arrays of the caller: an input, or a result.
struct ResidentField {
  struct Array {
    ArrayRef array;
    int firstComponent;
    Index3 origin; ///< Where its tuple 0 lies in the grid.
    FlatIndex<3> index;
  };

  std::shared_ptr<const DeviceGrid> grid;
  std::shared_ptr<const Occupancy> occupancy;
  bool planar = false;
  std::shared_ptr<const Buffer<std::byte>> values;
  FieldSpec spec;
  std::unordered_map<std::uintptr_t, Array> arrays; ///< By the sum of identity and part.

  /// For an input: everything that loading it depended on, and what loading found.
  std::vector<std::uint64_t> signature;
  LoadCounts loaded;

  /// Notes that the field holds `held` for a patch, as its components from 0 on.
  void add(const Patch& patch, const std::vector<ArrayRef>& held);
};

using ResidentFields = std::vector<std::shared_ptr<const ResidentField>>;

/// Equal for two inputs only if they load alike. Empty if an array cannot be recognised.
std::vector<std::uint64_t> signatureOf(const PatchSet& input, const FieldSpec& spec);

/// Finds the pieces of `input` in `fields`, for a grid that differs from theirs in mask or halo.
FindResident findPiecesIn(const ResidentFields& fields, const PatchSet& input);

class ResidentCache {
public:
  /// The fields that hold current values of any of the input's arrays. Drops outdated ones.
  ResidentFields lookUp(const PatchSet& input);

  /// Replaces a field that holds the same arrays.
  void insert(std::shared_ptr<const ResidentField> field);

  void forget(std::uintptr_t identity);

  /// Returns false if there is none.
  bool dropLeastRecent();

private:
  std::mutex mutex_;
  std::list<std::shared_ptr<const ResidentField>> fields_; ///< The most recently used first.
};

} // namespace eddyline
