// Decides, alike on all ranks, which arrays a filter works on.
#pragma once

#include "Comm/Communicator.h"

#include <string>

class vtkDataSet;
class vtkInformation;

namespace eddyline {

/// What a user chose for one array property.
struct ArrayChoice {
  std::string Property;
  std::string Name; ///< Empty if nothing is chosen by name.
  int Association;  ///< One of vtkDataObject::FieldAssociations.
  int Attribute;    ///< One of vtkDataSetAttributes::AttributeTypes, or -1.

  /// `info` is what SetInputArrayToProcess() filled in.
  ArrayChoice(std::string property, vtkInformation* info);
};

struct ArraySelection {
  struct Selector {
    std::string Name; ///< Empty for none.
    double Low, High;
  };

  bool Cells = false;
  std::vector<std::string> Values; ///< Empty if the input has no samples.
  std::vector<Selector> Selectors; ///< The mask, and then perhaps the gaps.
};

bool IsGrid(vtkDataSet* leaf);
[[noreturn]] void RefuseType(const std::string& className);

class ArrayCatalog {
public:
  /// Collective.
  ArrayCatalog(Communicator& ranks, const std::vector<vtkDataSet*>& leaves);

  /// `values` are one array, or the components of a vector. If the first names none, the active
  /// attribute of type `fallback` stands in, or else the guessed velocity for vectors, and the
  /// first array for scalars.
  ArraySelection Select(std::vector<ArrayChoice> values, int fallback) const;

  /// The name of a further array, which has to sit where the selected ones do; empty for none.
  std::string SelectBeside(const ArraySelection& selection, const ArrayChoice& choice) const;

private:
  struct Entry {
    bool Cells;
    std::string Name;
    int Components;
    int Attribute;
  };

  const Entry& Find(const ArrayChoice& choice, bool preferCells) const;
  const Entry& FindDefault(const ArrayChoice& choice, int attribute) const;
  void GuessVelocity(std::vector<ArrayChoice>& values) const;
  const Entry& FindBeside(const ArraySelection& selection, const ArrayChoice& choice) const;
  std::string Listing() const;

  std::vector<Entry> Entries;
  int Grids = 0;
  std::string OtherType; ///< The class of a leaf that is no grid.
};

} // namespace eddyline
