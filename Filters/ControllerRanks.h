#pragma once

#include "Lattice/Communicator.h"

class vtkMultiProcessController;

namespace eddyline {

/// The ranks of a VTK controller; without one, a single rank.
class ControllerRanks : public Communicator {
public:
  explicit ControllerRanks(vtkMultiProcessController* controller) : Controller(controller) {}

  int rank() const override;
  int size() const override;
  std::vector<Bytes> allGather(const Bytes& mine) override;
  void swap(int peer, const Bytes& out, Bytes& in) override;

private:
  vtkMultiProcessController* Controller;
};

} // namespace eddyline
