#include "ReportJson.h"

#include <vtk_jsoncpp.h>

namespace eddyline {

std::string ToJson(const Report& report, const std::vector<std::string>& arrays) {
  const auto listOf = [](const std::vector<std::string>& items) {
    Json::Value list = Json::arrayValue;
    for (const std::string& item : items)
      list.append(item);
    return list;
  };
  Json::Value json;
  json["backend"] = report.backend();
  json["devices"] = listOf(report.devices);
  json["arrays"] = listOf(arrays);
  json["warnings"] = listOf(report.warnings);
  json["blocks"] = Json::Int64{report.work.blocks};
  json["dense_blocks"] = report.denseBlocks;
  json["valid_samples"] = Json::UInt64{report.work.loaded.validSamples};
  json["samples"] = Json::Int64{report.samples};
  json["valid_share"] = static_cast<double>(report.work.loaded.validSamples) /
                        static_cast<double>(std::max<std::int64_t>(report.samples, 1));
  json["uploaded_bytes"] = Json::Int64{report.work.uploadedBytes};
  json["downloaded_bytes"] = Json::Int64{report.work.downloadedBytes};
  json["device_bytes"] = Json::Int64{report.work.deviceBytes};
  json["peak_device_bytes"] = Json::Int64{report.peakDeviceBytes};
  json["threads"] = report.threads;
  json["halo_bytes"] = Json::Int64{report.haloBytes};
  json["passes"] = report.work.passes;
  json["milliseconds"] = report.milliseconds;
  if (!report.whyNoGpu.empty())
    json["why_no_gpu"] = report.whyNoGpu;
  Json::StreamWriterBuilder writer;
  writer["indentation"] = "";
  writer["precision"] = 12;
  return Json::writeString(writer, json);
}

} // namespace eddyline
