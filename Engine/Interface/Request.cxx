#include "Interface/Request.h"

namespace eddyline {
namespace {

void planTime(const Filter* filter, const eddyline_request& request, eddyline_plan& plan) {
  if (request.time_count == 0) // Data without times is at time 0, whatever is asked for.
    return;
  if (request.time_count < 0 || request.times == nullptr)
    fail("The request counts ", request.time_count,
         " times. Give both their number and their address.");
  const double *const first = request.times, *const last = first + request.time_count - 1;
  const Filter::Timing timing = filter != nullptr ? filter->timing() : Filter::oneStep;
  // A filter chooses a step of a series. In a pipeline only one that fetches steps does, whose
  // input would else stay at the last one fetched. Any other takes the first, which it has to ask
  // for if it looks at the data beforehand, for the shape of a new grid.
  const bool chooses = filter != nullptr && (timing != Filter::oneStep || request.in_pipeline == 0);
  const bool looksAhead = filter != nullptr && filter->output() == Filter::grid;
  const bool isOpen = request.has_time == 0 || timing == Filter::timeless;
  plan.asks_for_time = isOpen && (chooses || looksAhead);
  plan.time = !isOpen   ? request.time
              : chooses ? *std::lower_bound(first, last, filter->firstTime())
                        : *first;
  plan.step = static_cast<int>(std::upper_bound(first + 1, last + 1, plan.time) - first - 1);
  plan.now = request.in_pipeline != 0 ? std::max(*first, std::min(plan.time, *last)) : plan.time;
  plan.step_count = request.is_range == 0 ? request.time_count
                    : *first < *last      ? Series::continuous
                                          : 0;
}

/// Whether the input is an image that is not about 360 long on any axis. Any other needs to be seen
/// whole to tell whether it is a globe.
bool isNoGlobe(const eddyline_request& request) {
  bool isImage = false, goesRound = false;
  for (int end = 0; end < 6; end += 2) {
    const double spacing = std::abs(request.spacing[end / 2]);
    const double intervals = 1.0 * request.input_extent[end + 1] - request.input_extent[end];
    isImage = isImage || spacing > 0;
    goesRound = goesRound || std::abs(intervals * spacing - 360) < 2 * spacing;
  }
  return isImage && !goesRound;
}

/// Sets `grown` to the piece with its ghosts and `reach` more layers, clipped to `whole`.
void growPiece(const eddyline_request& request, Index3 reach, const std::int32_t* whole,
               std::int32_t* grown) {
  const std::int32_t* const piece = request.piece_extent;
  for (int end = 0; end < 6; ++end) {
    const std::int64_t layers = std::int64_t{request.ghost_levels} + reach[end / 2];
    const std::int64_t index = piece[end] + (end % 2 == 0 ? -layers : layers);
    grown[end] = piece[1] < piece[0]
                     ? piece[end]
                     : static_cast<std::int32_t>(std::max<std::int64_t>(
                           whole[end & ~1], std::min<std::int64_t>(index, whole[end | 1])));
  }
}

} // namespace

std::unique_ptr<Filter> tryToMakeFilter(Properties properties) {
  try {
    return Filter::make(std::move(properties));
  } catch (const Error&) {
    return nullptr;
  }
}

eddyline_plan planRequest(const Filter* filter, const eddyline_request& request) {
  eddyline_plan plan{};
  planTime(filter, request, plan);
  plan.is_local = filter != nullptr && filter->isLocal();
  plan.is_streamed = request.pieces > std::max(request.ranks, 1);
  plan.is_cartesian = plan.is_streamed != 0 && filter != nullptr && filter->guessesCoordinates() &&
                      isNoGlobe(request);
  growPiece(request, {}, request.output_extent, plan.kept_extent);
  // Stencils read beyond the piece. Ranks swap those samples, but a streamed piece has to ask for
  // them. A curvilinear grid may meet itself anywhere, and a new grid has other indices.
  const Index3 reach = filter != nullptr ? filter->inputReach(plan.is_cartesian != 0) : Index3{};
  std::copy_n(request.input_extent, 6, plan.input_extent);
  if (plan.is_streamed != 0 && request.has_coordinate_lines != 0 &&
      reach != Index3::filled(Filter::wholeAxis))
    growPiece(request, reach, request.input_extent, plan.input_extent);
  return plan;
}

} // namespace eddyline
