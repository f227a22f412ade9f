// The listed patches of one job on the GPU. Their values cross the bus as they lie, before and
// after all passes, and kernels gather and scatter them through the listings.
#pragma once

#include "Gpu/ListedUploads.cuh"
#include "Plan/LoadBatch.h"

namespace eddyline {

class ListedArrays {
public:
  /// Uploads the arrays, and fills the pools of borders. `makeRoom` is told the bytes beforehand.
  ListedArrays(const Job& job, ListedUploads& uploads,
               const std::function<void(std::size_t)>& makeRoom);

  /// The device memory that the arrays, listings and results take.
  std::size_t bytes() const { return bytes_; }
  const std::map<const Patch*, Segment>& segments() const { return segments_; }

  const GraphView& graph() const { return graph_; }
  /// What the listings and the graph take on the device, for as long as a copy of this lives.
  using Kept = std::vector<ListedUploads::Hold>;
  const Kept& kept() const { return kept_; }

  /// Whether the grid has only a few listed patches, so that its passes need no rounds.
  bool loadsAtOnce() const;
  /// Queues the loading and all sweeps of a pass, for a grid that loadsAtOnce().
  void loadAndSweep(const PassFields& pass, LoadCounts* counts);
  /// Queues the copy of a pass's results to their tuples on the device.
  void store(const PassFields& pass);
  /// Sets the job's extremes of large arrays of real results. Then copies all results to the host,
  /// waits for them, and reports the traffic of the whole job.
  JobReport download();

private:
  /// Some of the host's memory, and its copy.
  struct Mirror {
    const std::byte* end;
    enum Kind { input, pool, result } kind;
    Buffer<std::byte> onDevice = {};
  };

  /// Whether a mesh may have levels in other grids, whose results must not be overwritten.
  bool keepsResults() const {
    return job_.grid().lattices.size() < job_.program.domain.lattices().size();
  }
  /// `pack` is called to measure a description, and then to write it.
  void upload(const std::function<void(Staging&)>& pack);
  void findExtremes(const ResultTarget& target, int leaf) const;
  void addMirrors(const Patch& patch);
  void addMirror(const std::byte* first, std::size_t bytes, Mirror::Kind kind);
  std::byte* onDevice(const std::byte* onHost) const;
  ListingView viewOf(const std::shared_ptr<const Listing>& listing);
  /// Sets graph_, with uploads unless the device has it, and returns the bytes that it takes.
  std::size_t uploadGraph(const std::function<void(std::size_t)>& makeRoom);
  std::vector<Segment> describe(const std::vector<const Patch*>& patches);
  void fill(const Borders& borders);

  const Job& job_;
  ListedUploads& uploads_;
  const DeviceContext& context_;
  std::map<const std::byte*, Mirror> mirrors_; ///< By their first byte. No two overlap.
  Kept kept_;
  GraphView graph_{};
  std::vector<Buffer<std::byte>> descriptions_;
  std::map<const Patch*, Segment> segments_;
  std::size_t bytes_ = 0;
  JobReport traffic_;
};

} // namespace eddyline
