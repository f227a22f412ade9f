#include "Domain/PatchGeometry.h"

#include "Domain/Longitudes.h"
#include "Grid/Threads.h"

#include <algorithm>

namespace eddyline {
namespace {

constexpr const char* axisNames = "xyz";

void describeImage(const Leaf& leaf, PatchGeometry& patch) {
  const Tensor<double> unit{
      {normalised(leaf.axes[0]), normalised(leaf.axes[1]), normalised(leaf.axes[2])}};
  if (!(std::abs(determinant(unit)) > 1e-9))
    fail("The image's direction matrix is singular. Give it three independent axes.");

  double finest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = std::abs(leaf.spacing[axis]);
    if (!isFinite(leaf.origin[axis]))
      fail("The image's origin is ", leaf.origin[axis], " in ", axisNames[axis],
           ". Give it a finite origin.");
    if (!isFinite(spacing) || (spacing == 0 && leaf.points.size(axis) > 1))
      fail("The image's spacing is ", leaf.spacing[axis], " along ", axisNames[axis],
           ". Give it a finite spacing other than zero.");
    finest = spacing > 0 && (finest == 0 || spacing < finest) ? spacing : finest;
  }

  patch.origin = patch.anchor = leaf.origin;
  patch.axes = leaf.axes;
  for (int axis = 0; axis < 3; ++axis) {
    const double first = patch.start[axis] + 0.5 * patch.thick[axis];
    patch.origin = patch.origin + leaf.axes[axis] * (leaf.spacing[axis] * first);
    patch.fromAnchor[axis] = patch.size[axis] > 1 ? patch.start[axis] : 0;
    patch.anchor =
        patch.anchor + leaf.axes[axis] * (leaf.spacing[axis] * (first - patch.fromAnchor[axis]));
    // Planes are often saved with no spacing on their flat axis.
    patch.spacing[axis] = leaf.spacing[axis] != 0 ? leaf.spacing[axis] : finest > 0 ? finest : 1;
  }
}

void describeRectilinear(const Leaf& leaf, PatchGeometry& patch, bool mayBeLongitude) {
  patch.axes = Leaf{}.axes;
  patch.points = leaf.coordinates;
  if (mayBeLongitude && unwrapLongitudes(patch.points))
    patch.isOnGlobe = true;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& x = patch.points[axis];
    if (static_cast<int>(x.size()) != leaf.points.size(axis))
      fail("The grid has ", leaf.points.size(axis), " points along ", axisNames[axis], " but ",
           x.size(), " coordinates. Give it one coordinate for each.");
    patch.spacing[axis] = x.back() < x.front() ? -1 : 1;
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] *= patch.spacing[axis];
      if (!isFinite(x[i]) || (i > 0 && x[i] <= x[i - 1]))
        fail("The grid's ", axisNames[axis], " coordinates are not strictly monotonic: number ", i,
             " is ", leaf.coordinates[axis][i], ". Sort them, and remove repeated planes.");
    }
  }
}

/// The box around some samples, and their number.
using Counted = std::pair<Extent3, std::int64_t>;

std::vector<Counted> findUnflaggedOfTiles(const Patch& samples, int threads) {
  const Listing& listing = *samples.listing;
  std::vector<Counted> found(listing.samples.tiles().size());
  parallelFor(threads, static_cast<std::int64_t>(found.size()), [&](std::int64_t tile) {
    listing.samples.tiles()[tile].forEach([&](Index3 at, int number) {
      const std::byte state = samples.flags.data[Listed::of(listing.entries[number]).tuple];
      if ((state & std::byte{duplicateState}) == std::byte{})
        found[tile] = {found[tile].first.enclose(Extent3::at(at)), found[tile].second + 1};
    });
  });
  return found;
}

std::vector<Counted> findUnflaggedOfPlanes(const Patch& samples, int threads,
                                           const PatchGeometry& patch) {
  const auto* flags = reinterpret_cast<const std::uint8_t*>(samples.flags.data);
  const auto unflagged = [duplicate = samples.duplicateFlag](std::uint8_t flag) {
    return (flag & duplicate) == 0;
  };
  const int width = patch.size[0];
  std::vector<Counted> planes(patch.size[2]);
  parallelFor(threads, patch.size[2], [&](std::int64_t z) {
    auto [box, count] = planes[z];
    for (Index3 at{{0, 0, static_cast<int>(z)}}; at[1] < patch.size[1]; ++at[1]) {
      const std::uint8_t* line = flags + samples.index(at);
      int inLine = 0;
      for (int x = 0; x < width; ++x)
        inLine += unflagged(line[x]) ? 1 : 0;
      count += inLine;
      Extent3 part = Extent3::at(at);
      for (part.hi[0] = inLine > 0 ? width : 0; inLine > 0 && !unflagged(line[part.hi[0] - 1]);)
        --part.hi[0];
      part.lo[0] = static_cast<int>(std::find_if(line, line + part.hi[0], unflagged) - line);
      box = box.enclose(part);
    }
    planes[z] = {box, count};
  });
  return planes;
}

void findCore(const Patch& samples, int threads, PatchGeometry& patch) {
  patch.core = samples.extent;
  patch.unflagged = samples.listing ? samples.listing->samples.size() : samples.extent.count();
  if (samples.flags.data == nullptr || samples.duplicateFlag == 0)
    return;
  patch.core = {};
  patch.unflagged = 0;
  for (const auto& [box, count] : samples.listing
                                      ? findUnflaggedOfTiles(samples, threads)
                                      : findUnflaggedOfPlanes(samples, threads, patch)) {
    patch.core = patch.core.enclose(box);
    patch.unflagged += count;
  }
}

void transcribe(ByteWriter& write, const std::shared_ptr<const Listing>& listing) {
  write(listing ? listing->samples.tiles() : std::vector<SampleTile>{});
  write(listing ? listing->traits : Listing::Traits{});
}

void transcribe(ByteReader& read, std::shared_ptr<const Listing>& listing) {
  std::vector<SampleTile> tiles;
  read(tiles);
  Listing samples{SampleSet(tiles)};
  samples.samples.number();
  read(samples.traits);
  listing = tiles.empty() ? nullptr : std::make_shared<Listing>(std::move(samples));
}

template <class Archive>
void transcribe(Archive& archive, PatchGeometry& patch) {
  archive(static_cast<PatchFrame&>(patch));
  for (auto& points : patch.points)
    archive(points);
  archive(patch.path);
  archive(patch.arrays);
  transcribe(archive, patch.listing);
}

} // namespace

PatchGeometry describe(const Leaf& leaf, const Patch& patch, int number, int rank, int threads,
                       bool mayBeLongitude) {
  PatchGeometry geometry{};
  geometry.size = leaf.samples().size();
  geometry.start = leaf.points.lo;
  geometry.thick = leaf.points.size() - geometry.size;
  geometry.rectilinear = std::any_of(leaf.coordinates.begin(), leaf.coordinates.end(),
                                     [](const auto& x) { return !x.empty(); });
  geometry.ofCells = leaf.cells;
  geometry.curved = !leaf.positions.empty();
  geometry.stackAxis = leaf.stackAxis;
  geometry.rank = rank;
  geometry.leaf = number;
  geometry.listing = patch.listing;
  geometry.hasStates = patch.hasStates();
  geometry.isOnGlobe = leaf.isOnGlobe && !geometry.curved;
  geometry.arrays = patch.values;
  geometry.path.assign(leaf.path.begin(), leaf.path.end());
  if (geometry.path.empty())
    geometry.path.push_back(patch.leaf);
  for (std::int64_t& child : geometry.path)
    child <<= 32;
  geometry.path.back() |= rank + 1;
  geometry.rectilinear ? describeRectilinear(leaf, geometry, mayBeLongitude)
                       : describeImage(leaf, geometry);
  findCore(patch, threads, geometry);
  return geometry;
}

void settleThinAxes(std::vector<PatchGeometry>& patches, int axis) {
  const auto thin = [&](const PatchGeometry& p) { return p.size[axis] == 1 && p.thick[axis] == 0; };
  const auto guide = std::find_if(patches.begin(), patches.end(), [&](const PatchGeometry& p) {
    return p.rectilinear && !thin(p);
  });
  const bool onePlane = std::all_of(patches.begin(), patches.end(), [&](const PatchGeometry& p) {
    return thin(p) && p.origin[axis] == patches[0].origin[axis];
  });
  for (PatchGeometry& patch : patches) {
    if (patch.rectilinear && thin(patch) && guide != patches.end()) {
      patch.points[axis][0] *= patch.spacing[axis] * guide->spacing[axis];
      patch.spacing[axis] = guide->spacing[axis];
    } else if (!patch.rectilinear && onePlane) {
      patch.spacing[axis] = patches[0].spacing[axis];
    }
  }
}

std::vector<PatchGeometry> gatherGeometry(Communicator& ranks, std::vector<PatchGeometry> mine) {
  std::vector<PatchGeometry> all;
  if (ranks.size() == 1) {
    all = std::move(mine);
  } else {
    ByteWriter write;
    for (PatchGeometry& patch : mine)
      transcribe(write, patch);
    for (const Bytes& bytes : ranks.allGather(write.bytes))
      for (ByteReader read(bytes); !read.done();)
        transcribe(read, all.emplace_back());
  }
  const auto byPath = [](const auto& a, const auto& b) { return a.path < b.path; };
  if (!std::is_sorted(all.begin(), all.end(), byPath))
    std::stable_sort(all.begin(), all.end(), byPath);
  for (int axis = 0; axis < 3; ++axis)
    settleThinAxes(all, axis);
  return all;
}

Tensor<double> dualOf(const Tensor<double>& basis) {
  Tensor<double> dual;
  for (int axis = 0; axis < 3; ++axis) {
    const Vector<double> normal =
        normalised(cross(normalised(basis[(axis + 1) % 3]), normalised(basis[(axis + 2) % 3])));
    dual[axis] = normal * (1 / dot(normal, basis[axis]));
  }
  return dual;
}

} // namespace eddyline
