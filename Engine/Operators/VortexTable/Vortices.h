// The parts of finding vortices that are compiled for each context.
//
// A streak is a row of inside samples that follow each other within a block. Streaks are numbered
// in the order of their samples, and united where they touch.
#pragma once

#include "Run/Gather.h"

namespace eddyline::table {

/// In the order of z, y and x.
EDDYLINE_HD bool isBefore(const Vector<double>& a, const Vector<double>& b) {
  return a[2] != b[2] ? a[2] < b[2] : a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
}

/// The sums over a vortex, or a part of one. An empty one may be added to, but not added.
struct Vortex {
  std::int64_t samples;
  int grid, lattice;
  double volume; ///< In the unit of the search, so that sums on a uniform grid are exact.
  double peak;   ///< The highest value of sign * criterion, with the Search's sign.
  Vector<double> peakAt;
  /// Sums weighted by volume: the position from the Periods' origin, the cosine and the sine of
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

/// The periods of one lattice. Rows are 0 for the axes that do not wrap.
struct Periods {
  Vector<double> origin;
  Tensor<double> translations;
  Tensor<double> dual; ///< Row a takes a way from the origin to its number of periods.
};

/// What to look for on one grid.
struct Search {
  /// Inside is where sign * criterion > sign * isovalue. The sign is 1 or -1.
  double sign, isovalue;
  double unit; ///< What the sums count as a volume of 1, among the volumes that a Mapping gives.
  std::vector<Periods> periods; ///< For each lattice.
  const Boxes& covered;         ///< The samples that finer ones stand in for.
  bool keepsStreaks; ///< Whether streaks are wanted also where no vortex can cross the pass's edge.
};

/// The samples among the 32 of a word at which a row starts. In a graph, each is a row of its own.
EDDYLINE_HD std::uint32_t rowStartsOf(const PassView& pass) {
  return pass.graph.samples > 0 ? ~0U : pass.planar ? 0x00010001U : 0x01010101U;
}

/// The first sample of each streak, among the 32 of a word.
EDDYLINE_HD std::uint32_t streakStarts(std::uint32_t inside, std::uint32_t rowStarts) {
  return inside & ~(inside << 1 & ~rowStarts);
}

/// How many streaks of a word have started up to a bit, less one.
EDDYLINE_HD int streakIn(std::uint32_t inside, int bit, std::uint32_t rowStarts) {
  return countBits(streakStarts(inside, rowStarts) << (31 - bit)) - 1;
}

struct StreakBlock {
  Index3 key;
  int pass;
  std::uint32_t rowStarts;
  std::int64_t firstStreak;
  std::uint32_t inside[VolumeBlock::maskWords];

  /// -1 for a sample that is outside.
  EDDYLINE_HD std::int64_t streakAt(int offset) const {
    if ((inside[offset / 32] >> offset % 32 & 1) == 0)
      return -1;
    std::int64_t streak = firstStreak + streakIn(inside[offset / 32], offset % 32, rowStarts);
    for (int word = 0; word < offset / 32; ++word)
      streak += countBits(streakStarts(inside[word], rowStarts));
    return streak;
  }
};

/// The inside samples of one grid that this rank owns.
struct Streaks {
  std::vector<StreakBlock> blocks;
  std::vector<int> vortices; ///< Each streak's part: local, then global, then its row or -1.
  int passes = 0;
};

/// Appends the parts of vortices that a pass of a Criterion with the vorticity holds. It appends
/// their streaks too, if those are wanted or are needed to link the parts.
template <class Context>
void findVortices(Run& run, const Context& context, const SinkPass& pass, const Search& search,
                  PooledList<Vortex>& vortices, Streaks& streaks);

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

/// The vortices of the standings, in the order of the table.
template <class Context>
std::vector<int> inOrder(Run& run, const Context& context, const PooledList<Standing>& standings);

/// A sample that another rank or another place owns.
struct Ghost {
  Index3 at;
  int vortex;
};

/// Writes each sample's Vortex Id. The members are offsets and lengths of sorted tables.
struct LabelStencil {
  std::size_t blocks, ids, ghosts;
  int blockCount, ghostCount;
};

template <class Context>
void sweep(const Context& context, const LabelStencil& stencil, const StageArgs& args);

} // namespace eddyline::table
