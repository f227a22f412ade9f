#include "Index/BlockShape.h"
#include "Index/FlatIndex.h"
#include "Operators/Derivatives/DerivativeRule.h"
#include "Plan/BlockSet.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace eddyline {
namespace {

Index3 anyIndex(int low, int high) {
  return Index3::generate([&](int) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); });
}

Extent3 anyExtent() {
  return Extent3::ofSize(anyIndex(0, 7)).shift(anyIndex(-6, 6));
}

std::set<Index3> pointsOf(const Extent3& extent) {
  std::set<Index3> points;
  extent.forEach([&](Index3 point) { points.insert(point); });
  return points;
}

RC_GTEST_PROP(CartesianExtent, IntersectsAndSplitsAsASetOfPoints, ()) {
  const Extent3 a = anyExtent();
  const Extent3 b = anyExtent();
  std::set<Index3> shared;
  a.forEach([&](Index3 point) {
    if (b.contains(point))
      shared.insert(point);
  });
  RC_ASSERT(pointsOf(a.intersect(b)) == shared);
  RC_ASSERT(a.enclose(b).contains(a) && a.enclose(b).contains(b));

  const Extent3::Halves halves = a.split(*rc::gen::inRange(0, 3), *rc::gen::inRange(-9, 9));
  std::set<Index3> both = pointsOf(halves.lower);
  both.merge(pointsOf(halves.upper));
  RC_ASSERT(both == pointsOf(a));
  RC_ASSERT(halves.lower.count() + halves.upper.count() == a.count());
}

TEST(CartesianExtent, GrowsAndTurnsPointsIntoCells) {
  const Extent3 plane{{{-2, 0, 5}}, {{3, 4, 6}}};
  EXPECT_EQ(plane.grow(1).count(), 7 * 6 * 3);
  EXPECT_TRUE(plane.grow(-1).empty());
  EXPECT_EQ(plane.cells().size(), (Index3{{4, 3, 1}}));
  EXPECT_EQ(plane.points().size(), (Index3{{6, 5, 2}}));
}

RC_GTEST_PROP(FlatIndex, CountsInMemoryOrderInVolumesAndPlanes, ()) {
  const Extent3 extent = anyExtent();
  const auto index = FlatIndex<3>::over(extent);
  const Index3 by = anyIndex(-50, 50);
  std::int64_t next = 0;
  extent.forEach([&](Index3 at) {
    RC_ASSERT(extent.point(next) == at);
    RC_ASSERT(index.shift(by)(at + by) == next);
    RC_ASSERT(index.permute({{1, 2, 0}})({{at[1], at[2], at[0]}}) == next);
    RC_ASSERT(index(at) == next);
    ++next;
  });
  RC_ASSERT(next == extent.count());
}

TEST(FlatIndex, GoesPast32Bits) {
  const Extent3 extent = Extent3::ofSize(Index3::filled(4000)).shift(Index3::filled(-2000));
  EXPECT_EQ(FlatIndex<3>::over(extent)(Index3::filled(1999)), 64'000'000'000 - 1);
}

RC_GTEST_PROP(BlockShape, TakesAnySampleApartAndBack, ()) {
  using Shape = BlockShape<16, 4, 1>;
  const Index3 sample = anyIndex(-1000, 1000);
  const int offset = Shape::offsetOf(sample);
  RC_ASSERT(offset >= 0 && offset < Shape::size);
  RC_ASSERT(Shape::sampleAt(Shape::keyOf(sample), offset) == sample);
  RC_ASSERT(Extent3::at(sample).coarsen(Shape::edges()) == Extent3::at(Shape::keyOf(sample)));
}

RC_GTEST_PROP(BlockSet, DilatesAndCountsAsASetOfKeys, ()) {
  const Index3 layers = anyIndex(0, 3);
  const Extent3 limit = anyExtent().grow(3);
  std::vector<BlockSpan> spans;
  std::set<Index3> expected;
  for (int count = 0; count < 8; ++count) {
    spans.push_back({anyIndex(-5, 5), *rc::gen::inRange(1, 5)});
    expected.merge(pointsOf(spans.back().keys().grow(layers).intersect(limit)));
  }
  std::set<Index3> found;
  const BlockSet dilated = BlockSet(spans).dilate(layers, limit.grow(9));
  dilated.forEachIn(limit, [&](BlockSpan span) { found.merge(pointsOf(span.keys())); });
  RC_ASSERT(found == expected);
  RC_ASSERT(dilated.count(limit) == static_cast<std::int64_t>(expected.size()));
}

TEST(DerivativeRule, GivesTheTextbookWeights) {
  const double x[] = {0, 1, 2, 3, 4};
  EXPECT_DOUBLE_EQ(lagrangeWeight(x + 2, {2, 2}, 1, 1), 2.0 / 3);
  EXPECT_DOUBLE_EQ(lagrangeWeight(x + 2, {2, 2}, -2, 1), 1.0 / 12);
  EXPECT_DOUBLE_EQ(lagrangeWeight(x + 2, {2, 2}, 1, 2), 4.0 / 3);
  EXPECT_DOUBLE_EQ(lagrangeWeight(x, {0, 2}, 1, 1), 2);
  EXPECT_DOUBLE_EQ(lagrangeWeight(x, {0, 3}, 2, 2), 4);
}

} // namespace
} // namespace eddyline
