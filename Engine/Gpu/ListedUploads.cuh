// Takes whole arrays to the GPU, and keeps listings and graphs there from one job to the next.
#pragma once

#include "Domain/Listed/Listing.h"
#include "Grid/DeviceContext.cuh"
#include "Platform/HostMemory.h"

#include <map>

namespace eddyline {

class ListedUploads {
public:
  /// Holds the memory that a view refers to.
  using Hold = std::shared_ptr<const void>;

  template <class View>
  struct Uploaded {
    View view;
    std::vector<Buffer<std::byte>> arrays;
    std::size_t bytes;
  };

  explicit ListedUploads(DeviceContext context) : context_(std::move(context)) {}

  const DeviceContext& context() const { return context_; }

  /// Copies bytes at the speed of the bus, also from memory that is not pinned, and waits for them.
  void copy(std::byte* to, const std::byte* from, std::size_t bytes, int threads);

  /// What `make()` gives. It is made only once while `owner` lives.
  template <class F, class T = std::invoke_result_t<F>>
  std::shared_ptr<const T> keep(const Hold& owner, F make) {
    if (const auto kept = kept_.find(owner.get()); kept != kept_.end())
      return std::static_pointer_cast<const T>(kept->second.onDevice);
    const auto made = std::make_shared<const T>(make());
    kept_[owner.get()] = {owner, made};
    return made;
  }

  /// Keeps the view that `makeView(upload)` gives, where `upload(array)` returns an array's copy.
  /// The bytes that making it takes are added to `uploaded`.
  template <class View, class F>
  std::shared_ptr<const Uploaded<View>> find(const Hold& owner, int threads, std::int64_t& uploaded,
                                             F makeView) {
    return keep(owner, [&] {
      Uploaded<View> made{};
      made.view = makeView([&](const auto& array) {
        const std::size_t bytes = array.size() * sizeof(array[0]);
        std::byte* const to = made.arrays.emplace_back(context_.allocate<std::byte>(bytes)).data();
        copy(to, reinterpret_cast<const std::byte*>(array.data()), bytes, threads);
        made.bytes += bytes;
        return reinterpret_cast<const std::decay_t<decltype(array[0])>*>(to);
      });
      uploaded += static_cast<std::int64_t>(made.bytes);
      return made;
    });
  }
  static std::size_t bytesOf(const Listing& listing);

  /// Lets go of all that the host no longer has.
  void forgetExpired();
  /// Lets go of everything. Returns whether there was anything.
  bool release() { return !std::exchange(kept_, {}).empty(); }

private:
  struct Kept {
    std::weak_ptr<const void> onHost;
    Hold onDevice;
  };

  DeviceContext context_;
  std::map<const void*, Kept> kept_;
  std::unique_ptr<HostMemory> staging_; ///< Two slots for each thread.
  std::vector<Event> copied_;           ///< For each slot.
};

} // namespace eddyline
