#pragma once

#include "Comm/Communicator.h"

class vtkMultiProcessController;

namespace eddyline {

/// 1 without a controller.
int CountRanks(vtkMultiProcessController* controller);

/// The ranks of a VTK controller; without one, a single rank.
class ControllerRanks : public Communicator {
public:
  explicit ControllerRanks(vtkMultiProcessController* controller);

private:
  void gatherEqual(const void* mine, void* all, std::size_t each) override;
  void gatherUnequal(const Bytes& mine, Bytes& all, long long* sizes, long long* offsets) override;
  void swap(int peer, Swap& bytes) override;

  vtkMultiProcessController* Controller;
};

} // namespace eddyline
