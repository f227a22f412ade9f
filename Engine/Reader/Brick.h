// What the files of one time step hold, and where, before any of their values is read.
#pragma once

#include "Comm/Bytes.h"
#include "Front/Product.h"
#include "Reader/Stream.h"
#include "Settings/Reader.h"

namespace eddyline {

/// The values of an array in one box.
struct Stored {
  Extent3 box;
  std::vector<Stream> streams; ///< One, or one for each component.
  /// The axes x, y, z and the components (3), from the fastest to the slowest.
  std::array<int, 4> order{3, 0, 1, 2};
  bool swapped = false; ///< Whether the bytes of each value are in the other order than ours.
  std::optional<Extent3> used = {}; ///< Set if only the samples in this box count.
};

struct Brick {
  struct Array {
    Product form; ///< The array without its memory. Only field data has its number of tuples.
    /// Each function checks and gives one part of the array, if it meets the box. Later parts win.
    std::vector<std::function<std::optional<Stored>(const Extent3&)>> parts = {};
  };

  Leaf grid; ///< The extent, and an image's geometry. A rectilinear grid has coordinate arrays.
  bool isRectilinear = false;
  std::vector<Array> arrays;
  std::vector<std::shared_ptr<const File>> files;
  std::vector<std::string> warnings;
};

/// A .npy or raw file, or several that each hold one component.
Brick openPlain(const std::vector<std::string>& paths, const ReaderSettings& settings);

/// A .vti or .vtr file; or of a .pvti or .pvtr file, only the grid and the field data. If the file
/// is not part of a series, `innerStep` is one of the steps within it.
Brick openXml(const std::string& path, std::optional<int> innerStep, int threads);

struct XmlTimes {
  double timeValue; ///< NaN if the field data has none.
  int innerSteps;   ///< How many TimeValues the grid lists.
};
XmlTimes timesOfXml(const std::string& path, int threads);

/// A .pvti or .pvtr file. Of its pieces, it opens the first, and those that a box of points needs.
Brick openPieces(const std::string& path, const Extent3& points, int threads);

/// A legacy .vtk file. With `onlyFields` it stops after the field data that precedes the grid.
Brick openLegacy(const std::string& path, bool onlyFields, int threads);

/// The file of each time step of a .pvd file.
std::map<double, std::string> readCollection(const std::string& path, int threads);

/// The texts that the `parts` of an array have in `box`, as the tuples of a Product::texts.
Stored gatherTexts(const File& file, const FieldSpec& spec, const std::vector<Stored>& parts,
                   const Extent3& box);

std::string lowerCase(std::string words);
/// A path's extension in lower case, with its dot.
std::string extensionOf(const std::string& path);

/// The box of a rectilinear grid's coordinates along one axis.
inline Extent3 lineOf(const Extent3& points, int axis) {
  return {{{points.lo[axis], 0, 0}}, {{points.hi[axis], 1, 1}}};
}

/// For a file that is little-endian or big-endian.
inline bool isSwapped(bool bigEndian) {
  return bigEndian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

} // namespace eddyline
