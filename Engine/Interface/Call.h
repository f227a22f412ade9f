// The structures of a C call, as the engine takes them.
#pragma once

#include "Front/Filter.h"
#include "Interface/eddyline_c.h"

namespace eddyline {

Properties propertiesOf(const eddyline_call& call);

/// The grids as a Dataset without `receive`. The call must outlive the dataset.
Dataset datasetOf(const eddyline_call& call, const eddyline_grid* grids, std::int32_t count);

/// Makes the dataset's one grid a stack of planes along `axis`, or throws.
void makeStack(Dataset& data, int axis, bool isAllowed);
/// The numbers that eddyline_guess_velocity() gives.
Index3 velocityOf(const eddyline_grid& grid);
/// The call's time steps. The call must outlive the series.
Series seriesOf(const eddyline_call& call);

/// Reads and checks the rows of eddyline_call::cube_cases.
CaseTable cubeCasesOf(const std::uint8_t* rows);

class CallersRanks : public Communicator {
public:
  explicit CallersRanks(const eddyline_call& call);

private:
  bool gather(const void* mine, void* all, const std::int64_t* sizes) override;
  bool swap(int peer, const void* out, std::int64_t outSize, void* in,
            std::int64_t inSize) override;

  const eddyline_call& call_;
  const char* failureBefore_; ///< The call's `failure` changes if a function of its ranks fails.
};

} // namespace eddyline
