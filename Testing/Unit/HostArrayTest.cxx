// Lists and sums that are long enough for threads to make them in many parts.
#include "Platform/HostArray.h"

#include <gtest/gtest.h>

namespace eddyline {
namespace {

class OfLength : public testing::TestWithParam<int> {};

TEST_P(OfLength, ListsHoldWhatWasFilledIn) {
  const auto listOf = [](std::int64_t i) {
    return std::vector<int>(i < 70000 ? i / 69999 : mixBits(i) % 24, static_cast<int>(i));
  };
  const Lists lists(GetParam(), 3,
                    [&](std::int64_t i, std::vector<int>& list) { list = listOf(i); });
  ASSERT_EQ(lists.size(), GetParam());
  EXPECT_EQ(lists.items.size(), lists.starts[GetParam()]);
  for (int i = 0; i < GetParam(); ++i)
    ASSERT_EQ(std::vector(lists[i].begin(), lists[i].end()), listOf(i)) << i;
}

TEST_P(OfLength, AllThatPassATestAreFoundInOrder) {
  const HostArray<int> found = findAll(3, GetParam(), [](int i) { return i % 7 == 0; });
  ASSERT_EQ(found.size(), ceilDiv(GetParam(), 7));
  for (int i = 0; i < found.size(); ++i)
    ASSERT_EQ(found[i], 7 * i);
}

TEST_P(OfLength, TheSumsOfOddNumbersAreSquares) {
  const HostArray<std::int64_t> sums(GetParam(), 3, [](std::int64_t i) { return 2 * i + 1; });
  exclusiveSum(HostContext(3), sums.data(), sums.size());
  for (std::int64_t i = 0; i < sums.size(); ++i)
    ASSERT_EQ(sums[i], i * i);
}

INSTANTIATE_TEST_SUITE_P(HostArray, OfLength, testing::Values(0, 1, 49, 1 << 16, 65537, 600001));

} // namespace
} // namespace eddyline
