#include "ArrayCatalog.h"

#include "Domain/VelocityGuess.h"

#include <vtkDataArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkRectilinearGrid.h>

#include <algorithm>
#include <set>

namespace eddyline {
namespace {

const char* KindOf(bool cells) {
  return cells ? "cell" : "point";
}

int AssociationOf(bool cells) {
  return cells ? vtkDataObject::FIELD_ASSOCIATION_CELLS : vtkDataObject::FIELD_ASSOCIATION_POINTS;
}

bool Allows(const ArrayChoice& choice, bool cells) {
  return choice.Association == vtkDataObject::FIELD_ASSOCIATION_POINTS_THEN_CELLS ||
         choice.Association == AssociationOf(cells);
}

} // namespace

ArrayChoice::ArrayChoice(std::string property, vtkInformation* info)
    : Property(std::move(property)),
      Association(vtkDataObject::FIELD_ASSOCIATION_POINTS_THEN_CELLS), Attribute(-1) {
  // "None" is the entry for no array in ParaView's lists.
  if (const char* name = info->Get(vtkDataObject::FIELD_NAME());
      name && name != std::string("None"))
    this->Name = name;
  if (info->Has(vtkDataObject::FIELD_ATTRIBUTE_TYPE()))
    this->Attribute = info->Get(vtkDataObject::FIELD_ATTRIBUTE_TYPE());
  if (!this->Name.empty() || this->Attribute >= 0)
    this->Association = info->Get(vtkDataObject::FIELD_ASSOCIATION());
}

bool IsGrid(vtkDataSet* leaf) {
  return vtkImageData::SafeDownCast(leaf) || vtkRectilinearGrid::SafeDownCast(leaf);
}

void RefuseType(const std::string& className) {
  fail("The input is a ", className,
       ", but Eddyline works on images and rectilinear grids. Apply Resample To Image first.");
}

ArrayCatalog::ArrayCatalog(Communicator& ranks, const std::vector<vtkDataSet*>& leaves) {
  std::set<std::pair<bool, std::string>> known;
  const auto add = [&](const Entry& entry) {
    if (known.emplace(entry.Cells, entry.Name).second)
      this->Entries.push_back(entry);
  };
  int grids = 0;
  std::string otherType;
  for (vtkDataSet* leaf : leaves) {
    if (!IsGrid(leaf)) {
      otherType = leaf->GetClassName();
      continue;
    }
    ++grids;
    for (const bool cells : {false, true}) {
      vtkDataSetAttributes* data =
          leaf->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
      for (int i = 0; i < data->GetNumberOfArrays(); ++i)
        if (vtkDataArray* array = data->GetArray(i); array && array->GetName())
          add({cells, array->GetName(), array->GetNumberOfComponents(),
               data->IsArrayAnAttribute(i)});
    }
  }

  const auto transcribe = [](auto& archive, Entry& entry) {
    archive(entry.Cells);
    archive(entry.Name);
    archive(entry.Components);
    archive(entry.Attribute);
  };
  ByteWriter write;
  write(grids);
  write(otherType);
  for (Entry& entry : this->Entries)
    transcribe(write, entry);
  this->Entries.clear();
  known.clear();
  for (const Bytes& bytes : ranks.allGather(write.bytes)) {
    ByteReader read(bytes);
    read(grids);
    read(otherType);
    this->Grids += grids;
    this->OtherType = std::max(this->OtherType, otherType);
    for (Entry entry{}; !read.done(); add(entry))
      transcribe(read, entry);
  }
}

std::string ArrayCatalog::Listing() const {
  std::string listing;
  for (const bool cells : {false, true}) {
    std::vector<std::string> names;
    for (const Entry& entry : this->Entries)
      if (entry.Cells == cells)
        names.push_back(entry.Name);
    if (!names.empty())
      listing += text(listing.empty() ? "Choose from the " : " and the ", KindOf(cells), " arrays ",
                      quotedList(names));
  }
  return listing.empty() ? "The input has no named numeric point or cell arrays." : listing + ".";
}

const ArrayCatalog::Entry& ArrayCatalog::Find(const ArrayChoice& choice, bool preferCells) const {
  for (const bool cells : {preferCells, !preferCells})
    for (const Entry& entry : this->Entries)
      if (entry.Cells == cells && entry.Name == choice.Name && Allows(choice, cells))
        return entry;
  const char* kind = Allows(choice, false) == Allows(choice, true) ? "point or cell"
                                                                   : KindOf(Allows(choice, true));
  fail(choice.Property, ": there is no ", kind, " array named '", choice.Name, "'. ",
       this->Listing());
}

const ArrayCatalog::Entry& ArrayCatalog::FindDefault(const ArrayChoice& choice,
                                                     int attribute) const {
  for (const Entry& entry : this->Entries)
    if (entry.Attribute == attribute && Allows(choice, entry.Cells))
      return entry;
  for (const Entry& entry : this->Entries)
    if (choice.Attribute < 0 && attribute != vtkDataSetAttributes::VECTORS &&
        entry.Name != vtkDataSetAttributes::GhostArrayName())
      return entry;
  fail(choice.Property, ": no array is chosen",
       attribute == vtkDataSetAttributes::VECTORS ? ", and none looks like a velocity. " : ". ",
       this->Listing());
}

void ArrayCatalog::GuessVelocity(std::vector<ArrayChoice>& values) const {
  std::vector<ArrayDescription> arrays;
  for (const Entry& entry : this->Entries)
    arrays.push_back({entry.Name, entry.Components, entry.Cells,
                      entry.Attribute == vtkDataSetAttributes::VECTORS});
  VelocityArrays guess = guessVelocity(arrays, Trust::ActiveVectors);
  // A user who names the other components gets no more than those.
  if (!guess.names.empty() && !values.at(1).Name.empty())
    guess.names.resize(1);
  for (std::size_t i = 0; i < guess.names.size(); ++i)
    if (values.at(i).Name.empty()) {
      values[i].Name = guess.names[i];
      values[i].Association = AssociationOf(guess.cells);
    }
}

const ArrayCatalog::Entry& ArrayCatalog::FindBeside(const ArraySelection& selection,
                                                    const ArrayChoice& choice) const {
  const Entry& entry = this->Find(choice, selection.Cells);
  if (entry.Cells != selection.Cells)
    fail(choice.Property, " '", entry.Name, "' is a ", KindOf(entry.Cells), " array, but '",
         selection.Values[0], "' is a ", KindOf(selection.Cells), " array. Choose a ",
         KindOf(selection.Cells), " array, or convert one with Cell Data to Point Data.");
  return entry;
}

std::string ArrayCatalog::SelectBeside(const ArraySelection& selection,
                                       const ArrayChoice& choice) const {
  return choice.Name.empty() || selection.Values.empty() ? ""
                                                         : this->FindBeside(selection, choice).Name;
}

ArraySelection ArrayCatalog::Select(std::vector<ArrayChoice> values, int fallback) const {
  if (this->Grids == 0 && !this->OtherType.empty())
    RefuseType(this->OtherType);
  if (this->Grids == 0)
    return {};

  if (fallback == vtkDataSetAttributes::VECTORS && values[0].Name.empty() &&
      values[0].Attribute < 0)
    this->GuessVelocity(values);
  const Entry& first =
      values[0].Name.empty()
          ? this->FindDefault(values[0], values[0].Attribute >= 0 ? values[0].Attribute : fallback)
          : this->Find(values[0], false);
  ArraySelection selection{first.Cells, {first.Name}, {}};
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i].Name.empty())
      continue;
    if (selection.Values.size() < i)
      fail(values[i].Property, " is chosen, but ", values[i - 1].Property, " is not. Choose both.");
    for (const Entry* entry : {&first, &this->FindBeside(selection, values[i])})
      if (entry->Components != 1)
        fail("With ", values[i].Property, " each array is one component, but '", entry->Name,
             "' has ", entry->Components, ". Choose scalars, or set ", values[i].Property,
             " to None.");
    selection.Values.push_back(values[i].Name);
  }
  return selection;
}

} // namespace eddyline
