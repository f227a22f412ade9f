// The steps of finding vortices that are compiled for each context.
//
// A run is a row of inside samples that follow each other within a block. Runs are numbered in the
// order of their samples, and united where they touch.
#pragma once

#include "Run/PooledList.h"

namespace eddyline::table {

/// In the order of z, y and x.
EDDYLINE_HD bool isBefore(const Vector<double>& a, const Vector<double>& b) {
  return a[2] != b[2] ? a[2] < b[2] : a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
}

/// The sums over a vortex, or over a part of one. All 0 is none.
struct Vortex {
  std::int64_t samples;
  int grid, lattice;
  double volume; ///< In the unit of the search, so that sums on a uniform grid are exact.
  double peak;   ///< Of the criterion times the search's sign.
  Vector<double> peakAt;
  /// These are times the volume: the position from the Periods' origin, the cosine and the sine of
  /// the phase in each period, and the vorticity and half its square.
  Vector<double> moment, cosines, sines, vorticity;
  double enstrophy;

  EDDYLINE_HD void operator+=(const Vortex& other) {
    if (samples == 0 || other.peak > peak ||
        (other.peak == peak && isBefore(other.peakAt, peakAt))) {
      grid = other.grid;
      lattice = other.lattice;
      peak = other.peak;
      peakAt = other.peakAt;
    }
    samples += other.samples;
    volume += other.volume;
    moment = moment + other.moment;
    cosines = cosines + other.cosines;
    sines = sines + other.sines;
    vorticity = vorticity + other.vorticity;
    enstrophy += other.enstrophy;
  }
};

/// Of one lattice. Rows are 0 for the axes that do not wrap.
struct Periods {
  Vector<double> origin;
  Tensor<double> translations;
  Tensor<double> dual; ///< Row a takes a way from the origin to its number of periods.
};

struct Search {
  int grid;
  int criterion, vorticity; ///< Fields.
  double sign,
      isovalue; ///< Inside is where the criterion is above the isovalue, both times the sign.
  double unit;  ///< Of volumes, as a Mapping gives them.
  std::vector<Periods> periods;
  bool keepsRuns;
};

/// The first sample of each run, among the 32 of a word.
EDDYLINE_HD std::uint32_t runStarts(std::uint32_t inside, bool planar) {
  return inside & ~(inside << 1 & (planar ? ~0x00010001U : ~0x01010101U));
}

/// How many runs of a word have started up to a bit, less one.
EDDYLINE_HD int runIn(std::uint32_t inside, int bit, bool planar) {
  return countBits(runStarts(inside, planar) << (31 - bit)) - 1;
}

struct RunBlock {
  Index3 key;
  int pass;
  std::int64_t firstRun;
  std::uint32_t inside[VolumeBlock::maskWords];

  /// -1 for a sample that is outside.
  EDDYLINE_HD std::int64_t runAt(int offset, bool planar) const {
    if ((inside[offset / 32] >> offset % 32 & 1) == 0)
      return -1;
    std::int64_t run = firstRun + runIn(inside[offset / 32], offset % 32, planar);
    for (int word = 0; word < offset / 32; ++word)
      run += countBits(runStarts(inside[word], planar));
    return run;
  }
};

/// The inside samples of one grid that this rank owns.
struct Runs {
  std::vector<RunBlock> blocks;
  std::vector<int> vortices; ///< For each run.
  int passes = 0;
};

/// Appends the parts of vortices that a pass holds, and if the search keeps them, their runs.
template <class Context>
void findVortices(const Context& context, const PassFields& pass, const Search& search,
                  PooledList<Vortex>& vortices, Runs& runs);

/// The place of a vortex in the table. One that has none gets a negative volume.
struct Standing {
  double volume; ///< Rounded, so that no order of summing tells equal ones apart.
  Vector<double> peakAt;
  int vortex;

  EDDYLINE_HD bool operator<(const Standing& other) const {
    return volume != other.volume ? volume > other.volume
           : isBefore(peakAt, other.peakAt)
               ? true
               : !isBefore(other.peakAt, peakAt) && vortex < other.vortex;
  }
};

/// Their vortices, in order.
template <class Context>
std::vector<int> inOrder(const Context& context, const PooledList<Standing>& standings);

/// A sample that another rank or another place owns.
struct Ghost {
  Index3 at;
  int vortex;
};

/// These are offsets and lengths of sorted tables.
struct LabelStencil {
  std::size_t blocks, ids, ghosts;
  int blockCount, ghostCount;
};

template <class Context>
void sweep(const Context& context, const LabelStencil& stencil, const StageArgs& args);

} // namespace eddyline::table
