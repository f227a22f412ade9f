#include "Run/Report.h"

#include <iomanip>

namespace eddyline {
namespace {

template <class Archive>
void transcribe(Archive& archive, Report& report) {
  archive(report.work);
  archive(report.haloBytes);
  archive(report.peakDeviceBytes);
  archive(report.threads);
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

/// Bytes beyond ASCII stay as they are, so the result is UTF-8 if the names of the arrays are.
std::string json(const std::string& words) {
  std::string escaped;
  for (const unsigned char c : words)
    escaped += c < ' ' || c == '"' || c == '\\' ? text("\\u00", c / 16, std::hex, c % 16)
                                                : std::string(1, static_cast<char>(c));
  return '"' + escaped + '"';
}

std::string json(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items)
    list += (list.empty() ? "" : ",") + json(item);
  return '[' + list + ']';
}

} // namespace

void Report::addMesh(CellFaults faults) {
  mesh = faults;
  if (faults.inverted + faults.flat + faults.duplicate > 0)
    warnings.push_back(text("The mesh has ", faults.inverted, " inverted, ", faults.flat,
                            " flat and ", faults.duplicate,
                            " duplicate cells. A duplicate counts once, and the "
                            "others with the size that they have. Check them with Mesh Quality."));
}

std::string Report::toJson(const std::vector<std::string>& arrays) const {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::setprecision(12) << "{\"arrays\":" << json(arrays);
  const auto add = [&](const char* key, const auto& value) {
    out << ",\"" << key << "\":" << value;
  };
  add("backend", json(backend()));
  add("blocks", work.blocks);
  add("coordinates", json(coordinates));
  add("degenerate_samples", work.loaded.degenerate.all);
  add("dense_blocks", denseBlocks);
  add("device_bytes", work.deviceBytes);
  add("devices", json(devices));
  if (!dividedBy.empty())
    add("divided_by", json(dividedBy));
  add("downloaded_bytes", work.downloadedBytes);
  add("halo_bytes", haloBytes);
  if (mesh) {
    add("duplicate_cells", mesh->duplicate);
    add("flat_cells", mesh->flat);
    add("inverted_cells", mesh->inverted);
  }
  add("layout", json(mesh ? "mesh" : "lattice"));
  add("milliseconds", milliseconds);
  add("passes", work.passes);
  add("peak_device_bytes", peakDeviceBytes);
  add("reach", text('[', reach[0], ',', reach[1], ',', reach[2], ']'));
  add("samples", samples);
  add("threads", threads);
  add("uploaded_bytes", work.uploadedBytes);
  add("valid_samples", work.loaded.validSamples);
  add("valid_share", static_cast<double>(work.loaded.validSamples) /
                         static_cast<double>(std::max<std::int64_t>(samples, 1)));
  add("warnings", json(warnings));
  if (!whyNoGpu.empty())
    add("why_no_gpu", json(whyNoGpu));
  return out.str() + '}';
}

Report Report::overAllRanks(Communicator& ranks) const {
  ByteWriter write;
  Report part = *this;
  transcribe(write, part);
  Report sum;
  for (const Bytes& bytes : ranks.allGather(write.bytes)) {
    ByteReader read(bytes);
    transcribe(read, part);
    const std::int64_t deviceBytes = sum.work.deviceBytes + part.work.deviceBytes;
    sum.work += part.work;
    sum.work.deviceBytes = deviceBytes;
    sum.haloBytes += part.haloBytes;
    sum.peakDeviceBytes += part.peakDeviceBytes;
    sum.threads += part.threads;
    sum.milliseconds = std::max(sum.milliseconds, part.milliseconds);
    sum.usedGpu = sum.usedGpu || part.usedGpu;
    sum.usedCpu = sum.usedCpu || part.usedCpu;
    addNew(sum.devices, part.devices);
    addNew(sum.warnings, part.warnings);
    if (sum.whyNoGpu.empty())
      sum.whyNoGpu = part.whyNoGpu;
  }
  sum.work.loaded.validSamples -= sum.work.loaded.degenerate.all;
  if (sum.work.loaded.degenerate.folded > 0)
    sum.warnings.push_back(text(sum.work.loaded.degenerate.folded,
                                " samples were left invalid, because the grid folds or has no "
                                "volume there. Check its points, or mask those samples."));
  return sum;
}

} // namespace eddyline
