#pragma once

#include "Comm/Communicator.h"

class vtkMultiProcessController;

namespace eddyline {

/// The ranks of a VTK controller; without one, a single rank.
class ControllerRanks : public Communicator {
public:
  explicit ControllerRanks(vtkMultiProcessController* controller) : Controller(controller) {}

  int rank() const override;
  int size() const override;

private:
  std::vector<Bytes> gather(const Bytes& mine) override;
  void swap(int peer, Swap& bytes) override;

  vtkMultiProcessController* Controller;
};

} // namespace eddyline
