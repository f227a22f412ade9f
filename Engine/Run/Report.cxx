#include "Run/Report.h"

namespace eddyline {
namespace {

template <class Archive>
void transcribe(Archive& archive, Report& report) {
  archive(report.work);
  archive(report.haloBytes);
  archive(report.milliseconds);
  archive(report.usedGpu);
  archive(report.usedCpu);
  archive(report.devices);
  archive(report.whyNoGpu);
  archive(report.warnings);
}

void addNew(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& item : more)
    if (std::find(list.begin(), list.end(), item) == list.end())
      list.push_back(item);
}

} // namespace

Report Report::overAllRanks(Communicator& ranks) const {
  ByteWriter write;
  Report part = *this;
  transcribe(write, part);
  Report sum;
  sum.denseBlocks = denseBlocks;
  for (const Bytes& bytes : ranks.allGather(write.bytes)) {
    ByteReader read(bytes);
    transcribe(read, part);
    const std::int64_t deviceBytes = sum.work.deviceBytes + part.work.deviceBytes;
    sum.work += part.work;
    sum.work.deviceBytes = deviceBytes;
    sum.haloBytes += part.haloBytes;
    sum.milliseconds = std::max(sum.milliseconds, part.milliseconds);
    sum.usedGpu = sum.usedGpu || part.usedGpu;
    sum.usedCpu = sum.usedCpu || part.usedCpu;
    addNew(sum.devices, part.devices);
    addNew(sum.warnings, part.warnings);
    if (sum.whyNoGpu.empty())
      sum.whyNoGpu = part.whyNoGpu;
  }
  return sum;
}

} // namespace eddyline
