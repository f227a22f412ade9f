// .vti and .vtr files.
#include "Front/Dataset.h"
#include "Reader/Brick.h"
#include "Reader/Markup.h"

namespace eddyline {
namespace {

using Names = std::vector<std::string>;

/// In the orders of ScalarType, of Encoding::Compressor, and of VTK's attributes.
const Names typeNames{"Int8",  "UInt8",  "Int16",   "UInt16",  "Int32", "UInt32",
                      "Int64", "UInt64", "Float32", "Float64", "Bit",   "String"};
const Names compressorNames{"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                            "vtkLZMADataCompressor"};
const Names attributeNames{"Scalars",
                           "Vectors",
                           "Normals",
                           "TCoords",
                           "Tensors",
                           "GlobalIds",
                           "PedigreeIds",
                           "EdgeFlag",
                           "Tangents",
                           "RationalWeights",
                           "HigherOrderDegrees",
                           "ProcessIds"};

/// Where one DataArray has its values.
struct Source {
  std::shared_ptr<const File> file;
  Product form;
  Extent3 box;
  std::int64_t start, end;
  std::optional<Encoding> encoding; ///< None if the numbers are written out.
  bool isGhostLevels;
  int threads;

  std::optional<Stored> operator()(const Extent3& wanted) const {
    if (box.intersect(wanted).empty())
      return {};
    const FieldSpec& spec = form.array.spec;
    Stream stream = encoding ? encodedStream(file, start, *encoding)
                             : writtenStream(*file, start, end, spec.type, threads);
    const bool isPacked = form.kind == Product::bits && encoding;
    const long double values = 1.0L * box.count() * spec.components;
    // As in VTK, there may be more values than the grid needs.
    if (stream.size < (isPacked ? values / 8 : values * bytesOf(spec.type)))
      file->damaged("the array '", spec.name, "' has ", stream.size,
                    " bytes, which is too few for ", box.count(), " tuples");
    if (isPacked || isGhostLevels) {
      const std::vector<std::byte> bytes = allOf(stream);
      std::vector<std::byte> flags(static_cast<std::size_t>(values));
      for (std::size_t i = 0; i < flags.size(); ++i)
        flags[i] = isPacked ? bytes[i / 8] >> (7 - i % 8) & std::byte{1}
                            : std::min(bytes[i], std::byte{1});
      stream = streamOver(std::move(flags));
    }
    Stored stored{box, {stream}};
    stored.swapped = encoding && isSwapped(encoding->bigEndian);
    return stored;
  }
};

class XmlFile {
public:
  Brick brick;

  XmlFile(const std::string& path, int threads, bool fieldDataOnly)
      : file_(brick.files.emplace_back(std::make_shared<File>(path))), threads_(threads) {
    bool appends = false;
    elements_ = readMarkup(*file_, threads, [&](const Element& element) {
      appends = appends || element.get("format") == "appended";
      return fieldDataOnly && !appends && element.name == "Piece";
    });
    const Element& root = elements_.front();
    const std::string kind = extensionOf(path) == ".vtr" ? "RectilinearGrid" : "ImageData";
    if (root.all(kind).empty())
      file_->fail("is of the type '", root.get("type"), "', but its name says ", kind,
                  ". Rename it, or use ParaView's reader.");
    encoding_.compressor =
        static_cast<Encoding::Compressor>(choice(root, "compressor", compressorNames));
    encoding_.headerBytes = choice(root, "header_type", {"", "UInt32", "UInt64"}) == 2 ? 8 : 4;
    encoding_.bigEndian = choice(root, "byte_order", {"", "LittleEndian", "BigEndian"}) == 2;

    const Element& grid = *root.all(kind)[0];
    readGeometry(grid);
    for (const Element* fields : grid.all("FieldData"))
      for (const Element* array : fields->children)
        addFieldArray(*array);
    for (const Element* piece : fieldDataOnly ? std::vector<const Element*>{} : grid.all("Piece"))
      addPiece(*piece, kind == "RectilinearGrid");
  }

private:
  int choice(const Element& element, const std::string& key, const Names& names) const {
    const auto found = std::find(names.begin(), names.end(), element.get(key));
    if (found == names.end())
      file_->fail("has the ", key, " '", element.get(key),
                  "', which Eddyline does not know. Use ParaView's reader.");
    return static_cast<int>(found - names.begin());
  }

  /// Without the attribute they stay as they are, unless it is `needed`.
  template <class T>
  void read(const Element& element, const std::string& key, T* values, int count = 1,
            bool needed = false) const {
    std::istringstream words(element.get(key));
    words.imbue(std::locale::classic());
    for (int i = 0; i < count && (needed || !words.str().empty()); ++i)
      if (!(words >> values[i]))
        file_->damaged("the ", key, " of its ", element.name, " is '", words.str().substr(0, 80),
                       "'");
  }

  Extent3 pointsOf(const Element& element, const std::string& key) const {
    Dataset::Block block;
    read(element, key, block.extent.data(), 6, true);
    return block.points();
  }

  void readGeometry(const Element& grid) {
    brick.grid.points = pointsOf(grid, "WholeExtent");
    read(grid, "Origin", brick.grid.origin.at, 3);
    read(grid, "Spacing", brick.grid.spacing.at, 3);
    double direction[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    read(grid, "Direction", direction, 9);
    for (int i = 0; i < 9; ++i)
      brick.grid.axes[i % 3][i / 3] = direction[i];
  }

  Source sourceOf(const Element& array, Product::Role role, const Extent3& box) const {
    Source source{
        file_,   {role, {{{}, array.get("Name")}}}, box, array.start, array.end, encoding_, false,
        threads_};
    FieldSpec& spec = source.form.array.spec;
    const std::string& type = typeNames[choice(array, "type", typeNames)];
    source.form.kind = type == "Bit"                                   ? Product::bits
                       : type == "String"                              ? Product::texts
                       : type == "Int64" && array.get("IdType") == "1" ? Product::ids
                                                                       : Product::numbers;
    spec.type = type == "Bit" || type == "String"
                    ? ScalarType::uint8
                    : static_cast<ScalarType>(&type - typeNames.data());
    spec.components = 1;
    read(array, "NumberOfComponents", &spec.components);
    if (spec.components < 1 || spec.components > 1 << 20)
      file_->damaged("the array '", spec.name, "' has ", spec.components, " components");
    const auto named = array.attributes.lower_bound("ComponentName");
    for (int c = 0; c < spec.components && named != array.attributes.end() &&
                    named->first.rfind("ComponentName", 0) == 0;
         ++c)
      spec.componentNames.push_back(array.get(text("ComponentName", c)));
    if (!array.get("TimeStep").empty())
      file_->fail("has several time steps. Write a file for each, or use ParaView's reader.");

    // Before version 2, ghosts had levels in place of flags.
    source.isGhostLevels = spec.name == "vtkGhostLevels" && type == "UInt8" &&
                           spec.components == 1 && elements_.front().get("version") < "2" &&
                           role != Product::fieldData;
    spec.name = source.isGhostLevels ? ghostArrayName : spec.name;

    const Element& appended = elements_.back();
    const int format = choice(array, "format", {"ascii", "binary", "appended"});
    source.encoding->base64 = format == 1 || appended.get("encoding") == "base64";
    if (format == 0)
      source.encoding.reset();
    if (format == 2) {
      read(array, "offset", &source.start, 1, true);
      if (appended.name != "AppendedData")
        file_->damaged("it has no AppendedData");
      file_->require(appended.start, source.start);
      source.start += appended.start;
    }
    return source;
  }

  void addFieldArray(const Element& array) {
    Source source = sourceOf(array, Product::fieldData, Extent3::at({}));
    read(array, "NumberOfTuples", &source.box.hi[0], 1, true);
    if (source.form.kind == Product::texts &&
        !source.box.empty()) { // Only its stream has its length.
      Source first = source;
      first.box = Extent3::at({});
      source.box.hi[0] =
          static_cast<int>(std::min<std::int64_t>(first(first.box)->streams[0].size, 1 << 30));
      source.form.array.spec.components = 1;
    }
    source.form.array.tuples = source.box.count();
    brick.arrays.push_back({source.form, {source}});
  }

  void add(const Source& source) {
    const FieldSpec& spec = source.form.array.spec;
    const bool isCoordinate = source.form.role >= Product::xCoordinates;
    const auto [known, isNew] = numbers_.try_emplace(
        {source.form.role, isCoordinate ? "" : spec.name}, brick.arrays.size());
    if (isNew)
      brick.arrays.push_back({source.form});
    Brick::Array& array = brick.arrays[known->second];
    if (spec.type != array.form.array.spec.type ||
        spec.components != (isCoordinate ? 1 : array.form.array.spec.components))
      file_->damaged("the array '", spec.name,
                     "' has another type or other components than it should");
    array.parts.emplace_back(source);
  }

  void addPiece(const Element& piece, bool isRectilinear) {
    const Extent3 points = pointsOf(piece, "Extent");
    if (points.empty())
      return;
    if (!brick.grid.points.contains(points))
      file_->damaged("a piece lies outside the WholeExtent");
    for (const Product::Role role : {Product::pointData, Product::cellData})
      for (const Element* data : piece.all(role == Product::cellData ? "CellData" : "PointData"))
        for (const Element* array : data->children) {
          Source source =
              sourceOf(*array, role, role == Product::cellData ? points.cells() : points);
          const std::string name = array->get("Name");
          for (std::size_t i = 0; i < attributeNames.size(); ++i)
            source.form.attributes |=
                !name.empty() && data->get(attributeNames[i]) == name ? 1 << i : 0;
          if (source.form.kind != Product::texts)
            add(source);
          else if (numbers_.try_emplace({-1, name}, 0).second)
            brick.warnings.push_back(text("The array '", name, "' holds texts, and is left out."));
        }
    const std::vector<const Element*> lines = piece.all("Coordinates");
    if (isRectilinear && (lines.empty() || lines[0]->children.size() < 3))
      file_->damaged("a piece has no three Coordinates");
    for (int axis = 0; axis < 3 && isRectilinear; ++axis)
      add(sourceOf(*lines[0]->children[axis],
                   static_cast<Product::Role>(Product::xCoordinates + axis), lineOf(points, axis)));
  }

  std::shared_ptr<const File> file_;
  int threads_;
  std::deque<Element> elements_;
  Encoding encoding_;
  std::map<std::pair<int, std::string>, std::size_t> numbers_; ///< Of arrays, by role and name.
};

} // namespace

Brick openXml(const std::string& path, int threads, bool fieldDataOnly) {
  return XmlFile(path, threads, fieldDataOnly).brick;
}

} // namespace eddyline
