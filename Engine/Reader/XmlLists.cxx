// VTK's XML files that list others: the pieces of a .pvti or .pvtr, and the time steps of a .pvd.
#include "Front/Dataset.h"
#include "Grid/Threads.h"
#include "Reader/XmlArray.h"

#include <filesystem>

namespace eddyline {
namespace {

/// Listed names count from the folder of the list. Windows writes them with backslashes.
std::string listedPath(const File& list, std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  return std::filesystem::path(list.path()).parent_path() / name;
}

std::deque<Element> readList(const File& file, int threads) {
  return readMarkup(file, threads, [](const Element&) { return false; });
}

struct Piece {
  std::string path;
  Extent3 points;
  Brick brick = {};
};

/// Once the pieces are joined, a sample is no longer a duplicate of another piece's.
Stream withoutDuplicateFlags(const Stream& flags) {
  return {flags.size,
          [flags](std::int64_t offset, std::int64_t bytes, std::byte* out) {
            flags.read(offset, bytes, out);
            std::for_each_n(out, bytes, [](std::byte& flag) { flag &= ~std::byte{1}; });
          },
          flags.grain};
}

/// Adds the samples that a piece has within a box of `points` to the joined array.
void addPiece(Brick::Array& joined, const Piece& piece, const Extent3& points) {
  const Product& form = joined.form;
  const FieldSpec& spec = form.array.spec;
  const bool isLine = form.role >= Product::xCoordinates;
  const auto own = std::find_if(
      piece.brick.arrays.begin(), piece.brick.arrays.end(), [&](const Brick::Array& array) {
        return array.form.role == form.role && (isLine || array.form.array.spec.name == spec.name);
      });
  if (own == piece.brick.arrays.end() || points.empty())
    return;
  if (own->form.array.spec.type != spec.type || own->form.array.spec.components != spec.components)
    piece.brick.files[0]->damaged("the array '", spec.name,
                                  "' has another type or other components than in the first piece");
  const Extent3 box = isLine ? lineOf(points, form.role - Product::xCoordinates)
                      : form.role == Product::cellData ? points.cells()
                                                       : points;
  const bool holdsFlags = spec.name == ghostArrayName && spec.sampleBytes() == 1;
  for (const auto& part : own->parts)
    joined.parts.emplace_back([=](const Extent3& wanted) {
      std::optional<Stored> stored = part(wanted.intersect(box));
      if (stored)
        stored->used = box;
      if (stored && holdsFlags)
        stored->streams[0] = withoutDuplicateFlags(stored->streams[0]);
      return stored;
    });
}

/// Whether the summary `grid` lists an array of a piece. If so, it also says which attributes that
/// is.
bool takeListing(const Element& grid, Product& form) {
  if (form.role >= Product::xCoordinates)
    return true;
  for (const Element* group : grid.all(form.role == Product::cellData ? "PCellData" : "PPointData"))
    for (const Element* listed : group->children)
      if (const std::string name = listed->get("Name");
          (name == "vtkGhostLevels" ? std::string(ghostArrayName) : name) == form.array.spec.name) {
        form.attributes = attributesOf(*group, name);
        return true;
      }
  return false;
}

} // namespace

Brick openPieces(const std::string& path, const Extent3& points, int threads) {
  Brick brick = openXml(path, {}, threads);
  const File& file = *brick.files[0];
  const std::deque<Element> elements = readList(file, threads);
  const Element& grid =
      *elements[0].all(brick.isRectilinear ? "PRectilinearGrid" : "PImageData").at(0);
  std::vector<Piece> pieces;
  for (const Element* piece : grid.all("Piece"))
    if (const Extent3 own =
            piece->get("Source").empty() ? Extent3{} : pointsOf(file, *piece, "Extent");
        !own.empty() && (pieces.empty() || !own.intersect(points).empty()))
      pieces.push_back({listedPath(file, piece->get("Source")), own});
  if (pieces.empty())
    file.damaged("it lists no piece with a Source");
  const auto count = static_cast<std::int64_t>(pieces.size());
  parallelFor(count < threads ? 1 : threads, count, [&](std::int64_t i) {
    if (extensionOf(pieces[i].path) != (brick.isRectilinear ? ".vtr" : ".vti"))
      file.damaged("its piece '", pieces[i].path, "' is no file of that kind of grid");
    pieces[i].brick = openXml(pieces[i].path, {}, count < threads ? threads : 1);
  });

  // A piece's ghost layers may be stale, so they count only where no piece has the samples itself.
  const int layers = std::clamp(grid.number("GhostLevel", 0), 0, 1 << 20);
  const auto coreOf = [&](Extent3 box) {
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] += box.lo[axis] > brick.grid.points.lo[axis] ? layers : 0;
      box.hi[axis] -= box.hi[axis] < brick.grid.points.hi[axis] ? layers : 0;
    }
    return box;
  };
  std::set<std::string> fields;
  for (const Brick::Array& array : brick.arrays)
    fields.insert(array.form.array.spec.name);
  for (const Brick::Array& first : pieces[0].brick.arrays) {
    Brick::Array joined{first.form};
    if (first.form.role == Product::fieldData) {
      if (fields.count(first.form.array.spec.name) == 0)
        brick.arrays.push_back(first);
    } else if (takeListing(grid, joined.form)) {
      for (const Piece& piece : pieces)
        addPiece(joined, piece, layers > 0 ? piece.points : Extent3{});
      for (const Piece& piece : pieces)
        addPiece(joined, piece, coreOf(piece.points));
      brick.arrays.push_back(std::move(joined));
    }
  }
  for (const Piece& piece : pieces)
    brick.files.push_back(piece.brick.files[0]);
  brick.warnings.insert(brick.warnings.end(), pieces[0].brick.warnings.begin(),
                        pieces[0].brick.warnings.end());
  return brick;
}

std::map<double, std::string> readCollection(const std::string& path, int threads) {
  const File file(path);
  const std::deque<Element> elements = readList(file, threads);
  std::map<double, std::string> steps;
  for (const Element* collection : elements[0].all("Collection"))
    for (const Element* step : collection->all("DataSet")) {
      const std::string name = listedPath(file, step->get("file"));
      const double time = step->number("timestep", step->get("timestep").empty() ? 0.0 : NAN);
      if (!std::isfinite(time))
        file.damaged("a timestep is '", step->get("timestep").substr(0, 80), "'");
      // A run that was restarted lists some steps twice.
      if (steps.try_emplace(time, name).first->second != name)
        file.fail("lists several files for the time ", time,
                  ", and Eddyline reads one grid for each. Use ParaView's reader.");
    }
  if (steps.empty())
    file.fail("lists no DataSet. Open it once the first step is written.");
  return steps;
}

} // namespace eddyline
