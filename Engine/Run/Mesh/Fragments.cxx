#include "Run/Mesh/Fragments.h"

#include "Grid/HostAlgorithms.h"

#include <tuple>

namespace eddyline {

std::size_t Fragments::bytesFor(Contourer::Part end) const {
  std::size_t each = sizeof(std::uint16_t) + sizeof(std::int64_t);
  for (const FieldSpec& array : arrays_)
    each += array.sampleBytes();
  return end.firstPoint * each + end.firstCell * 3 * sizeof(std::int64_t);
}

void Fragments::add(const Contourer& contourer, Contourer::Part end, int surface, bool planar) {
  const HostContext host;
  Fragment& fragment = fragments_.emplace_back(
      Fragment{planar,
               {},
               host.allocate<std::int64_t>(end.firstCell * (planar ? 2 : 3)),
               host.allocate<std::uint16_t>(end.firstPoint),
               host.allocate<std::int64_t>(end.firstPoint)});
  SurfaceTarget target{{}, fragment.corners.data(), fragment.edgeCodes.data()};
  for (const FieldSpec& array : arrays_)
    target.pointArrays.push_back(
        fragment.pointArrays
            .emplace_back(host.allocate<std::byte>(end.firstPoint * array.sampleBytes()))
            .data());
  contourer.write(target, [] {});

  std::vector<Contourer::Part> parts = contourer.parts();
  parts.push_back(end);
  for (std::size_t i = 0; i + 1 < parts.size(); ++i)
    shares_.push_back(
        {surface, static_cast<int>(fragments_.size()) - 1, parts[i], parts[i + 1], 0});
}

template <class F>
int Fragments::rankPoints(std::size_t block, F visit) const {
  constexpr int words = 3 * VolumeBlock::maskWords;
  const auto forEachPoint = [&](auto each) {
    for (std::size_t i = firstShare_[block]; i < firstShare_[block + 1]; ++i)
      for (std::int64_t point = shares_[i].from.firstPoint; point < shares_[i].to.firstPoint;
           ++point)
        each(fragments_[shares_[i].fragment], point,
             fragments_[shares_[i].fragment].edgeCodes.data()[point]);
  };
  std::uint32_t used[words] = {};
  forEachPoint(
      [&](const Fragment&, std::int64_t, int code) { used[code / 32] |= 1U << code % 32; });
  int before[words + 1] = {};
  for (int word = 0; word < words; ++word)
    before[word + 1] = before[word] + countBits(used[word]);
  forEachPoint([&](const Fragment& fragment, std::int64_t point, int code) {
    visit(fragment, point,
          before[code / 32] + countBits(used[code / 32] & ((1U << code % 32) - 1)));
  });
  return before[words];
}

SurfaceCounts Fragments::join() {
  const auto before = [](const Share& a, const Share& b) {
    return std::tie(a.surface, a.from.key) < std::tie(b.surface, b.from.key);
  };
  std::sort(shares_.begin(), shares_.end(), before);
  SurfaceCounts counts;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    Share& share = shares_[i];
    if (i == 0 || before(shares_[i - 1], share))
      firstShare_.push_back(i);
    std::int64_t& cells = fragments_[share.fragment].planar ? counts.lines : counts.triangles;
    share.firstCell = std::exchange(cells, cells + share.to.firstCell - share.from.firstCell);
  }
  const auto blocks = static_cast<std::int64_t>(firstShare_.size());
  firstShare_.push_back(shares_.size());
  firstPoint_.resize(blocks + 1);
  parallelFor(threads_, blocks, [&](std::int64_t block) {
    firstPoint_[block] = rankPoints(block, [](const Fragment&, std::int64_t, int) {});
  });
  exclusiveSum(HostContext(), firstPoint_.data(), blocks + 1);
  counts.points = firstPoint_.back();
  return counts;
}

void Fragments::write(const Mesh& mesh) {
  parallelFor(threads_, static_cast<std::int64_t>(firstPoint_.size()) - 1, [&](std::int64_t block) {
    rankPoints(block, [&](const Fragment& fragment, std::int64_t point, int rank) {
      const std::int64_t number = firstPoint_[block] + rank;
      fragment.numbers.data()[point] = number;
      for (std::size_t i = 0; i < arrays_.size(); ++i) {
        const std::size_t bytes = arrays_[i].sampleBytes();
        memcpy(mesh.pointArrays[i] + number * bytes, fragment.pointArrays[i].data() + point * bytes,
               bytes);
      }
    });
  });
  parallelFor(threads_, static_cast<std::int64_t>(shares_.size()), [&](std::int64_t i) {
    const Share& share = shares_[i];
    const Fragment& fragment = fragments_[share.fragment];
    const int size = fragment.planar ? 2 : 3;
    std::transform(fragment.corners.data() + share.from.firstCell * size,
                   fragment.corners.data() + share.to.firstCell * size,
                   (fragment.planar ? mesh.lines : mesh.triangles) + share.firstCell * size,
                   [&](std::int64_t point) { return fragment.numbers.data()[point]; });
  });
}

} // namespace eddyline
