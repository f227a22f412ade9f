#include "ControllerRanks.h"

#include <vtkMultiProcessController.h>

#include <algorithm>

namespace eddyline {
namespace {

constexpr int HaloTag = 0xEDD1;
constexpr std::size_t LargestMessage = std::size_t{1} << 30; // MPI counts in ints.

} // namespace

int CountRanks(vtkMultiProcessController* controller) {
  return controller ? std::max(controller->GetNumberOfProcesses(), 1) : 1;
}

ControllerRanks::ControllerRanks(vtkMultiProcessController* controller)
    : Communicator(CountRanks(controller) > 1 ? controller->GetLocalProcessId() : 0,
                   CountRanks(controller)),
      Controller(controller) {}

void ControllerRanks::gatherEqual(const void* mine, void* all, std::size_t each) {
  this->Controller->AllGather(static_cast<const char*>(mine), static_cast<char*>(all),
                              static_cast<vtkIdType>(each));
}

void ControllerRanks::gatherUnequal(const Bytes& mine, Bytes& all, long long* sizes,
                                    long long* offsets) {
  this->Controller->AllGatherV(reinterpret_cast<const char*>(mine.data()),
                               reinterpret_cast<char*>(all.data()), sizes[this->rank()], sizes,
                               offsets);
}

void ControllerRanks::swap(int peer, Swap& bytes) {
  // Both calls block, so the lower rank sends first.
  for (const bool sends : {this->rank() < peer, this->rank() > peer}) {
    Bytes& message = sends ? bytes.out : bytes.in;
    for (std::size_t done = 0; done < message.size(); done += LargestMessage) {
      char* const part = reinterpret_cast<char*>(&message[done]);
      const auto size = static_cast<vtkIdType>(std::min(message.size() - done, LargestMessage));
      sends ? this->Controller->Send(part, size, peer, HaloTag)
            : this->Controller->Receive(part, size, peer, HaloTag);
    }
  }
}

} // namespace eddyline
