#pragma once

#include "Comm/Communicator.h"

#include <vtkType.h>

class vtkMultiProcessController;

namespace eddyline {

/// The number of the controller's ranks; 1 if `controller` is null.
int CountRanks(vtkMultiProcessController* controller);

/// The ranks of a VTK controller; without one, a single rank.
class ControllerRanks : public Communicator {
public:
  explicit ControllerRanks(vtkMultiProcessController* controller);

private:
  bool gather(const void* mine, void* all, const std::int64_t* sizes) override;
  bool swap(int peer, const void* out, std::int64_t outSize, void* in,
            std::int64_t inSize) override;

  vtkMultiProcessController* Controller;
  std::vector<vtkIdType> Sizes, Offsets; ///< Sized early, since gather() must take no memory.
};

} // namespace eddyline
