// Decides, alike on all ranks, which arrays a filter works on.
#pragma once

#include "Front/Dataset.h"

namespace eddyline {

struct ArraySelection {
  /// An array, and the range of its values that picks samples.
  struct Picker {
    std::string name; ///< Empty for none.
    Selector range;
  };

  bool cells = false;
  std::vector<std::string> values; ///< Empty if the input has no samples, or no value is read.
  Picker mask = {}, gaps = {};
  Picker wallDistance = {};              ///< Also an input, after those that are carried.
  std::vector<std::string> carried = {}; ///< The run's inputs from 1 on.
  std::string density = {};              ///< One more input, if the values are a momentum.
  std::vector<int> groups = {}; ///< Each array's ArrayRef::group; empty if fill values are data.
  unsigned bothFaces = 0;       ///< As DomainOptions::bothFaces.
  bool isStaggered = false;     ///< If so, each component is judged alone for fill values.
};

/// For names such as "Momentum", "MomentumX", "x-momentum", "xmom", "mom1", "rhoU" and "rho_vx".
bool isMomentum(const std::string& name);

class ArrayCatalog {
public:
  /// Collective.
  ArrayCatalog(Communicator& ranks, const Dataset& data);

  /// Where a name is both a point and a cell array, a mesh's cells are taken, until this is called.
  void preferPoints() { prefersCells_ = false; }

  /// `values` are one array, or the components of a vector. If the first names none, the active
  /// attribute of type `fallback` stands in, or else the guessed velocity for vectors, and the
  /// first array for scalars.
  ArraySelection select(std::vector<ArrayChoice> values, Attribute fallback) const;

  /// Arrays that sit in the same place, as the property of that name lists them. Without any, the
  /// samples are those of the mask, or else points.
  ArraySelection selectAll(const std::string& property, const std::vector<std::string>& names,
                           const ArrayChoice& mask) const;

  /// The name of the density if the velocity is a momentum, and else empty.
  std::string densityFor(const ArraySelection& velocity) const;

  /// A bit for each scalar of the velocity that has one more entry along some axis than its grid.
  unsigned bothFacesOf(const ArraySelection& velocity) const;

  /// The groups in which fill values are told. Scalars make a vector if they are named like its
  /// components, or if the selection `isOneVector`.
  std::vector<int> groupsOf(const ArraySelection& selection, bool isOneVector) const;

  /// The guessed velocity, if there is one, and else as select() with the active scalars.
  ArraySelection selectVelocityOrAny(const ArrayChoice& choice) const;

  std::vector<std::string> names() const;

  /// The selected values, each with its number of components.
  std::vector<std::pair<std::string, int>> describe(const ArraySelection& selection) const;

  /// The name of a further array, which has to sit where the selected ones do; empty for none.
  std::string selectBeside(const ArraySelection& selection, const ArrayChoice& choice) const;

private:
  struct Entry {
    bool cells;
    std::string name;
    int components;
    int attributes;
    bool hasOneMore; ///< Whether it has the size of a grid with one more layer of samples.
  };

  const Entry& find(const ArrayChoice& choice, bool preferCells) const;
  const Entry& findDefault(const ArrayChoice& choice, int attribute) const;
  /// The entry of that name and size on the preferred side, or else `entry`.
  const Entry& preferred(const Entry& entry) const;
  void findVelocity(std::vector<ArrayChoice>& values) const;
  const Entry& findBeside(const ArraySelection& selection, const ArrayChoice& choice) const;
  std::string listing() const;

  std::vector<Entry> entries_;
  int grids_ = 0;
  bool hasMeshes_ = false, prefersCells_ = false;
  std::string otherType_; ///< The class of a block that is no grid.
};

} // namespace eddyline
