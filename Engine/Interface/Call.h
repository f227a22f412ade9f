// The structures of a C call, as the engine takes them.
#pragma once

#include "Front/Filter.h"
#include "Interface/eddyline_c.h"

namespace eddyline {

Properties propertiesOf(const eddyline_call& call);

/// All but Dataset::receive. It refers to the call.
Dataset datasetOf(const eddyline_call& call, const eddyline_grid* grids, std::int32_t count);

/// It refers to the call too.
Series seriesOf(const eddyline_call& call);

/// From eddyline_call::cube_cases.
CaseTable cubeCasesOf(const std::uint8_t* rows);

class CallersRanks : public Communicator {
public:
  explicit CallersRanks(const eddyline_call& call);

private:
  void gatherEqual(const void* mine, void* all, std::size_t each) override;
  void gatherUnequal(const Bytes& mine, Bytes& all, long long* sizes, long long* offsets) override;
  void swap(int peer, Swap& bytes) override;

  const eddyline_call& call_;
  std::vector<std::int64_t> sizes_; ///< Made beforehand, since gathering must not fail.
};

} // namespace eddyline
