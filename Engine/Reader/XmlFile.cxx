// The grid, pieces and times of .vti and .vtr files. Irregular files are read as VTK reads them.
#include "Front/Dataset.h"
#include "Reader/Tiles.h"
#include "Reader/XmlArray.h"

#include <cmath>

namespace eddyline {
namespace {

/// The names of VTK's attributes, in the order of their numbers.
const std::vector<std::string> attributeNames{"Scalars",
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

const Element& gridOf(const File& file, const Element& root, const std::string& path) {
  const std::string extension = extensionOf(path);
  const std::string kind = text(extension[1] == 'p' ? "P" : "",
                                extension.back() == 'r' ? "RectilinearGrid" : "ImageData");
  if (root.all(kind).empty())
    file.fail("is of the type '", root.get("type"), "', but its name says ", kind,
              ". Rename it, or use ParaView's reader.");
  return *root.all(kind)[0];
}

/// The arrays of a grid's field data. Only the first FieldData element counts.
std::vector<const Element*> fieldArraysOf(const Element& grid) {
  const std::vector<const Element*> fields = grid.all("FieldData");
  return fields.empty() ? fields : fields[0]->children;
}

int countInnerSteps(const Element& grid) {
  return static_cast<int>(grid.numbers<double>("TimeValues").size());
}

class XmlFile {
public:
  Brick brick;

  XmlFile(const std::string& path, std::optional<int> innerStep, int threads)
      : file_(brick.files.emplace_back(std::make_shared<File>(path))),
        elements_(readMarkup(*file_, threads, [](const Element&) { return false; })),
        grid_(gridOf(*file_, elements_.front(), path)), arrays_(file_, elements_, threads),
        innerSteps_(countInnerSteps(grid_)), innerStep_(innerStep) {
    brick.grid.points = pointsOf(*file_, grid_, "WholeExtent");
    brick.isRectilinear = extensionOf(path).back() == 'r';
    if (!brick.isRectilinear)
      readGeometry();
    std::set<std::string> names;
    for (const Element* array : fieldArraysOf(grid_))
      if (isFirstOfItsName(*array, names))
        addFieldArray(*array);
    if (grid_.name[0] == 'P')
      return;
    const std::vector<const Element*> pieces = grid_.all("Piece");
    for (const Element* piece : pieces)
      addPiece(*piece, pointsOf(*file_, *piece, "Extent"));
    if (pieces.empty())
      addPiece(grid_, brick.grid.points);
  }

private:
  /// Reads a grid attribute into `values`, which keep their defaults unless it has N numbers.
  template <std::size_t N>
  void readOrIgnore(const std::string& key, double (&values)[N]) {
    const std::vector<double> given = grid_.numbers<double>(key);
    if (given.size() >= N)
      std::copy_n(given.begin(), N, values);
    else if (!grid_.get(key).empty() &&
             (given.empty() || !std::equal(given.begin(), given.end(), values)))
      brick.warnings.push_back(text("The file's ", key, " is '", grid_.get(key).substr(0, 80),
                                    "', and is ignored as in VTK. Give it ", N, " numbers."));
  }

  void readGeometry() {
    readOrIgnore("Origin", brick.grid.origin.at);
    readOrIgnore("Spacing", brick.grid.spacing.at);
    double direction[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    readOrIgnore("Direction", direction);
    for (int i = 0; i < 9; ++i)
      brick.grid.axes[i % 3][i / 3] = direction[i];
  }

  /// Adds the array's name to `seen`, and returns whether it is new. A repeat is warned of once.
  bool isFirstOfItsName(const Element& array, std::set<std::string>& seen) {
    const std::string name = array.get("Name");
    if (name.empty() || seen.insert(name).second)
      return true;
    if (repeated_.insert(name).second)
      brick.warnings.push_back(
          text("Several arrays are named '", name, "'. Only the first is read."));
    return false;
  }

  void addFieldArray(const Element& element) {
    const int tuples = std::max(element.number("NumberOfTuples", 0), 0);
    XmlArray array =
        arrays_.describe(element, Product::fieldData, Extent3::ofSize({{tuples, 1, 1}}));
    array.form.array.tuples = tuples;
    brick.arrays.push_back({array.form, {array}});
  }

  void addPiece(const Element& piece, const Extent3& points) {
    // A piece that is flat where the grid is not has no cells.
    Extent3 cells = points.cells();
    for (int axis = 0; axis < 3; ++axis)
      if (points.size(axis) == 1 && brick.grid.points.size(axis) > 1)
        cells = {};
    const bool namesArrays = numbers_.empty();
    addArrays(piece.all("PointData"), Product::pointData, points, namesArrays);
    addArrays(piece.all("CellData"), Product::cellData, cells, namesArrays);
    if (!brick.isRectilinear || points.empty())
      return;
    const std::vector<const Element*> lines = piece.all("Coordinates");
    if (lines.empty() || lines.back()->children.size() != 3)
      file_->damaged("a piece does not have exactly three Coordinates");
    for (int axis = 0; axis < 3; ++axis) {
      const auto role = static_cast<Product::Role>(Product::xCoordinates + axis);
      const XmlArray line =
          arrays_.describe(*lines.back()->children[axis], role, lineOf(points, axis));
      if (line.form.array.spec.components != 1)
        file_->damaged("its Coordinates have several components");
      addPart(arrayFor(line.form, ""), line);
    }
  }

  /// Adds a piece's point or cell arrays. Of several `groups` the last counts, and in it the first
  /// array of each name. Only the piece that `namesArrays` may bring new names.
  void addArrays(const std::vector<const Element*>& groups, Product::Role role, const Extent3& box,
                 bool namesArrays) {
    if (groups.empty())
      return;
    const Element& group = *groups.back();
    std::set<std::string> names;
    for (const Element* element : group.children) {
      XmlArray part = arrays_.describe(*element, role, box);
      const std::string name = part.form.array.spec.name;
      if (name.empty())
        file_->damaged("an array of its ", group.name, " has no Name");
      if (!namesArrays && numbers_.count({role, name}) == 0)
        continue;
      part.form.attributes = attributesOf(group, element->get("Name"));
      Brick::Array& array = arrayFor(part.form, name);
      if (isOfThisStep(*element) && isFirstOfItsName(*element, names) && !box.empty())
        addPart(array, std::move(part));
    }
  }

  bool isOfThisStep(const Element& array) const {
    const std::vector<int> steps = array.numbers<int>("TimeStep");
    if (steps.empty() || innerSteps_ == 0)
      return true;
    if (!innerStep_ && innerSteps_ > 1)
      file_->fail("has several time steps, and so cannot be one step of a series. Open it alone.");
    return std::find(steps.begin(), steps.end(), innerStep_.value_or(0)) != steps.end();
  }

  /// The brick's array of that role and name, which is added with `form` if it is new.
  Brick::Array& arrayFor(const Product& form, const std::string& name) {
    const auto [known, isNew] = numbers_.try_emplace({form.role, name}, brick.arrays.size());
    return isNew ? brick.arrays.emplace_back(Brick::Array{form}) : brick.arrays[known->second];
  }

  void addPart(Brick::Array& array, XmlArray part) const {
    const FieldSpec& first = array.form.array.spec;
    FieldSpec& spec = part.form.array.spec;
    if (!part.encoding) // ASCII numbers can be parsed as any type.
      spec.type = first.type;
    if (spec.type != first.type || spec.components != first.components ||
        (part.form.kind == Product::texts) != (array.form.kind == Product::texts))
      file_->damaged("the array '", spec.name,
                     "' has another type or other components than it should");
    array.parts.emplace_back(std::move(part));
  }

  std::shared_ptr<const File> file_;
  std::deque<Element> elements_;
  const Element& grid_;
  XmlArrays arrays_;
  int innerSteps_;
  std::optional<int> innerStep_;
  std::map<std::pair<int, std::string>, std::size_t> numbers_; ///< Array indices by role and name.
  std::set<std::string> repeated_; ///< The names that have been warned of.
};

} // namespace

Extent3 pointsOf(const File& file, const Element& element, const std::string& key) {
  const std::vector<int> ends = element.numbers<int>(key);
  if (ends.size() < 6)
    file.damaged("the ", key, " of its ", element.name, " is '", element.get(key).substr(0, 80),
                 "'");
  Dataset::Block block;
  std::copy_n(ends.begin(), 6, block.extent.begin());
  return block.points();
}

int attributesOf(const Element& group, const std::string& array) {
  int bits = 0;
  for (std::size_t i = 0; i < attributeNames.size(); ++i)
    bits |= group.get(attributeNames[i]) == array ? 1 << i : 0;
  return bits;
}

Brick openXml(const std::string& path, std::optional<int> innerStep, int threads) {
  return XmlFile(path, innerStep, threads).brick;
}

XmlTimes timesOfXml(const std::string& path, int threads) {
  // Pieces may hold gigabytes of text, so they are skipped if all field data comes before them.
  const auto file = std::make_shared<const File>(path);
  bool hasFields = false, needsAll = false;
  const std::deque<Element> elements = readMarkup(*file, threads, [&](const Element& element) {
    hasFields = hasFields || element.name == "FieldData";
    needsAll =
        needsAll || !element.get("offset").empty() || (element.name == "Piece" && !hasFields);
    return element.name == "Piece" && !needsAll;
  });
  const Element& grid = gridOf(*file, elements.front(), path);
  const XmlArrays arrays(file, elements, threads);
  XmlTimes times{NAN, countInnerSteps(grid)};
  for (const Element* element : fieldArraysOf(grid)) {
    if (element->get("Name") != "TimeValue" || element->get("type") == "String" ||
        element->number("NumberOfTuples", 1) < 1)
      continue;
    XmlArray array = arrays.describe(*element, Product::fieldData, Extent3::at({}));
    array.form.array.spec.components = 1; // The first value is the time, however many there are.
    times.timeValue = firstValueOf({array.form, {array}});
  }
  return times;
}

} // namespace eddyline
