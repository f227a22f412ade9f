#include "ControllerRanks.h"

#include <vtkMultiProcessController.h>

#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

constexpr int HaloTag = 0xEDD1;
constexpr std::size_t LargestMessage = std::size_t{1} << 30; // MPI counts in ints.

} // namespace

int ControllerRanks::rank() const {
  return this->size() > 1 ? this->Controller->GetLocalProcessId() : 0;
}

int ControllerRanks::size() const {
  return this->Controller ? std::max(this->Controller->GetNumberOfProcesses(), 1) : 1;
}

std::vector<Bytes> ControllerRanks::allGather(const Bytes& mine) {
  if (this->size() == 1)
    return {mine};
  const auto length = static_cast<vtkIdType>(mine.size());
  std::vector<vtkIdType> lengths(this->size());
  this->Controller->AllGather(&length, lengths.data(), 1);
  std::vector<vtkIdType> offsets(this->size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  Bytes joined(offsets.back());
  this->Controller->AllGatherV(reinterpret_cast<const char*>(mine.data()),
                               reinterpret_cast<char*>(joined.data()), length, lengths.data(),
                               offsets.data());
  std::vector<Bytes> all(this->size());
  for (int rank = 0; rank < this->size(); ++rank)
    all[rank].assign(joined.begin() + offsets[rank], joined.begin() + offsets[rank + 1]);
  return all;
}

void ControllerRanks::swap(int peer, const Bytes& out, Bytes& in) {
  const auto inParts = [](std::size_t total, auto transfer) {
    for (std::size_t done = 0; done < total; done += LargestMessage)
      transfer(done, static_cast<vtkIdType>(std::min(total - done, LargestMessage)));
  };
  // Both calls block, so the lower rank sends first.
  for (const bool sends : {this->rank() < peer, this->rank() > peer})
    inParts(sends ? out.size() : in.size(), [&](std::size_t done, vtkIdType bytes) {
      sends
          ? this->Controller->Send(reinterpret_cast<const char*>(&out[done]), bytes, peer, HaloTag)
          : this->Controller->Receive(reinterpret_cast<char*>(&in[done]), bytes, peer, HaloTag);
    });
}

} // namespace eddyline
