#include "ControllerRanks.h"

#include <vtkMultiProcessController.h>

#include <algorithm>

namespace eddyline {
namespace {

constexpr int HaloTag = 0xEDD1;

} // namespace

int CountRanks(vtkMultiProcessController* controller) {
  return controller ? std::max(controller->GetNumberOfProcesses(), 1) : 1;
}

ControllerRanks::ControllerRanks(vtkMultiProcessController* controller)
    : Communicator(CountRanks(controller) > 1 ? controller->GetLocalProcessId() : 0,
                   CountRanks(controller)),
      Controller(controller), Sizes(this->size()), Offsets(this->size()) {}

bool ControllerRanks::gather(const void* mine, void* all, const std::int64_t* sizes) {
  const auto* const from = static_cast<const char*>(mine);
  auto* const to = static_cast<char*>(all);
  if (std::count(sizes, sizes + this->size(), sizes[0]) == this->size())
    return this->Controller->AllGather(from, to, sizes[0]) != 0;
  std::copy_n(sizes, this->size(), this->Sizes.begin());
  std::exclusive_scan(sizes, sizes + this->size(), this->Offsets.begin(), vtkIdType{0});
  return this->Controller->AllGatherV(from, to, sizes[this->rank()], this->Sizes.data(),
                                      this->Offsets.data()) != 0;
}

bool ControllerRanks::swap(int peer, const void* out, std::int64_t outSize, void* in,
                           std::int64_t inSize) {
  const auto send = [&] {
    return outSize == 0 ||
           this->Controller->Send(static_cast<const char*>(out), outSize, peer, HaloTag) != 0;
  };
  const auto receive = [&] {
    return inSize == 0 ||
           this->Controller->Receive(static_cast<char*>(in), inSize, peer, HaloTag) != 0;
  };
  // Both calls block, so the lower rank sends first.
  return this->rank() < peer ? send() && receive() : receive() && send();
}

} // namespace eddyline
