// .npy files, and raw values.
#include "Reader/Brick.h"
#include "Reader/Npy.h"

#include <algorithm>
#include <iomanip>

namespace eddyline {
namespace {

struct Format {
  std::int64_t start;
  StoredType stored;
  std::string axes; ///< From the slowest in the file to the fastest.
  std::vector<std::int64_t> shape;
  bool mayHaveMore = false; ///< NumPy ignores what follows an array, such as further ones.

  bool isLike(const Format& other) const {
    return std::tie(stored.type, stored.bytes, stored.swapped, axes, shape) ==
           std::tie(other.stored.type, other.stored.bytes, other.stored.swapped, other.axes,
                    other.shape);
  }
};

Format ofNpy(const File& file, std::string axes) {
  const NpyHeader header = readNpyHeader(file);
  Format values{header.start, header.type, {}, header.shape, true};
  if (values.shape.empty()) // A single number is a grid of one point.
    values.shape = {1};
  const std::size_t count = values.shape.size();
  if (count > 4)
    file.fail("has ", count, " dimensions. Save one time step, with 1 to 4 of them.");
  if (axes.empty())
    axes = count == 4 ? "zyxc" : std::string("zyx").substr(3 - count);
  const auto isOnce = [&](char axis) { return std::count(axes.begin(), axes.end(), axis) == 1; };
  if (const std::string all = "xyzc";
      axes.size() != count ||
      std::count_if(all.begin(), all.end(), isOnce) != static_cast<int>(count))
    file.fail("has ", count, " dimensions, but Axes is '", axes,
              "'. Name each dimension once with x, y, z or c, as in 'zyxc'.");
  values.axes = axes;
  if (header.fortranOrder) {
    std::reverse(values.axes.begin(), values.axes.end());
    std::reverse(values.shape.begin(), values.shape.end());
  }
  return values;
}

Format ofRaw(const File& file, const ReaderSettings& settings) {
  const Index3 size = settings.dimensions;
  const auto type = static_cast<ScalarType>(settings.dataType);
  if (std::min({size[0], size[1], size[2], settings.components}) < 1 || settings.headerBytes < 0)
    file.fail("is no .npy file and none of VTK's grids, so its ", file.size(),
              " bytes are taken as raw values. Set DataType, and Dimensions and Components to 1 or "
              "more, and HeaderBytes to 0 or more.");
  return {settings.headerBytes,
          {type, bytesOf(type), isSwapped(settings.bigEndian)},
          "zyxc",
          {size[2], size[1], size[0], settings.components}};
}

/// Returns the bytes of the values, and throws unless the file holds that many.
std::int64_t checkSize(const File& file, const Format& values) {
  long double bytes = values.stored.bytes;
  std::string shape;
  for (const char axis : {'x', 'y', 'z', 'c'}) {
    if (values.axes.find(axis) == std::string::npos)
      continue;
    const std::int64_t size = values.shape[values.axes.find(axis)];
    if (size < 1 || size >= std::numeric_limits<int>::max())
      file.fail("has a dimension of ", size, ". Each has to be from 1 to 2^31 - 2.");
    bytes *= size;
    shape += text(shape.empty() ? "" : " x ", size);
  }
  if (values.mayHaveMore ? values.start + bytes > file.size() : values.start + bytes != file.size())
    file.fail(
        "has ", file.size(), " bytes, but a header of ", values.start, " and ", shape,
        " values of ", values.stored.bytes, " take ", std::setprecision(20), values.start + bytes,
        ". Check that it is complete, and for raw values Dimensions, DataType, Components and "
        "HeaderBytes.");
  return static_cast<std::int64_t>(bytes);
}

} // namespace

Brick openPlain(const std::vector<std::string>& paths, const ReaderSettings& settings) {
  Brick brick;
  Stored stored;
  std::optional<Format> first;
  for (const std::string& path : paths) {
    const auto file = brick.files.emplace_back(std::make_shared<File>(path));
    const bool isNpy =
        extensionOf(path) == ".npy" || (settings.dimensions == Index3{} && startsAsNpy(*file));
    const Format values = isNpy ? ofNpy(*file, settings.axes) : ofRaw(*file, settings);
    const Stream plain = plainStream(file, values.start, checkSize(*file, values));
    stored.streams.push_back(values.stored.isConverted() ? convertedStream(plain, values.stored)
                                                         : plain);
    if (first && !values.isLike(*first))
      file->fail("differs from '", paths[0],
                 "' in its shape, type or order. Stack only files that are alike.");
    first = values;
  }

  // Axes that the file lacks come last. So do the components of a stack.
  std::array<int, 4> size{1, 1, 1, 1};
  std::string order(first->axes.rbegin(), first->axes.rend());
  for (std::size_t i = 0; i < order.size(); ++i)
    size[std::string("xyzc").find(first->axes[i])] = static_cast<int>(first->shape[i]);
  if (paths.size() > 1 && size[3] > 1)
    brick.files[0]->fail("has ", size[3],
                         " components, but in a Stack each file is one. Set Stack to 0.");
  if (size[3] == 1)
    order.erase(std::remove(order.begin(), order.end(), 'c'), order.end());
  for (const char axis : {'x', 'y', 'z', 'c'})
    order += order.find(axis) == std::string::npos ? text(axis) : "";
  std::transform(order.begin(), order.end(), stored.order.begin(),
                 [](char axis) { return axis == 'c' ? 3 : axis - 'x'; });
  stored.box = brick.grid.points = Extent3::ofSize({{size[0], size[1], size[2]}});
  stored.swapped = first->stored.swapped && !first->stored.isConverted();
  brick.grid.origin = settings.origin;
  brick.grid.spacing = settings.spacing;

  const int components = size[3] * static_cast<int>(paths.size());
  const std::string name = !settings.arrayName.empty()          ? settings.arrayName
                           : components == 2 || components == 3 ? "velocity"
                                                                : "values";
  const Attribute active = components == 3   ? activeVectors
                           : components == 1 ? activeScalars
                                             : noAttribute;
  brick.arrays = {{{Product::pointData, {{{components, first->stored.type}, name}}, bitOf(active)},
                   {[stored](const Extent3&) { return stored; }}}};
  return brick;
}

} // namespace eddyline
