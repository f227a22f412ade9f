#pragma once

#include "Device/DeviceContext.cuh"

#include <mutex>

namespace eddyline {

/// Freeing and allocating gigabytes takes milliseconds, so the last pass's result fields, once
/// released, wait here for the next pass to have fields of their size.
class SpareFields : public std::enable_shared_from_this<SpareFields> {
public:
  explicit SpareFields(DeviceContext context) : context_(std::move(context)) {}

  std::vector<std::shared_ptr<const Buffer<std::byte>>>
  take(const std::vector<std::size_t>& sizes) {
    const std::lock_guard lock(mutex_);
    std::vector<Buffer<std::byte>> found(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i)
      for (Buffer<std::byte>& spare : spares_)
        if (spare.size() == sizes[i] && found[i].size() == 0)
          found[i] = std::move(spare);
    spares_.clear();

    ++pass_;
    std::vector<std::shared_ptr<const Buffer<std::byte>>> fields;
    for (std::size_t i = 0; i < sizes.size(); ++i)
      fields.emplace_back(new Buffer<std::byte>(found[i].size() > 0
                                                    ? std::move(found[i])
                                                    : context_.allocate<std::byte>(sizes[i])),
                          [self = shared_from_this(), pass = pass_](Buffer<std::byte>* released) {
                            const std::unique_ptr<Buffer<std::byte>> field(released);
                            const std::lock_guard again(self->mutex_);
                            if (pass == self->pass_)
                              self->spares_.push_back(std::move(*field));
                          });
    return fields;
  }

  /// Returns whether there were any.
  bool clear() {
    const std::lock_guard lock(mutex_);
    return !std::exchange(spares_, {}).empty();
  }

private:
  DeviceContext context_;
  std::recursive_mutex mutex_;
  std::vector<Buffer<std::byte>> spares_;
  std::uint64_t pass_ = 0;
};

} // namespace eddyline
