#include "Domain/Domain.h"

#include "Domain/Blanking.h"
#include "Domain/Conflicts.h"
#include "Domain/Join.h"
#include "Domain/Longitudes.h"
#include "Domain/Unstructured/MeshGraph.h"
#include "Grid/Threads.h"
#include "Platform/Hashes.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Each lattice has at least this many samples around it to itself. While halos are no deeper, the
/// lattice's place does not depend on them, and so stays the same when properties change.
constexpr int latticeMargin = 32;

/// A curved patch starts so far into its first block that its halo takes as few blocks as it can,
/// and at least this far, so that the usual halos leave it in the same place.
constexpr int seamMargin = 2;

/// The kind of grid for a box of that size. Its axes are in the order of memory, except that a flat
/// one comes last.
GridInput emptyGridFor(Index3 size, Index3 order) {
  GridInput grid;
  grid.axes = order;
  const int flat = size[2] == 1 ? 2 : size[1] == 1 ? 1 : 0;
  grid.planar = size[flat] == 1;
  for (int i = 0; i < 2 && grid.planar; ++i)
    if (grid.axes[i] == flat)
      std::swap(grid.axes[i], grid.axes[i + 1]);
  return grid;
}

/// Puts a lattice above the others in a grid of its kind. A curved family stays in one grid.
void place(std::vector<GridInput>& grids, const Lattice& lattice, Index3 order, Index3 reach) {
  GridInput kind =
      emptyGridFor(lattice.curved ? lattice.curved->familySize : lattice.size(), order);
  kind.curved = lattice.curved.has_value();
  const auto found = std::find_if(grids.begin(), grids.end(), [&](const GridInput& grid) {
    return grid.planar == kind.planar && grid.curved == kind.curved && grid.axes == kind.axes &&
           grid.lattices.back().toGrid.shift[2] < std::numeric_limits<int>::max() / 2;
  });
  GridInput& grid = found != grids.end() ? *found : grids.emplace_back(kind);
  const Index3 margin =
      Index3::generate([&](int axis) { return std::max(reach[axis] + 1, latticeMargin); });
  IndexTransform turn{{}, emptyGridFor(lattice.size(), order).axes};
  if (grid.curved && lattice.curved->hasSeams)
    turn.shift =
        grid.toGrid(Index3::generate([&](int axis) { return std::max(reach[axis], seamMargin); }));
  // The blocks of a line all lie along the same axis of the grid, however they are turned.
  if (grid.curved && (lattice.curved->familySize[grid.axes[0]] == 1) != lattice.flat(turn.axes[0]))
    std::swap(turn.axes[0], turn.axes[1]);
  const Extent3 keys =
      turn(lattice.extent.enclose(lattice.cycle)).grow(grid.toGrid(margin)).coarsen(grid.edge());
  const Index3 up =
      Index3::along(2, grid.lattices.empty() ? 0 : grid.lattices.back().keys.hi[2] - keys.lo[2]);
  grid.lattices.push_back({&lattice, IndexTransform{up * grid.edge()}.after(turn), keys.shift(up)});
}

/// Which patches touch or overlap, and which of those hold different data.
Contacts findContacts(Communicator& ranks, PatchStore& store, int threads) {
  Contacts contacts;
  // Twins in different branches must be told apart only if some branches hold different data.
  for (const bool siblingsOnly : {false, true}) {
    std::vector<int> twins = findTwins(ranks, store, siblingsOnly, threads);
    if (twins == contacts.twins)
      break;
    contacts = Contacts(store.geometry(), std::move(twins), threads);
    contacts.hasConflicts = markConflicts(ranks, store, contacts.pairs, threads);
    if (!contacts.hasConflicts)
      break;
  }
  return contacts;
}

/// A ghost cell that a patch hides is hidden only if the patch that owns the cell hides it too.
void unblankSharedGhosts(const Contacts& contacts, const std::vector<Leaf>& leaves,
                         PatchStore& store) {
  const std::vector<PatchGeometry>& patches = store.geometry();
  for (const Contact& c : contacts.pairs)
    for (const auto& [own, other, offset] : {std::tuple(c.a, c.b, c.offset), {c.b, c.a, -c.offset}})
      if (c.aligned && store.isLocal(own))
        if (const Patch& patch = store.local(own); !store.blanked(patch.leaf).empty())
          unblankGhostCells(leaves[patch.leaf],
                            patches[other].core.cells().shift(offset - patch.origin),
                            store.blanked(patch.leaf));
}

} // namespace

Domain::Domain(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
               DomainCaches& caches, int threads)
    : options_(options), caches_(caches), threads_(threads),
      curved_(ranks, leaves, options, caches.atlases, threads),
      store_(ranks, leaves, threads, curved_.positions(), options.coordinates.maybeSphere()) {
  for (const PatchGeometry& patch : store_.geometry())
    addInputs(patch.arrays, patch.ofCells);
  Contacts contacts = findLattices(ranks, leaves);
  samples_ = countDistinctSamples(lattices_, contacts, store_.geometry(), threads);
  samples_ -= curved_.join(ranks, leaves, store_, lattices_, threads);
  if (Coordinates& kind = options_.coordinates.kind; kind == Coordinates::automatic) {
    kind = hasLongitudes(store_.geometry())
               ? Coordinates::longitudeLatitude
               : guessCoordinates(lattices_, options.needs >= Needs::lengths);
  }
  if (coordinates().isSphere() && closeLongitudes(store_)) {
    contacts = findLattices(ranks, leaves);
    samples_ = countDistinctSamples(lattices_, contacts, store_.geometry(), threads);
  }
  hasLevels_ = lattices_.size() > 1 && options.hasLevels();
  // Where patches hold different data at one place, a level could be taken for that of the other.
  towers_ = findTowers(lattices_, store_.geometry(),
                       !joinsPatches() || contacts.hasConflicts ? Kinship::sameLeaf
                       : hasLevels_                             ? Kinship::all
                                                                : Kinship::touching);
  for (const Lattice& lattice : lattices_)
    coordinates().check(lattice);
  if (!contacts.warning.empty())
    warnings_.push_back(contacts.warning);
  wrapLattices(lattices_, options.periodic, options.periodicEndsCoincide, coordinates().isSphere());
  for (Tower& tower : towers_)
    wrapTower(tower, lattices_, options);
  if (options.graph)
    addMeshes(ranks, leaves);
}

void Domain::addMeshes(Communicator& ranks, const std::vector<Leaf>& leaves) {
  if (!coordinates().isCartesian())
    fail("A grid lies on a globe, and a mesh beside it cannot. Extract one of them.");
  meshes_.emplace(ranks, leaves, store_, options_.graph, threads_);
  for (const std::vector<ArrayRef>& arrays : meshes_->arrays())
    addInputs(arrays, false);
  if (!meshes_->arrays().empty())
    lattices_.push_back(meshes_->lattice());
  samples_ += meshes_->graph().samplesInAll;
}

Contacts Domain::findLattices(Communicator& ranks, const std::vector<Leaf>& leaves) {
  const std::vector<PatchGeometry>& patches = store_.geometry();
  Contacts contacts = joinsPatches() ? findContacts(ranks, store_, threads_) : Contacts();
  lattices_ = joinsPatches() ? joinPatches(patches, contacts) : separatePatches(patches);
  unblankSharedGhosts(contacts, leaves, store_);
  return contacts;
}

void Domain::addInputs(const std::vector<ArrayRef>& arrays, bool ofCells) {
  std::vector<int> components;
  for (const ArrayRef& array : arrays) {
    const bool isPosition = array.input == ArrayRef::positions; // Positions count for input 0.
    const std::size_t input = isPosition ? 0 : array.input;
    components.resize(std::max(components.size(), input + 1));
    inputs_.resize(std::max(inputs_.size(), input + 1));
    if (!fitsFloat(array.type) || options_.needs == Needs::coordinates)
      inputs_[input].computeType = ScalarType::float64;
    if (isPosition) {
      positionComponents_ = ofCells ? 4 : 3;
      continue;
    }
    components[input] += array.components;
    if (bytesOf(array.type) == 8)
      inputs_[input].resultType = ScalarType::float64;
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    if (const int known = std::exchange(inputs_[i].components, components[i]);
        known != 0 && known != components[i])
      fail("An array has ", known, " components in one patch and ", components[i],
           " in another. Extract the blocks in which it is the same.");
}

bool Domain::hasMeshes() const {
  return std::any_of(
      store_.geometry().begin(), store_.geometry().end(),
      [](const PatchGeometry& patch) { return patch.listing && patch.listing->traits.hasCells; });
}

const Tower* Domain::towerOf(const Lattice& lattice) const {
  for (const Tower& tower : towers_)
    for (const Tower::Level& level : tower.levels)
      if (&lattices_[level.lattice] == &lattice)
        return &tower;
  return nullptr;
}

double Domain::denseBlocks() const {
  double sum = meshes_ ? static_cast<double>(meshes_->graph().samplesInAll) / VolumeBlock::size : 0;
  for (const Lattice& lattice : lattices_) {
    const GridInput grid = emptyGridFor(lattice.size(), store_.order());
    const Index3 blocks = IndexTransform{{}, grid.axes}(lattice.extent).coarsen(grid.edge()).size();
    sum += 1.0 * blocks[0] * blocks[1] * blocks[2];
  }
  return sum;
}

std::uint64_t Domain::fingerprint() const {
  std::uint64_t bits = curved_.fingerprint() + (meshes_ ? meshes_->graph().print : 0);
  const auto add = [&](const auto& numbers) {
    for (const double number : numbers)
      bits = mixBits(bits + bitCast<std::uint64_t>(number + 0.0)) + 1;
  };
  add(store_.order().at);
  for (const Lattice& lattice : lattices_) {
    add(lattice.origin.at);
    for (int axis = 0; axis < 3; ++axis) {
      add(lattice.basis[axis].at);
      add(lattice.coordinates[axis]);
    }
    for (const Lattice::Member& member : lattice.members) {
      const PatchGeometry& patch = store_.geometry()[member.patch];
      for (const Index3& at : {member.extent.lo, member.extent.hi, patch.core.lo, patch.core.hi,
                               patch.thick, Index3::filled(patch.rank)})
        add(at.at);
      bits += patch.listing ? patch.listing->samples.print() : 0;
    }
  }
  return bits;
}

bool Domain::isFlat(int axis) const {
  return std::all_of(lattices_.begin(), lattices_.end(),
                     [&](const Lattice& lattice) { return lattice.flat(axis); });
}

int Domain::timesRevolved() const {
  const CoordinateSystem& system = coordinates();
  if (system.isCartesian() || system.isSphere())
    return 1;
  double below = 0, above = 0;
  for (const Lattice& lattice : lattices_) {
    const int axis = system.axisOf(lattice);
    for (const int end : {lattice.core.lo[axis], lattice.core.hi[axis] - 1}) {
      const double height = system.heightAt(lattice, lattice.coordinate(axis, end));
      below = std::max(below, -height), above = std::max(above, height);
    }
  }
  const double shorter = std::min(below, above), longer = std::max(below, above);
  if (shorter > 0.03 * longer && shorter < 0.99 * longer)
    fail("The plane reaches from ", -below, " to ", above,
         " across its axis, so a total would count "
         "some rings twice. Take one side with Extract Subset.");
  return shorter > 0.03 * longer ? 2 : 1;
}

bool Domain::isSheared() const {
  for (const Lattice& lattice : lattices_)
    for (int a = 0; a < 3; ++a)
      if (const int b = (a + 1) % 3; !lattice.flat(a) && !lattice.flat(b) &&
                                     std::abs(dot(normalised(lattice.basis[a]),
                                                  normalised(lattice.basis[b]))) > spacingTolerance)
        return true;
  return false;
}

std::vector<std::vector<HaloEntry>> Domain::planHalos(const GridInput& grid, Index3 reach,
                                                      bool withRepeats) const {
  std::vector<std::vector<HaloEntry>> halos(grid.lattices.size());
  parallelFor(threads_, static_cast<std::int64_t>(halos.size()), [&](std::int64_t i) {
    const GridInput::Placement& placed = grid.lattices[i];
    halos[i] = grid.curved
                   ? curved_.planHalo(grid, placed, store_, reach)
                   : planHalo(placed, store_, reach,
                              withRepeats ? placed.lattice->cycle : placed.lattice->distinct());
  });
  return halos;
}

std::vector<std::shared_ptr<Borders>> Domain::makeBorders(Reach reach) {
  std::vector<std::shared_ptr<Borders>> all(towers_.size());
  if (reach.acrossLevels == Index3{} || options_.isStaggered)
    return all;
  FieldType tuple{0};
  for (const Input& input : inputs_)
    tuple = {tuple.components + input.components, std::max(tuple.type, input.computeType)};
  std::uint64_t print = towers_.empty() ? 0 : fingerprint();
  bool allLocal = true;
  for (int patch = 0; patch < static_cast<int>(store_.geometry().size()); ++patch) {
    allLocal = allLocal && store_.isLocal(patch);
    print = hashOf(print, store_.isLocal(patch));
  }

  std::vector<std::shared_ptr<const BorderPlan>> plans;
  std::vector<PatchPart> parts;
  for (const Tower& tower : towers_) {
    // A sink also reads the results of halos, whose stencils then cross borders too.
    const Index3 depth =
        allLocal && tower.levels[0].cycle.period == Index3{} ? reach.acrossLevels : reach.all;
    std::uint64_t key = hashOf(print, hashOf(depth), tower.cells);
    for (const Tower::Level& level : tower.levels)
      key = hashOf(key, level.lattice, hashOf(level.cycle.start), hashOf(level.cycle.period));
    if (!plans.emplace_back(caches_.borders.find(key)))
      plans.back() = caches_.borders.put(key, {tower, lattices_, store_, depth, threads_});
    for (const BorderPlan::Source& source : plans.back()->sources)
      parts.push_back(source.part);
  }
  const std::vector<Patch> fetched = towers_.empty() ? std::vector<Patch>{} : store_.fetch(parts);
  auto next = fetched.begin();
  for (std::size_t i = 0; i < towers_.size(); next += plans[i++]->sources.size())
    if (!plans[i]->sources.empty())
      all[i] = std::make_shared<Borders>(towers_[i], lattices_, plans[i],
                                         std::vector(next, next + plans[i]->sources.size()), tuple,
                                         walls().atMasks);
  return all;
}

std::vector<GridInput> Domain::makeGrids(Reach depth) {
  const Index3 reach = depth.all;
  std::vector<std::pair<std::shared_ptr<Borders>, std::size_t>> levelOf(lattices_.size());
  for (const std::shared_ptr<Borders>& borders : makeBorders(depth))
    for (std::size_t level = 0; borders && level < borders->tower.levels.size(); ++level)
      if (!borders->plan->levels[level].bounds.empty())
        levelOf[borders->tower.levels[level].lattice] = {borders, level};

  std::vector<GridInput> grids;
  for (const Lattice& lattice : lattices_)
    if (!lattice.isMesh)
      place(grids, lattice, store_.order(), reach);

  std::vector<std::vector<HaloEntry>> halos;
  std::vector<PatchPart> parts;
  for (const GridInput& grid : grids)
    for (std::vector<HaloEntry>& entries : planHalos(grid, reach, true))
      for (const HaloEntry& entry : halos.emplace_back(std::move(entries)))
        parts.push_back(static_cast<const PatchPart&>(entry));
  std::vector<Patch> fetched = store_.fetch(parts);

  auto halo = halos.begin();
  auto nextFetched = fetched.begin();
  for (GridInput& grid : grids) {
    grid.mapping = {*this, grid};
    for (GridInput::Placement& placed : grid.lattices) {
      placed.firstPatch = grid.patches.size();
      // All ranks order patches alike, so they agree on who owns a sample that several hold.
      auto entry = halo->begin();
      const auto addHaloWhile = [&](auto condition) {
        for (; entry != halo->end() && condition(); ++entry) {
          nextFetched->translation = entry->translation;
          grid.patches.push_back(entry->move.after(entry->home)(std::move(*nextFetched++)));
        }
      };
      addHaloWhile([&] { return entry->precedes; });
      for (const Lattice::Member& member : placed.lattice->members) {
        if (store_.isLocal(member.patch))
          grid.patches.push_back(
              placed.toGrid.after({member.extent.lo})(store_.local(member.patch)));
        addHaloWhile([&] { return !entry->isImage() && entry->patch == member.patch; });
      }
      addHaloWhile([] { return true; });
      ++halo;
      if (const auto& [borders, level] = levelOf[placed.lattice - lattices_.data()]; borders) {
        grid.patches.push_back(placed.toGrid(borders->patchOf(level)));
        if (std::find(grid.borders.begin(), grid.borders.end(), borders) == grid.borders.end())
          grid.borders.push_back(borders);
      }
    }
    for (Patch& patch : grid.patches)
      for (ArrayRef& array : patch.values)
        array.version = array.input == ArrayRef::positions ? curved_.version() : array.version;
  }
  if (!lattices_.empty() && lattices_.back().isMesh) {
    GridInput& grid = grids.emplace_back(meshes_->makeGrid(lattices_.back(), reach[0]));
    grid.mapping = {*this, grid};
  }
  return grids;
}

} // namespace eddyline
