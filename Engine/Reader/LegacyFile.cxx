// VTK's legacy .vtk files that hold an image or a rectilinear grid. Keywords and sizes are words.
// The values behind them are big-endian, or in an ASCII file more words.
#include "Front/Dataset.h"
#include "Reader/Words.h"

namespace eddyline {
namespace {

/// The names of the types of numbers. VTK writes its ids with 32 bits.
const std::map<std::string, ScalarType> legacyTypes{{"char", ScalarType::int8},
                                                    {"signed_char", ScalarType::int8},
                                                    {"vtktypeint8", ScalarType::int8},
                                                    {"unsigned_char", ScalarType::uint8},
                                                    {"vtktypeuint8", ScalarType::uint8},
                                                    {"bit", ScalarType::uint8},
                                                    {"string", ScalarType::uint8},
                                                    {"utf8_string", ScalarType::uint8},
                                                    {"short", ScalarType::int16},
                                                    {"vtktypeint16", ScalarType::int16},
                                                    {"unsigned_short", ScalarType::uint16},
                                                    {"vtktypeuint16", ScalarType::uint16},
                                                    {"int", ScalarType::int32},
                                                    {"vtktypeint32", ScalarType::int32},
                                                    {"vtkidtype", ScalarType::int32},
                                                    {"unsigned_int", ScalarType::uint32},
                                                    {"vtktypeuint32", ScalarType::uint32},
                                                    {"long", ScalarType::int64},
                                                    {"vtktypeint64", ScalarType::int64},
                                                    {"unsigned_long", ScalarType::uint64},
                                                    {"vtktypeuint64", ScalarType::uint64},
                                                    {"float", ScalarType::float32},
                                                    {"vtktypefloat32", ScalarType::float32},
                                                    {"double", ScalarType::float64},
                                                    {"vtktypefloat64", ScalarType::float64}};

/// The sections that are a keyword, a name and a type, with VTK's number for that attribute.
struct Section {
  int attribute, components;
};
const std::map<std::string, Section> plainSections{
    {"vectors", {1, 3}},    {"normals", {2, 3}},      {"tensors", {4, 9}},   {"tensors6", {4, 6}},
    {"global_ids", {5, 1}}, {"pedigree_ids", {6, 1}}, {"edge_flags", {7, 1}}};
constexpr int textureAttribute = 3;

class LegacyFile {
public:
  Brick brick;

  LegacyFile(const std::string& path, bool onlyFields, int threads)
      : file_(brick.files.emplace_back(std::make_shared<File>(path))), words_(file_),
        threads_(threads) {
    if (words_.keyword() != "#" || words_.keyword() != "vtk")
      file_->fail("does not start as a legacy .vtk file does. If it holds raw values, rename it.");
    words_.line();
    words_.line(); // The title.
    const std::string encoding = words_.keyword();
    isBinary_ = encoding == "binary";
    if ((!isBinary_ && encoding != "ascii") || words_.keyword() != "dataset")
      file_->damaged("its title is not followed by ASCII or BINARY, and DATASET");
    const std::string kind = words_.keyword();
    brick.isRectilinear = kind == "rectilinear_grid";
    if (!brick.isRectilinear && kind != "structured_points")
      file_->fail("holds the dataset '", kind,
                  "', which is no image or rectilinear grid. Use ParaView's reader.");
    for (std::string keyword;
         !(keyword = words_.keyword()).empty() && (!onlyFields || keyword == "field");)
      readSection(keyword);
    for (int axis = 0; axis < 3 && brick.isRectilinear && !onlyFields; ++axis)
      if (places_.count({Product::xCoordinates + axis, ""}) == 0)
        file_->damaged("it has no ", "XYZ"[axis], "_COORDINATES");
  }

private:
  void readSection(const std::string& keyword) {
    Leaf& grid = brick.grid;
    if (keyword == "dimensions" || keyword == "extent") {
      readExtent(keyword == "extent");
    } else if (keyword == "origin" || keyword == "spacing" || keyword == "aspect_ratio") {
      for (double& value : (keyword == "origin" ? grid.origin : grid.spacing).at)
        value = words_.number<double>();
    } else if (keyword == "direction") {
      for (int i = 0; i < 9; ++i)
        grid.axes[i % 3][i / 3] = words_.number<double>();
    } else if (keyword.substr(1) == "_coordinates" && keyword[0] >= 'x' && keyword[0] <= 'z') {
      const Extent3 line = lineOf(grid.points, keyword[0] - 'x');
      readCount(keyword, line);
      addArray(static_cast<Product::Role>(Product::xCoordinates + keyword[0] - 'x'), "", 1,
               words_.keyword(), line);
    } else if (keyword == "point_data" || keyword == "cell_data") {
      role_ = keyword == "point_data" ? Product::pointData : Product::cellData;
      samples_ = role_ == Product::pointData ? grid.points : grid.points.cells();
      readCount(keyword, samples_);
    } else if (keyword == "field") {
      readField();
    } else if (role_ == Product::fieldData || !readAttribute(keyword)) {
      file_->damaged("it has '", keyword.substr(0, 40), "' where a section should start");
    }
  }

  void readExtent(bool hasBothEnds) {
    if (!brick.grid.points.empty())
      file_->damaged("it gives its DIMENSIONS twice");
    Dataset::Block block;
    for (int end = 0; end < 6; ++end)
      block.extent[end] = hasBothEnds    ? words_.number<int>()
                          : end % 2 == 1 ? std::max(words_.number<int>(), 0) - 1
                                         : 0;
    brick.grid.points = block.points();
  }

  void readCount(const std::string& what, const Extent3& box) {
    if (const auto count = words_.number<std::int64_t>(); count != box.count())
      file_->damaged("its ", what, " has ", count, " entries, but its DIMENSIONS give ",
                     box.count());
  }

  void readField() {
    words_.word();
    for (int left = words_.number<int>(); left > 0; --left) {
      const std::string name = words_.name();
      if (name == "NULL_ARRAY")
        continue;
      const int components = words_.number<int>();
      if (role_ == Product::fieldData)
        samples_ = Extent3::ofSize({{std::max(words_.number<int>(), 0), 1, 1}});
      else
        readCount("array '" + name + "'", samples_);
      addArray(role_, name, components, words_.keyword(), samples_);
    }
  }

  /// Returns false if the keyword is none of those that start an attribute.
  bool readAttribute(const std::string& keyword) {
    const std::string name = words_.name();
    if (const auto plain = plainSections.find(keyword); plain != plainSections.end()) {
      addArray(role_, name, plain->second.components, words_.keyword(), samples_,
               plain->second.attribute);
    } else if (keyword == "scalars") {
      const std::string type = words_.keyword();
      const int components = words_.nextIs("lookup_table") ? 1 : words_.number<int>();
      if (words_.keyword() != "lookup_table")
        file_->damaged("its scalars '", name, "' have no LOOKUP_TABLE");
      words_.word();
      addArray(role_, name, components, type, samples_, activeScalars);
    } else if (keyword == "texture_coordinates") {
      const int components = words_.number<int>();
      addArray(role_, name, components, words_.keyword(), samples_, textureAttribute);
    } else if (keyword == "color_scalars") {
      addArray(role_, name, words_.number<int>(), "color", samples_, activeScalars);
    } else if (keyword == "lookup_table") {
      valuesOf("color", ScalarType::uint8, 4 * std::int64_t{std::max(words_.number<int>(), 0)});
    } else {
      return false;
    }
    return true;
  }

  /// Moves past `count` values, and returns what gives their stream.
  std::function<Stream()> valuesOf(const std::string& kind, ScalarType type, std::int64_t count) {
    if (isBinary_ || kind.find("string") != std::string::npos)
      words_.line();
    if (kind.find("string") != std::string::npos)
      return [texts = streamOver(words_.texts(count, isBinary_))] { return texts; };
    if (isBinary_) {
      const Stream plain = words_.bytes(kind == "bit" ? (count + 7) / 8 : count * bytesOf(type));
      return [=] { return kind == "bit" ? unpackedBits(plain, count) : plain; };
    }
    const auto [start, end] = words_.skip(count);
    const ScalarType written = kind == "color" ? ScalarType::float32 : type;
    return [=, start = start, end = end, file = file_, threads = threads_] {
      const Stream numbers =
          writtenStream(*file, start, end, written, 1.0L * count * bytesOf(written), threads);
      const auto toByte = [](float share) {
        return static_cast<std::uint8_t>(share > 0 ? 255.0 * std::min(share, 1.0F) + 0.5 : 0);
      };
      return kind == "color" ? converting<float>(numbers, false, toByte) : numbers;
    };
  }

  void addArray(Product::Role role, const std::string& name, int components,
                const std::string& kind, const Extent3& box, int attribute = noAttribute) {
    const auto type = legacyTypes.find(kind == "color" ? "unsigned_char" : kind);
    if (type == legacyTypes.end())
      file_->fail("has values of the type '", kind.substr(0, 40),
                  "', which Eddyline does not know. Use ParaView's reader.");
    if (components < 1 || components > 1 << 20 ||
        1.0 * components * box.count() > 8.0 * file_->size())
      file_->damaged("the array '", name, "' is to have ", box.count(), " tuples of ", components,
                     " components");
    Product form{
        role, {{{components, type->second}, name}, role == Product::fieldData ? box.count() : 0}};
    form.kind = kind == "bit"                              ? Product::bits
                : kind.find("string") != std::string::npos ? Product::texts
                                                           : Product::numbers;
    std::function<Stream()> values = valuesOf(kind, type->second, components * box.count());
    bool swapped = isBinary_ && isSwapped(true);
    if (kind == "vtkidtype") {
      values = [narrow = values, wasSwapped = std::exchange(swapped, false)] {
        return converting<std::int32_t>(narrow(), wasSwapped, [](std::int64_t id) { return id; });
      };
      form.array.spec.type = ScalarType::int64;
      form.kind = Product::ids;
    }
    if (words_.nextIs("metadata"))
      readMetadata(form);
    if (attribute != noAttribute && attributes_.emplace(role, attribute).second)
      form.attributes = 1 << attribute;
    const auto part = [=](const Extent3& wanted) {
      std::optional<Stored> stored;
      if (!box.intersect(wanted).empty())
        stored.emplace(Stored{box, {values()}}).swapped = swapped;
      return stored;
    };
    keep({form, {part}});
  }

  /// As in VTK, an array replaces an earlier one of its name. VTK itself writes an array again for
  /// each further attribute that it is.
  void keep(Brick::Array array) {
    const FieldSpec& spec = array.form.array.spec;
    const auto [place, isNew] =
        places_.try_emplace({array.form.role, spec.name}, brick.arrays.size());
    if (isNew)
      return brick.arrays.push_back(std::move(array));
    Brick::Array& earlier = brick.arrays[place->second];
    const bool fits = earlier.form.array.spec.components == spec.components;
    if (!fits || array.form.attributes == 0 || earlier.form.attributes == 0)
      brick.warnings.push_back(
          text("Several arrays are named '", spec.name, "'. Only the last is read."));
    array.form.attributes |= fits ? earlier.form.attributes : 0;
    earlier = std::move(array);
  }

  /// Reads the names of an array's components and its information keys, up to an empty line.
  void readMetadata(Product& form) {
    words_.word();
    words_.line();
    std::vector<InformationKey> keys;
    for (std::vector<std::string> line; !(line = words_.namesInLine()).empty();) {
      if (line[0] == "COMPONENT_NAMES")
        for (int c = 0; c < form.array.spec.components; ++c)
          form.array.spec.componentNames.push_back(decodedName(words_.line()));
      else if (line[0] == "NAME" && line.size() == 4)
        keys.push_back({line[3], line[1], {}});
      else if (!keys.empty())
        keys.back().values.insert(keys.back().values.end(),
                                  line.begin() + (line[0] == "DATA" ? 1 : 0), line.end());
    }
    for (InformationKey& key : keys) {
      if (key.values.size() > 1) // A list starts with its length.
        key.values.erase(key.values.begin());
      if (!key.cachesRange())
        form.keys.push_back(std::move(key));
    }
  }

  std::shared_ptr<const File> file_;
  Words words_;
  int threads_;
  bool isBinary_ = false;
  Product::Role role_ = Product::fieldData; ///< The role of the arrays that follow.
  Extent3 samples_{};                       ///< The tuples of the arrays that follow.
  std::map<std::pair<int, std::string>, std::size_t> places_; ///< Of arrays, by role and name.
  std::set<std::pair<int, int>> attributes_; ///< Only the first array of an attribute is active.
};

} // namespace

Brick openLegacy(const std::string& path, bool onlyFields, int threads) {
  return LegacyFile(path, onlyFields, threads).brick;
}

} // namespace eddyline
