// How the samples of a lattice go to modes, and those to the points of a spectrum.
//
// The transformed axes come first, in the order of memory. Each index along the others is a box of
// its own, and each component has all those boxes.
#pragma once

#include "Platform/Fourier.h"
#include "Run/ResultGrid.h"

namespace eddyline::spectrum {

/// All that kernels need. Its axes are in the order above.
struct Shells {
  FourierBoxes boxes;
  int components;
  int transformed;    ///< How many axes are transformed.
  Index3 ofGrid;      ///< The grid's axis for each.
  Index3 first, size; ///< The samples, in the grid's indices. A box may be padded beyond them.
  Index3 isWindowed;
  Vector<double> steps; ///< The fundamental wavenumbers, in shells.
  int count;            ///< The number of shells.
  std::int64_t curves;  ///< The number of spectra: the samples along the axes that remain.

  EDDYLINE_HD int shellOf(Index3 mode) const {
    const Vector<double> k{{mode[0] * steps[0], mode[1] * steps[1], mode[2] * steps[2]}};
    return static_cast<int>(std::sqrt(dot(k, k)) + 0.5 + 1e-9);
  }
};

/// Where a box's energy goes.
struct BoxShare {
  std::int64_t curve;
  double weight;
};

class Layout {
public:
  /// Throws if the domain cannot be transformed along those axes of its lattice.
  Layout(const Domain& domain, Index3 axes, Index3 averageAxes);

  /// Along one axis that is not periodic, each line is padded to twice its length, so that its
  /// correlation does not wrap around. Every other shell is then one of the spectrum.
  int padding() const { return isLine() && lattice_.period[transformed_[0]] == 0 ? 2 : 1; }
  bool isLine() const { return transformed_.size() == 1; }
  int length() const { return size_[transformed_[0]]; }
  double spacing() const { return spacingAlong(transformed_[0]); }
  double shellWidth() const { return shellWidth_; }

  /// The output's grid, without values.
  ResultGrid shape() const;
  /// The lattice's axis that the output's y or z stands for, or -1.
  int remainingAlong(int axis) const { return remaining_[axis]; }

  Shells shellsIn(const GridInput& grid) const;
  std::vector<BoxShare> sharesIn(const GridInput& grid) const;

private:
  double spacingAlong(int axis) const;
  void checkAxis(int axis) const;
  int shellCount(int padding) const;

  const Domain& domain_;
  const Lattice& lattice_;
  Extent3 samples_;
  Index3 size_;
  std::vector<int> transformed_;
  Index3 remaining_ = Index3::filled(-1);
  double shellWidth_ = 0;
};

/// Hann's window at each of so many samples, scaled to a mean square of 1.
std::vector<double> hannWindow(int length);

} // namespace eddyline::spectrum
