#include "Plan/Borders/Interpolation.h"

#include "Grid/HostContext.h"

namespace eddyline {

void fillOnHost(Borders& borders, int threads) {
  if (borders.isFilled)
    return;
  std::vector<Segment> segments(borders.sources.size());
  std::vector<Buffer<std::byte>> descriptions(segments.size());
  const HostContext context(threads);
  context.forEach(static_cast<std::int64_t>(segments.size()), [&](std::int64_t i) {
    const auto pack = [&](Staging staging) {
      staging.inPlace = true;
      segments[i] = packSegment(borders.sources[i], borders.sources[i].extent, 0, staging, {});
      return staging.used();
    };
    descriptions[i] = context.allocate<std::byte>(pack({}));
    pack({descriptions[i].data(), descriptions[i].data()});
  });
  interpolate(context, borders,
              {[](const Listing& listing) { return listing.view(); }, segments.data(),
               borders.values.data(), reinterpret_cast<std::uint8_t*>(borders.states.data())});
  borders.isFilled = true;
}

} // namespace eddyline
