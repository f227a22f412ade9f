#include "Domain/Listed/SampleSet.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace eddyline {
namespace {

using Samples = std::set<Index3>;

Index3 indexWithin(int low, int high) {
  return Index3::generate([&](int) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); });
}

/// A few boxes that lie across the faces of tiles.
Samples anySamples() {
  Samples samples;
  for (int boxes = *rc::gen::inRange(0, 6); boxes > 0; --boxes)
    Extent3::ofSize(indexWithin(1, 10)).shift(indexWithin(-12, 8)).forEach([&](Index3 at) {
      samples.insert(at);
    });
  return samples;
}

SampleSet setOf(const Samples& samples) {
  SampleSet set;
  for (const Index3 at : samples)
    set.add(at);
  return set;
}

Samples samplesIn(const SampleSet& set) {
  Samples samples;
  for (const SampleTile& tile : set.tiles())
    tile.forEach([&](Index3 at, int) { samples.insert(at); });
  return samples;
}

RC_GTEST_PROP(SampleSet, GoesFromSamplesToNumbersAndBack, ()) {
  const Samples samples = anySamples();
  SampleSet set = setOf(samples);
  RC_ASSERT(set.number() == static_cast<int>(samples.size()));
  const SampleSetView view = set.view();
  SampleFinder<4> numberOf(view);
  Samples found;
  for (int number = 0; number < set.size(); ++number) {
    const Index3 at = view.tileOf(number)->sampleOf(number);
    RC_ASSERT(numberOf(at) == number);
    found.insert(at);
  }
  RC_ASSERT(found == samples);
  const Index3 other = indexWithin(-12, 16);
  RC_ASSERT((numberOf(other) < 0) == (samples.count(other) == 0));
}

RC_GTEST_PROP(SampleSet, CombinesAsSetsDo, ()) {
  const Samples a = anySamples(), b = anySamples();
  const Index3 shift = indexWithin(-9, 10);
  Samples both, onlyA, either = b;
  for (const Index3 at : a) {
    (b.count(at) != 0 ? both : onlyA).insert(at);
    either.insert(at + shift);
  }
  RC_ASSERT(samplesIn(setOf(a).within(setOf(b))) == both);
  RC_ASSERT(samplesIn(setOf(a).without(setOf(b))) == onlyA);
  SampleSet united = setOf(b);
  united.add(setOf(a), shift);
  RC_ASSERT(samplesIn(united) == either);
}

RC_GTEST_PROP(SampleSet, DilatesAndCoarsensEachSample, ()) {
  const Samples samples = anySamples();
  const Index3 reach = Index3::along(*rc::gen::inRange(0, 3), *rc::gen::inRange(0, 12));
  const Nesting nesting{indexWithin(-5, 6), indexWithin(1, 5), indexWithin(-5, 6)};
  Samples near, parents;
  for (const Index3 at : samples) {
    Extent3::at(at).grow(reach).forEach([&](Index3 beside) { near.insert(beside); });
    parents.insert(nesting(at));
  }
  RC_ASSERT(samplesIn(setOf(samples).dilated(reach)) == near);
  RC_ASSERT(samplesIn(setOf(samples).coarsened(nesting, 2)) == parents);
}

} // namespace
} // namespace eddyline
