// Walks a stencil through the caller's arrays, whatever their strides, and writes its results.
//
// A thread block takes a tile of rows through a number of planes. Each thread keeps its own samples
// of the planes behind and ahead in registers. The present plane lies in shared memory:
//
//      . . . . . .      Beyond a periodic face, its halo has the samples of the other side.
//    . o o o o o o .    Beyond any other face, and at invalid samples, it has anything:
//    . o o o o o o .    a stencil mends those results afterwards, by DenseArgs::invalid.
//      . . . . . .
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Plan/DenseArgs.h"

namespace eddyline::device {

/// A warp has 32 samples of each of `Rows` rows, and a tile `Across` by `Down` warps. A
/// multiprocessor is to hold `Resident` tiles at once, which caps the registers of each thread.
template <int Rows, int Across, int Down, int Resident>
struct Tile {
  static constexpr int rows = Rows, across = Across, resident = Resident;
  static constexpr int warps = Across * Down, threads = 32 * warps;
  static constexpr int width = 32 * Across, height = Rows * Down;
};

/// The grids that a walk is compiled for. A `plain` one is an upright volume with even spacing, on
/// which the stencil has exactly the walk's radius. On a `curved` one, the positions follow the
/// input's components.
enum class Grids { plain, flat, curved };

template <class RealType, int Components, int Radius, Grids Kind, class Tiling>
struct Walk : Tiling {
  using Real = RealType;
  static constexpr bool isPlain = Kind == Grids::plain;
  static constexpr int components = Components, radius = Radius;
  static constexpr int fields = Kind == Grids::curved ? 2 : 1, values = fields * Components;
  static constexpr int pitch = Tiling::width + 2 * Radius;

  using Tuple = Values<Real, values>;
  using Plane = Real[values][(Tiling::height + 2 * Radius) * pitch];
  /// With two planes of shared memory, one barrier for each plane of the box is enough.
  static constexpr int planes = sizeof(Plane) <= 15 << 10 ? 2 : 1;

  /// The thread blocks: along x the tiles of a plane, and along y the stretches of planes. Each
  /// stretch loads some more planes first, so it is as long as still fills a GPU many times.
  static dim3 gridFor(Index3 size) {
    const int tiles = ceilDiv(size[0], +Tiling::width) * ceilDiv(size[1], +Tiling::height);
    const int length =
        std::clamp<std::int64_t>(std::int64_t{tiles} * size[2] / (8192 / Radius), 2, 64);
    return dim3(tiles, std::min(ceilDiv(size[2], length), 65535));
  }
};

/// Whether a finite sample with a value that is not ordinary is valid, as loading a block decides.
template <class Real>
__device__ __noinline__ bool isValidAlthoughUnusual(const DenseArgs& args, Vector<Real> values) {
  const auto value = [&](int c) -> double {
    return c == 0 ? values[0] : c == 1 ? values[1] : values[2];
  };
  if (missing::isMarked(args.input.components, value, [&](int c) { return args.input.groups[c]; }))
    return false;
  if (const Real largest = largestMagnitude(values);
      largest >= static_cast<Real>(missing::hugeValue))
    if (const auto bits = bitCast<unsigned long long>(double{largest}); bits > args.counts->hugest)
      atomicMax(&args.counts->hugest, bits);
  return true;
}

/// One thread's part of a walk. A `row` is one of the thread's, and has to be a constant.
template <class Walk>
class Walker {
public:
  using Real = typename Walk::Real;
  using Tuple = typename Walk::Tuple;
  static constexpr int radius = Walk::radius, rows = Walk::rows;

  /// `staging` is shared memory for 32 tuples of the largest output, which only this warp uses.
  __device__ __forceinline__ Walker(const DenseArgs& args, typename Walk::Plane* planes,
                                    void* staging)
      : args_(args), planes_(planes), staging_(staging) {
    const int tiles = ceilDiv(args.size[0], +Walk::width), warp = threadIdx.x / 32;
    const int left = blockIdx.x % tiles * Walk::width, top = blockIdx.x / tiles * Walk::height;
    const auto place = [&](int x, int y, Place& out) {
      out.inTile = (y + radius) * Walk::pitch + x + radius;
#pragma unroll
      for (int f = 0; f < Walk::fields; ++f)
        out.inField[f] =
            inBox(0, left + x) * field(f).stride[0] + inBox(1, top + y) * field(f).stride[1];
    };
    const int x = warp % Walk::across * 32 + lane(), y = warp / Walk::across * rows;
    at_ = {{left + x, top + y, 0}};
#pragma unroll
    for (int row = 0; row < rows; ++row)
      place(x, y + row, own_[row]);
#pragma unroll
    for (int i = 0; i < haloEach; ++i) { // First come the halo's rows, and then its columns.
      const int number = threadIdx.x + i * Walk::threads,
                beside = number - 2 * radius * Walk::width;
      const auto outside = [](int layer, int size) {
        return layer - radius + (layer < radius ? 0 : size);
      };
      place(beside < 0 ? number % Walk::width : outside(beside % (2 * radius), Walk::width),
            beside < 0 ? outside(number / Walk::width, Walk::height) : beside / (2 * radius),
            halo_[i]);
    }
  }

  /// Collective in the thread block. Calls `visit()` at each of the thread block's planes.
  template <class F>
  __device__ __forceinline__ void walk(F visit) {
    const int length = ceilDiv<int>(args_.size[2], gridDim.y), first = blockIdx.y * length;
    const int end = smaller(first + length, args_.size[2]);
    Tuple ahead[rows] = {}, halo[haloEach];
    const int lead = isPlanar() ? 0 : radius; // The planes of a stack have no neighbours.
#pragma unroll
    for (int k = 1; k <= 2 * radius; ++k)
      if (!isPlanar())
        loadRows(first + k - 1 - radius, column_[k]);
    loadRows(first + lead, ahead);
    loadHalo(first, halo);
    at_[2] = first;
    firstTuple_ = args_.tupleOf(at_);
#pragma unroll 1
    for (; at_[2] < end; ++at_[2], firstTuple_ += std::int64_t{args_.size[0]} * args_.size[1]) {
      plane_ = planes_ + (at_[2] & (Walk::planes - 1));
      if (Walk::planes == 1)
        __syncthreads();
#pragma unroll
      for (int row = 0; row < rows; ++row) {
#pragma unroll
        for (int k = 0; k <= 2 * radius; ++k)
          column_[k][row] = k == 2 * radius || (k == radius && isPlanar())
                                ? ahead[row]
                                : column_[smaller(k + 1, 2 * radius)][row];
        share(own_[0].inTile + row * Walk::pitch, values(row));
      }
#pragma unroll
      for (int i = 0; i < haloEach; ++i)
        if (hasHalo(i))
          share(halo_[i].inTile, halo[i]);
      const std::uint32_t masked = args_.isMasked && hasWord(lane()) ? *wordOf(lane()) : 0;
      if (at_[2] + 1 < end) { // These loads arrive while the plane is worked on.
        loadRows(at_[2] + 1 + lead, ahead);
        loadHalo(at_[2] + 1, halo);
      }
      __syncthreads();
      invalidRows_ = __all_sync(~0U, areAllSmall()) && !args_.isMasked ? 0 : findInvalid(masked);
      visit();
    }
    if (lane() == 0 && invalidCount_ > 0)
      atomicAdd(&args_.counts->invalid, static_cast<unsigned long long>(invalidCount_));
  }

  __device__ __forceinline__ bool isPlanar() const {
    return !Walk::isPlain && args_.planar;
  }
  /// The sample's index, which may lie beyond the box.
  __device__ __forceinline__ Index3 at(int row) const {
    return at_ + Index3::along(1, row);
  }
  __device__ __forceinline__ const Tuple& values(int row) const {
    return column_[radius][row];
  }
  /// Whether the thread's sample is in the box, and valid.
  __device__ __forceinline__ bool isWanted(int row) const {
    return isInBox(row) && isValid(row);
  }

  /// A value of the sample that is `distance` away. All arguments are constants.
  __device__ __forceinline__ Real beside(int row, int c, int axis, int distance) const {
    if (axis == 2)
      return column_[radius + distance][row][c];
    if (axis == 1 && row + distance >= 0 && row + distance < rows)
      return column_[radius][row + distance][c];
    return (
        *plane_)[c][own_[0].inTile + row * Walk::pitch + distance * (axis == 0 ? 1 : Walk::pitch)];
  }

  /// Reads or writes one component of the sample's tuple in a field of Real.
  __device__ __forceinline__ Real read(int row, const FieldRef& field, int c) const {
    return isInBox(row) ? tupleIn<Real>(field, row, field.components)[c] : 0;
  }
  __device__ __forceinline__ void write(int row, const FieldRef& field, int c, Real value) const {
    if (isInBox(row))
      tupleIn<Real>(field, row, field.components)[c] = orFill(row, value);
  }

  /// Collective in the warp. Writes the first `used` values of `tuple`. Those of a vector pass
  /// through shared memory, so that each store writes whole lines.
  template <class T, int Most>
  __device__ __forceinline__ void write(int row, int output, const Values<T, Most>& tuple,
                                        int used = Most) const {
    T* const own = tupleIn<T>(args_.outputs[output], row, used);
    if constexpr (Most == 1) {
      if (isInBox(row))
        __stcs(own, orFill(row, tuple[0]));
    } else {
      T* const staged = static_cast<T*>(staging_);
      __syncwarp();
#pragma unroll
      for (int c = 0; c < Most; ++c)
        if (c < used)
          staged[lane() * used + c] = orFill(row, tuple[c]);
      __syncwarp();
      const int left = smaller(args_.size[0] - (at_[0] & ~31), 32) * used - lane();
#pragma unroll
      for (int i = 0; i < 32 * Most; i += 32)
        if (i < left && at_[1] + row < args_.size[1])
          __stcs(own - lane() * (used - 1) + i, staged[lane() + i]);
    }
  }

private:
  static constexpr int haloSize = 2 * radius * (Walk::width + Walk::height);
  static constexpr int haloEach = (haloSize + Walk::threads - 1) / Walk::threads;

  struct Place {
    int inTile, inField[Walk::fields];
  };

  __device__ __forceinline__ static int lane() {
    return threadIdx.x % 32;
  }
  __device__ __forceinline__ static bool hasHalo(int i) {
    return (i + 1) * Walk::threads <= haloSize || threadIdx.x + i * Walk::threads < haloSize;
  }
  __device__ __forceinline__ const DenseField& field(int f) const {
    return f == 0 ? args_.input : args_.positions;
  }
  __device__ __forceinline__ int inBox(int axis, int index) const {
    return smaller(larger(args_.wrapped(axis, index), 0), args_.size[axis] - 1);
  }
  __device__ __forceinline__ bool isInBox(int row) const {
    return at_[0] < args_.size[0] && at_[1] + row < args_.size[1];
  }
  __device__ __forceinline__ bool isValid(int row) const {
    return (invalidRows_ >> row & 1) == 0;
  }
  template <class T>
  __device__ __forceinline__ T orFill(int row, T value) const {
    return isValid(row) ? value : args_.fillIn<T>();
  }
  template <class T>
  __device__ __forceinline__ T* tupleIn(const FieldRef& field, int row, int components) const {
    return static_cast<T*>(field.data) + firstTuple_ * components +
           row * components * args_.size[0];
  }

  __device__ __forceinline__ void load(int z, const Place& place, Tuple& out) const {
#pragma unroll
    for (int c = 0; c < Walk::values; ++c) {
      const int f = c / Walk::components;
      const Real* const plane = static_cast<const Real*>(field(f).data[c % Walk::components]) +
                                field(f).offsetOf({{0, 0, z}});
      out[c] = __ldg(plane + place.inField[f]);
    }
  }
  __device__ __forceinline__ void loadRows(int z, Tuple (&out)[rows]) const {
#pragma unroll
    for (int row = 0; row < rows; ++row)
      load(inBox(2, z), own_[row], out[row]);
  }
  __device__ __forceinline__ void loadHalo(int z, Tuple (&out)[haloEach]) const {
#pragma unroll
    for (int i = 0; i < haloEach; ++i)
      if (hasHalo(i))
        load(z, halo_[i], out[i]);
  }
  __device__ __forceinline__ void share(int place, const Tuple& tuple) const {
#pragma unroll
    for (int c = 0; c < Walk::values; ++c)
      (*plane_)[c][place] = tuple[c];
  }

  /// The quickest test that proves most samples valid.
  __device__ __forceinline__ bool areAllSmall() const {
    bool all = true;
#pragma unroll
    for (int i = 0; i < rows * Walk::values; ++i)
      all &= std::abs(values(i / Walk::values)[i % Walk::values]) <
             (i % Walk::values < Walk::components ? Real{missing::smallestMark} : Real{INFINITY});
    return all;
  }

  /// The word of DenseArgs::invalid for a row of the warp. Here `row` may be a variable.
  __device__ __forceinline__ bool hasWord(int row) const {
    return row < rows && (at_[0] & ~31) < args_.size[0] && at_[1] + row < args_.size[1];
  }
  __device__ __forceinline__ std::uint32_t* wordOf(int row) const {
    return args_.invalid + args_.wordOf(at_) + row;
  }

  /// Collective in the warp. Notes the invalid samples, and returns a bit for each of the thread's.
  /// Lane n has the `masked` bits of row n.
  __device__ __forceinline__ std::uint32_t findInvalid(std::uint32_t masked) {
    std::uint32_t found = 0;
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      Tuple own;
      bool valid = (__shfl_sync(~0U, masked, row) >> lane() & 1) == 0, ordinary = true;
#pragma unroll
      for (int c = 0; c < Walk::values; ++c) {
        own[c] = (*plane_)[c][own_[0].inTile + row * Walk::pitch];
        valid &= isFinite(own[c]);
        ordinary &= c >= Walk::components || missing::isOrdinary(own[c]);
      }
      constexpr int last = Walk::components - 1;
      if (valid && !ordinary && isInBox(row))
        valid = isValidAlthoughUnusual<Real>(args_, {{own[0], own[smaller(1, last)], own[last]}});
      found |= valid ? 0 : 1U << row;
      const std::uint32_t bits = __ballot_sync(~0U, !valid && isInBox(row));
      invalidCount_ += countBits(bits);
      if (bits != 0 && lane() == 0)
        *wordOf(row) = bits;
    }
    return found;
  }

  const DenseArgs& args_;
  typename Walk::Plane *planes_, *plane_;
  void* staging_;
  Index3 at_;               ///< The thread's sample of its first row.
  std::int64_t firstTuple_; ///< The number of that sample's tuple in the outputs.
  Place own_[rows], halo_[haloEach];
  Tuple column_[2 * radius + 1][rows] = {};
  std::uint32_t invalidRows_ = 0;
  int invalidCount_ = 0;
};

} // namespace eddyline::device
