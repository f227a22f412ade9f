#include "Reader/XmlArray.h"

#include "Front/Dataset.h"

namespace eddyline {
namespace {

/// VTK's names of types and compressors, in the orders of ScalarType and Encoding::Compressor.
const std::vector<std::string> typeNames{"Int8",    "UInt8",   "Int16", "UInt16",
                                         "Int32",   "UInt32",  "Int64", "UInt64",
                                         "Float32", "Float64", "Bit",   "String"};
const std::vector<std::string> compressorNames{"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                               "vtkLZMADataCompressor"};

std::vector<InformationKey> keysOf(const Element& array) {
  std::vector<InformationKey> keys;
  for (const Element* element : array.all("InformationKey")) {
    InformationKey key{element->get("location"), element->get("name"), {}};
    if (key.cachesRange())
      continue;
    std::map<int, std::string> byIndex;
    for (const Element* value : element->all("Value"))
      byIndex.try_emplace(value->number("index", 0), value->keyText);
    for (const auto& [index, value] : byIndex)
      key.values.push_back(value);
    if (element->get("length").empty())
      key.values = {element->keyText};
    keys.push_back(std::move(key));
  }
  return keys;
}

} // namespace

std::optional<Stored> XmlArray::operator()(const Extent3& wanted) const {
  if (box.intersect(wanted).empty())
    return {};
  const FieldSpec& spec = form.array.spec;
  const bool isPacked = form.kind == Product::bits && encoding;
  const long double values = 1.0L * box.count() * spec.components;
  const long double needed = isPacked ? values / 8 : values * bytesOf(spec.type);
  Stream stream = encoding ? encodedStream(file, start, *encoding)
                           : writtenStream(*file, start, end, spec.type, needed, threads);
  // As in VTK, there may be more values than the grid needs.
  if (stream.size < needed)
    file->damaged("the array '", spec.name, "' has ", stream.size, " bytes, which is too few for ",
                  box.count(), " tuples");
  if (isPacked)
    stream = unpackedBits(stream, static_cast<std::int64_t>(values));
  if (isGhostLevels)
    stream = converting<std::uint8_t>(
        stream, false, [](std::uint8_t level) { return smaller<std::uint8_t>(level, 1); });
  Stored stored{box, {stream}};
  stored.swapped = encoding && isSwapped(encoding->bigEndian);
  return stored;
}

XmlArrays::XmlArrays(std::shared_ptr<const File> file, const std::deque<Element>& elements,
                     int threads)
    : file_(std::move(file)),
      appended_(elements.back().name == "AppendedData" ? &elements.back() : nullptr),
      threads_(threads), hasGhostLevels_(elements.front().number("version", 0) < 2) {
  const Element& root = elements.front();
  encoding_.compressor =
      static_cast<Encoding::Compressor>(choice(root, "compressor", compressorNames));
  encoding_.headerBytes = choice(root, "header_type", {"", "UInt32", "UInt64"}) == 2 ? 8 : 4;
  encoding_.bigEndian = choice(root, "byte_order", {"", "LittleEndian", "BigEndian"}) == 2;
}

XmlArray XmlArrays::describe(const Element& array, Product::Role role, const Extent3& box) const {
  XmlArray described{file_, {role, {}}, box, array.start, array.end, {}, false, threads_};
  readForm(array, described.form);
  locateValues(array, described);
  FieldSpec& spec = described.form.array.spec;
  described.isGhostLevels = hasGhostLevels_ && spec.name == "vtkGhostLevels" &&
                            array.get("type") == "UInt8" && spec.components == 1 &&
                            role != Product::fieldData;
  if (described.isGhostLevels)
    spec.name = ghostArrayName;
  return described;
}

int XmlArrays::choice(const Element& element, const std::string& key,
                      const std::vector<std::string>& names) const {
  const auto found = std::find(names.begin(), names.end(), element.get(key));
  if (found == names.end())
    file_->fail("has the ", key, " '", element.get(key),
                "', which Eddyline does not know. Use ParaView's reader.");
  return static_cast<int>(found - names.begin());
}

void XmlArrays::readForm(const Element& array, Product& form) const {
  const int number = choice(array, "type", typeNames);
  const std::string& type = typeNames[number];
  form.kind = type == "Bit"                                       ? Product::bits
              : type == "String"                                  ? Product::texts
              : type == "Int64" && array.number("IdType", 0) == 1 ? Product::ids
                                                                  : Product::numbers;
  form.keys = keysOf(array);
  FieldSpec& spec = form.array.spec;
  spec.name = array.get("Name");
  spec.type =
      type == "Bit" || type == "String" ? ScalarType::uint8 : static_cast<ScalarType>(number);
  spec.components = std::max(array.number("NumberOfComponents", 1), 1);
  if (spec.components > 1 << 20)
    file_->damaged("the array '", spec.name, "' has ", spec.components, " components");
  if (const auto named = array.attributes.lower_bound("ComponentName");
      named != array.attributes.end() && named->first.rfind("ComponentName", 0) == 0)
    for (int c = 0; c < spec.components; ++c)
      spec.componentNames.push_back(array.get(text("ComponentName", c)));
}

/// As in VTK, an offset outranks the format, and all formats but "binary" mean ASCII.
void XmlArrays::locateValues(const Element& array, XmlArray& located) const {
  const bool hasOffset = !array.get("offset").empty();
  if (hasOffset && appended_ != nullptr) {
    const auto offset = array.number<std::int64_t>("offset", -1);
    file_->require(appended_->start, offset);
    located.start = appended_->start + offset;
    located.encoding = encoding_;
    located.encoding->base64 = appended_->get("encoding") != "raw";
  } else if (hasOffset && array.get("format") == "appended") {
    file_->damaged("it has no AppendedData");
  } else if (array.get("format") == "binary") {
    located.encoding = encoding_;
    located.encoding->base64 = true;
  }
}

} // namespace eddyline
