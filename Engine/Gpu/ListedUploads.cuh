// Takes whole arrays to the GPU, and keeps listings there from one job to the next.
#pragma once

#include "Domain/Listed/Listing.h"
#include "Grid/DeviceContext.cuh"
#include "Platform/HostMemory.h"

#include <map>

namespace eddyline {

class ListedUploads {
public:
  struct DeviceListing {
    Buffer<SampleTile> tiles;
    Buffer<int> table;
    Buffer<std::uint32_t> entries;
    ListingView view;
  };

  explicit ListedUploads(DeviceContext context) : context_(std::move(context)) {}

  const DeviceContext& context() const { return context_; }

  /// Copies bytes at the speed of the bus, also from memory that is not pinned, and waits for them.
  void copy(std::byte* to, const std::byte* from, std::size_t bytes, int threads);

  /// Uploads a listing unless the GPU has it, and adds the bytes that this takes to `uploaded`.
  std::shared_ptr<const DeviceListing> find(const std::shared_ptr<const Listing>& listing,
                                            int threads, std::int64_t& uploaded);
  static std::size_t bytesOf(const Listing& listing);

  /// Lets go of the listings that the host no longer has.
  void forgetExpired();
  /// Lets go of all listings. Returns whether there were any.
  bool release() { return !std::exchange(kept_, {}).empty(); }

private:
  struct Kept {
    std::weak_ptr<const Listing> onHost;
    std::shared_ptr<const DeviceListing> onDevice;
  };

  DeviceContext context_;
  std::map<const Listing*, Kept> kept_;
  std::unique_ptr<HostMemory> staging_; ///< Two slots for each thread.
  std::vector<Event> copied_;           ///< For each slot.
};

} // namespace eddyline
