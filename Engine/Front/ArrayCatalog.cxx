#include "Front/ArrayCatalog.h"

#include "Domain/VelocityGuess.h"

namespace eddyline {
namespace {

const char* kindOf(bool cells) {
  return cells ? "cell" : "point";
}

int associationOf(bool cells) {
  return cells ? cellArrays : pointArrays;
}

bool allows(const ArrayChoice& choice, bool cells) {
  return choice.association == eitherArrays || choice.association == associationOf(cells);
}

/// A name in lower case, without separators or a unit in brackets behind it.
std::string bareName(const std::string& name) {
  std::string bare = inLowerCase(name.substr(0, name.find_first_of("[(")));
  bare.erase(std::remove_if(bare.begin(), bare.end(),
                            [](unsigned char letter) { return std::isalnum(letter) == 0; }),
             bare.end());
  return bare;
}

bool isAmong(std::initializer_list<std::string_view> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool isDensity(const std::string& name) {
  return isAmong({"density", "dens", "rho", "gasdensity", "massdensity"}, bareName(name));
}

bool hasOneMore(const Dataset::Block& block, const Dataset::Array& array) {
  if (block.mesh)
    return false;
  const Extent3 samples = array.cells ? block.points().cells() : block.points();
  const Index3 size = samples.size();
  return array.components == 1 && std::any_of(size.at, size.at + 3, [&](int layers) {
           return array.tuples == samples.count() + samples.count() / layers;
         });
}

} // namespace

bool isMomentum(const std::string& name) {
  std::string stem = bareName(name);
  stem.erase(stem.find_last_not_of("xyz0123") + 1);
  stem.erase(0, stem.find_first_not_of("xyz"));
  return isAmong(
      {"momentum", "momentumdensity", "mom", "rhou", "rhov", "rhow", "rhovel", "rhovelocity"},
      stem);
}

ArrayCatalog::ArrayCatalog(Communicator& ranks, const Dataset& data) {
  std::set<std::pair<bool, std::string>> known;
  const auto add = [&](const Entry& entry) {
    if (known.emplace(entry.cells, entry.name).second)
      entries_.push_back(entry);
  };
  int grids = 0;
  std::string otherType;
  for (const Dataset::Block& block : data.blocks)
    if (!block.otherType.empty()) {
      otherType = block.otherType;
    } else if (block.counts()) {
      ++grids;
      hasMeshes_ = hasMeshes_ || (block.mesh && block.mesh->lists[cellOffsets]);
      for (const Dataset::Array& array : block.arrays)
        add({array.cells, std::string(array.name), array.components, array.attributes,
             hasOneMore(block, array)});
    }

  const auto transcribe = [](auto& archive, Entry& entry) {
    archive(entry.cells);
    archive(entry.name);
    archive(entry.components);
    archive(entry.attributes);
    archive(entry.hasOneMore);
  };
  ByteWriter write;
  write(grids);
  write(otherType);
  write(hasMeshes_);
  for (Entry& entry : entries_)
    transcribe(write, entry);
  entries_.clear();
  known.clear();
  for (const Bytes& bytes : ranks.allGather(write.bytes)) {
    ByteReader read(bytes);
    read(grids);
    read(otherType);
    bool hasMeshes = false;
    read(hasMeshes);
    prefersCells_ = hasMeshes_ = hasMeshes_ || hasMeshes;
    grids_ += grids;
    otherType_ = std::max(otherType_, otherType);
    for (Entry entry{}; !read.done(); add(entry))
      transcribe(read, entry);
  }
}

std::string ArrayCatalog::listing() const {
  std::string listing;
  for (const bool cells : {false, true}) {
    std::vector<std::string> names;
    for (const Entry& entry : entries_)
      if (entry.cells == cells)
        names.push_back(entry.name);
    if (!names.empty())
      listing += text(listing.empty() ? "Choose from the " : " and the ", kindOf(cells), " arrays ",
                      quotedList(names));
  }
  return listing.empty() ? "The input has no named numeric point or cell arrays." : listing + ".";
}

const ArrayCatalog::Entry& ArrayCatalog::find(const ArrayChoice& choice, bool preferCells) const {
  for (const bool cells : {preferCells, !preferCells})
    for (const Entry& entry : entries_)
      if (entry.cells == cells && entry.name == choice.name && allows(choice, cells))
        return entry;
  const char* kind = allows(choice, false) == allows(choice, true) ? "point or cell"
                                                                   : kindOf(allows(choice, true));
  fail(choice.property, ": there is no ", kind, " array named '", choice.name, "'. ", listing());
}

const ArrayCatalog::Entry& ArrayCatalog::preferred(const Entry& entry) const {
  const Entry& other = find({"", entry.name}, prefersCells_);
  return hasMeshes_ && other.components == entry.components ? other : entry;
}

const ArrayCatalog::Entry& ArrayCatalog::findDefault(const ArrayChoice& choice,
                                                     int attribute) const {
  for (const Entry& entry : entries_)
    if ((entry.attributes & bitOf(attribute)) != 0 && allows(choice, entry.cells))
      return allows(choice, !entry.cells) ? preferred(entry) : entry;
  for (const Entry& entry : entries_)
    if (choice.attribute < 0 && attribute != activeVectors && entry.name != ghostArrayName &&
        entry.name != probedArrayName)
      return preferred(entry);
  fail(choice.property, ": no array is chosen",
       attribute == activeVectors ? ", and none looks like a velocity. " : ". ", listing());
}

std::string ArrayCatalog::densityFor(const ArraySelection& velocity) const {
  if (velocity.values.empty() || !isMomentum(velocity.values[0]))
    return "";
  std::vector<std::string> found;
  for (const Entry& entry : entries_)
    if (entry.cells == velocity.cells && entry.components == 1 && isDensity(entry.name))
      found.push_back(entry.name);
  if (found.size() != 1)
    fail("Velocity is '", velocity.values[0], "', which is a momentum, and the input has ",
         found.empty() ? text("no ", kindOf(velocity.cells), " array such as 'Density' or 'rho'")
                       : "the densities " + quotedList(found),
         " to divide it by. Load one density, or compute the velocity with Eddyline Calculator.");
  return found[0];
}

unsigned ArrayCatalog::bothFacesOf(const ArraySelection& velocity) const {
  unsigned bits = 0;
  for (std::size_t c = 0; c < std::min<std::size_t>(velocity.values.size(), 3); ++c)
    bits |= find({"Velocity", velocity.values[c]}, velocity.cells).hasOneMore ? 1U << c : 0;
  return bits;
}

std::vector<int> ArrayCatalog::groupsOf(const ArraySelection& selection, bool isOneVector) const {
  const std::vector<std::string>& names = selection.values;
  const std::vector<std::pair<std::string, int>> arrays = describe(selection);
  std::vector<int> groups;
  for (const auto& [name, components] : arrays)
    groups.push_back(isOneVector && names.size() > 1 ? 0
                     : components > 1                ? static_cast<int>(groups.size())
                                                     : missing::scalar);
  std::vector<ArrayDescription> scalars;
  for (std::size_t i = 0; i < names.size(); ++i)
    if (groups[i] == missing::scalar)
      scalars.push_back({names[i], 1, false, false});
  const auto numberOf = [&](const std::string& name) {
    return static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  for (const ArrayDescription& first : scalars)
    for (const std::string& name : siblingsOf(first, scalars))
      groups[numberOf(name)] = numberOf(first.name);
  return groups;
}

void ArrayCatalog::findVelocity(std::vector<ArrayChoice>& values) const {
  std::vector<ArrayDescription> arrays;
  for (const Entry& entry : entries_)
    arrays.push_back({entry.name, entry.components, entry.cells,
                      (entry.attributes & bitOf(activeVectors)) != 0});
  VelocityArrays guess = guessVelocity(arrays, Trust::ActiveVectors);
  if (!guess.names.empty() &&
      std::all_of(guess.names.begin(), guess.names.end(), [&](const std::string& name) {
        return preferred(find({"", name}, guess.cells)).cells != guess.cells;
      }))
    guess.cells = !guess.cells;
  // A user who names the other components gets no more than those.
  if (!guess.names.empty() && !values.at(1).name.empty())
    guess.names.resize(1);
  for (std::size_t i = 0; i < guess.names.size(); ++i)
    if (values.at(i).name.empty()) {
      values[i].name = guess.names[i];
      values[i].association = associationOf(guess.cells);
    }
}

const ArrayCatalog::Entry& ArrayCatalog::findBeside(const ArraySelection& selection,
                                                    const ArrayChoice& choice) const {
  const Entry& entry = find(choice, selection.cells);
  if (entry.cells != selection.cells)
    fail(choice.property, " '", entry.name, "' is a ", kindOf(entry.cells), " array, but '",
         selection.values.at(0), "' is a ", kindOf(selection.cells), " array. Choose a ",
         kindOf(selection.cells), " array, or convert one with Cell Data to Point Data.");
  return entry;
}

std::string ArrayCatalog::selectBeside(const ArraySelection& selection,
                                       const ArrayChoice& choice) const {
  if (!choice.others.empty())
    fail(choice.property, " needs the name of one array.");
  return choice.name.empty() || grids_ == 0 ? "" : findBeside(selection, choice).name;
}

ArraySelection ArrayCatalog::selectAll(const std::string& property,
                                       const std::vector<std::string>& names,
                                       const ArrayChoice& mask) const {
  if (grids_ == 0)
    return select({}, noAttribute);
  if (names.empty())
    return {!mask.name.empty() && find(mask, false).cells, {}};
  // A name may be that of a point and of a cell array. The others then decide.
  ArraySelection selection{mask.name.empty() ? prefersCells_
                           : hasMeshes_      ? find(mask, prefersCells_).cells
                                             : mask.association == cellArrays,
                           names};
  for (const std::string& name : names)
    if (const Entry& entry = find({property, name}, false);
        &entry == &find({property, name}, true)) {
      selection = {entry.cells, {name}};
      break;
    }
  for (const std::string& name : names)
    findBeside(selection, {property, name});
  return {selection.cells, names};
}

ArraySelection ArrayCatalog::selectVelocityOrAny(const ArrayChoice& choice) const {
  std::vector<ArrayChoice> values{choice, {choice.property}, {choice.property}};
  if (choice.name.empty() && choice.attribute < 0)
    findVelocity(values);
  return select(values, activeScalars);
}

std::vector<std::string> ArrayCatalog::names() const {
  std::vector<std::string> all;
  for (const Entry& entry : entries_)
    all.push_back(entry.name);
  return all;
}

std::vector<std::pair<std::string, int>>
ArrayCatalog::describe(const ArraySelection& selection) const {
  std::vector<std::pair<std::string, int>> arrays;
  for (const std::string& name : selection.values)
    arrays.emplace_back(
        name,
        find({"The array", name, associationOf(selection.cells)}, selection.cells).components);
  return arrays;
}

ArraySelection ArrayCatalog::select(std::vector<ArrayChoice> values, Attribute fallback) const {
  if (grids_ == 0 && !otherType_.empty())
    refuseType(otherType_);
  if (grids_ == 0)
    return {};

  for (std::size_t i = 1; i < values.size(); ++i)
    if (!values[i].others.empty() || (!values[i].name.empty() && !values[0].others.empty()))
      fail("Give several names only as ", values[0].property, ", and then no ", values[i].property,
           ".");
  if (std::vector<std::string> names = values[0].others; !names.empty()) {
    names.insert(names.begin(), values[0].name);
    return selectAll(values[0].property, names, {});
  }
  if (fallback == activeVectors && values[0].name.empty() && values[0].attribute < 0)
    findVelocity(values);
  const Entry& first =
      values[0].name.empty()
          ? findDefault(values[0], values[0].attribute >= 0 ? values[0].attribute : fallback)
          : find(values[0], prefersCells_);
  ArraySelection selection{first.cells, {first.name}};
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i].name.empty())
      continue;
    if (selection.values.size() < i)
      fail(values[i].property, " is chosen, but ", values[i - 1].property,
           " is not. Choose both; or on a plane, its second component as ", values[i - 1].property,
           " alone.");
    for (const Entry* entry : {&first, &findBeside(selection, values[i])})
      if (entry->components != 1)
        fail("With ", values[i].property, " each array is one component, but '", entry->name,
             "' has ", entry->components, ". Choose scalars, or set ", values[i].property,
             " to None.");
    selection.values.push_back(values[i].name);
  }
  return selection;
}

} // namespace eddyline
