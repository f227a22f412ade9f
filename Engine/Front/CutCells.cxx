#include "Front/CutCells.h"

#include "Comm/Communicator.h"
#include "Domain/Listed/ListedMesh.h"
#include "Platform/Hashes.h"
#include "Platform/LeastSquares.h"

#include <set>

namespace eddyline {
namespace {

/// What a group of neighbours with one value says.
enum class Evidence { none, levelThere, copies };

class GroupFinder {
public:
  GroupFinder(const MeshGraph& graph, const std::vector<Leaf>& leaves)
      : graph_(graph), view_(graph.view()), leaves_(graph.parts.size()) {
    for (const Leaf& leaf : leaves)
      if (leaf.mesh && leaf.mesh->part >= 0)
        leaves_[leaf.mesh->part] = &leaf;
  }

  /// Grows the group of a cell, and asks whether the slope across it is one that its members lack.
  Evidence operator()(int first) const {
    constexpr std::size_t mostPieces = 200;
    const std::vector<double> value = valuesAt(first);
    std::vector<int> members{first}, around;
    for (std::size_t i = 0; i < members.size() && members.size() <= mostPieces; ++i)
      for (const int other : view_.neighbours[members[i]])
        if (const std::vector<double> theirs = valuesAt(other); !theirs.empty()) {
          std::vector<int>& list = theirs == value ? members : around;
          if (std::find(list.begin(), list.end(), other) == list.end())
            list.push_back(other);
        }
    const auto isWhole = [](double number) { return number == std::floor(number); };
    if (members.size() < 2 || members.size() > mostPieces ||
        std::all_of(value.begin(), value.end(), isWhole))
      return Evidence::none;

    Vector<double> middle{};
    for (const int member : members)
      middle = middle + view_.position(member) * (1 / static_cast<double>(members.size()));
    const std::vector<Vector<double>> slopes = slopesOver(around, middle, value);
    bool isLevel = true;
    for (const int member : members) {
      const Vector<double> way = normalised(view_.position(member) - middle);
      double along = 0, steepest = 0;
      for (const Vector<double>& slope : slopes) {
        along = std::hypot(along, dot(slope, way));
        steepest = std::hypot(steepest, norm(slope));
      }
      isLevel = isLevel && !(along > 0.3 * steepest);
    }
    return slopes.empty() ? Evidence::none : isLevel ? Evidence::levelThere : Evidence::copies;
  }

  std::uint64_t hashAt(int sample) const {
    std::uint64_t bits = 0;
    for (const double value : valuesAt(sample))
      bits = hashOf(bits, bitCast<std::uint64_t>(value));
    return bits;
  }

private:
  /// Empty unless the sample is one of this rank's cells, with finite values.
  std::vector<double> valuesAt(int sample) const {
    std::vector<double> values;
    const TupleRef at = graph_.tupleOf(sample);
    if (at.part < 0 || graph_.parts[at.part].isBoundary)
      return values;
    for (const ArrayRef& array : leaves_[at.part]->arrays.values)
      for (int c = 0; c < array.components && array.input == 0; ++c)
        values.push_back(valueIn<double>(array, at.tuple, c));
    return std::all_of(values.begin(), values.end(), isFinite<double>) ? values
                                                                       : std::vector<double>{};
  }

  /// Each component's gradient, or none if the differences may come from a text file's rounding.
  std::vector<Vector<double>> slopesOver(const std::vector<int>& samples,
                                         const Vector<double>& middle,
                                         const std::vector<double>& value) const {
    LeastSquares<3> fit;
    std::vector<Vector<double>> slopes(value.size());
    double size = 0, jump = 0;
    for (const int sample : samples) {
      const Vector<double> way = view_.position(sample) - middle;
      const std::vector<double> theirs = valuesAt(sample);
      fit.add(way, 1);
      for (std::size_t c = 0; c < value.size(); ++c) {
        slopes[c] = slopes[c] + way * (theirs[c] - value[c]);
        size = largerMagnitude(size, value[c]);
        jump = largerMagnitude(jump, theirs[c] - value[c]);
      }
    }
    const double spread = fit.meanSquare();
    for (const Vector<double>& axis : Leaf{}.axes.at) // A sheet has no slope across it.
      fit.add(axis, 1e-6 * spread);
    if (!(jump > 1e-4 * size) || samples.size() < 3 || !(fit.factor(spread) > 0))
      return {};
    for (Vector<double>& slope : slopes)
      slope = fit.solve(slope);
    return slopes;
  }

  const MeshGraph& graph_;
  GraphView view_;
  std::vector<const Leaf*> leaves_; ///< For each part.
};

} // namespace

bool holdsCopies(Communicator& ranks, const MeshGraph& graph, const std::vector<Leaf>& leaves) {
  const GroupFinder evidenceOf(graph, leaves);
  // Each value counts once, since the plateaus of a step function all have the same few.
  std::vector<std::uint64_t> copied, level;
  for (const int cell : graph.pieces)
    if (const Evidence evidence = evidenceOf(cell); evidence != Evidence::none)
      (evidence == Evidence::copies ? copied : level).push_back(evidenceOf.hashAt(cell));
  const auto countOnce = [&](const std::vector<std::uint64_t>& mine) {
    const std::vector<std::uint64_t> all = ranks.concatenate(mine);
    return std::set(all.begin(), all.end()).size();
  };
  const std::size_t ofLevel = countOnce(level);
  return countOnce(copied) > std::max<std::size_t>(ofLevel, 3);
}

std::string aboutCutCells(const std::string& array) {
  return text("The cells were cut up, by Slice, Clip or a reader, and their pieces hold copies of "
              "one value of '",
              array,
              "', which give no gradient. Differentiate before cutting. In "
              "the OpenFOAM reader, untick Decompose polyhedra.");
}

} // namespace eddyline
