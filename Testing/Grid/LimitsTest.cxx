// What a grid refuses, and the stored format.
#include "OnContext.h"

namespace eddyline::limits {

struct Flow : Field<float, 2> {};
struct Kind : Field<std::uint8_t> {};
using Grid = SparseGrid<Context, CubeBlock<2, 4>, Flow, Kind>;
using Words = std::vector<std::uint64_t>;
using Limits = OnContext;

const std::vector<PackPart<2>> everything{{CartesianExtent<2>{}.grow(coordinateLimit)}};

Words wordsOf(const Grid& grid) {
  const Buffer<std::byte> packed = pack(grid, everything);
  return grid.context().download(reinterpret_cast<std::uint64_t*>(packed.data()),
                                 packed.size() / 8);
}

template <class Target>
void unpackWords(Target& grid, const Words& words, std::size_t missingBytes = 0) {
  const auto buffer = grid.context().upload(words);
  unpack(grid, reinterpret_cast<std::byte*>(buffer.data()), buffer.bytes() - missingBytes);
}

/// Written from the description in PackFormat.h. Every later release has to open it.
const Words format1{0x4b43415059444445, 0x0000000000000001, 0x8d782528c476532e, 0x0000000000000001,
                    0x0000000000000002, 0xc5e96f409e93ffc1, 0x00000008fffffffc, 0x0000002000000022,
                    0x402000003fc00000, 0xc0000000bf800000, 0x0000000000000907};

TEST_F(Limits, Format1Opens) {
  Grid grid(*context);
  unpackWords(grid, format1);
  const auto copy = onHost(grid);
  const auto view = copy.view();
  const Index<2> first{{-3, 8}};
  const Index<2> second{{-3, 9}};
  EXPECT_EQ(countSamples(grid), 2);
  EXPECT_EQ(std::tuple(view[first][Flow{}][0], view[first][Flow{}][1], view[first][Kind{}]),
            std::tuple(1.5, -1, 7));
  EXPECT_EQ(std::tuple(view[second][Flow{}][0], view[second][Flow{}][1], view[second][Kind{}]),
            std::tuple(2.5, -2, 9));
  EXPECT_TRUE(view.isPadding(view.find(second)) && !view.isPadding(view.find(first)));
  EXPECT_EQ(wordsOf(grid), format1);
}

TEST_F(Limits, AForeignBufferIsRefusedWithItsCause) {
  Grid grid(*context);
  const auto changed = [](int word, std::uint64_t value) {
    Words words = format1;
    words[word] = value;
    return words;
  };
  EXPECT_ERROR(unpackWords(grid, changed(0, 0)), "not a packed");
  EXPECT_ERROR(unpackWords(grid, changed(1, 2)), "has format 2");
  EXPECT_ERROR(unpackWords(grid, changed(2, 2)), "other blocks or fields");
  EXPECT_ERROR(unpackWords(grid, changed(8, 2)), "checksum");
  for (std::size_t missing = 1; missing <= 8 * format1.size(); ++missing)
    EXPECT_ERROR(unpackWords(grid, format1, missing), "cut short");
#ifdef __CUDACC__
  EXPECT_ERROR(unpack(grid, reinterpret_cast<const std::byte*>(format1.data()), 8 * format1.size()),
               "not in the memory of the grid's GPU");
#endif
  EXPECT_EQ(grid.blocks(), 0);
}

TEST_F(Limits, AFuzzedBufferIsRefusedOrUnpackedWhole) {
  Random random(1);
  std::vector<Insertion<Grid::View>> items(60);
  for (auto& item : items)
    item = {random.index<2>(-6, 6), {1, 2, 3}, false};
  Grid source(*context);
  insertAll(source, items);
  const Words good = wordsOf(source);
  int accepted = 0;
  for (int round = 0; round < 600; ++round) {
    Words words = good;
    const int word = random(0, round % 2 == 0 ? 30 : int(words.size()) - 1);
    words[word] ^= std::uint64_t{round % 3 == 0 ? random.bits() | 1 : 1} << random(0, 63);
    const bool forged = round % 4 != 0; // With a right checksum, the other checks have to hold.
    if (forged)
      words[5] =
          packChecksum(HostContext(), reinterpret_cast<std::byte*>(words.data()), 8 * words.size());
    Grid grid(*context);
    unpackWords(grid, format1);
    if (errorOf([&] { unpackWords(grid, words); }) != "no error") {
      ASSERT_EQ(wordsOf(grid), format1);
      continue;
    }
    ++accepted;
    ASSERT_TRUE(forged);
    ASSERT_LE(countSamples(grid), countSamples(source) + 2);
    ASSERT_GE(countSamples(grid), countSamples(source) - 16);
  }
  EXPECT_GT(accepted, 50);
}

TEST_F(Limits, AFailedFlushLosesNothing) {
  Grid grid(*context);
  unpackWords(grid, format1);
  std::vector<Insertion<Grid::View>> items;
  for (int x = -3; x < 4000; ++x)
    items.push_back({{{x, 8}}, {}, false});
  for (const int capacity : {0, 1, 1000})
    EXPECT_ERROR(insertAll(grid, items, {}, capacity), "insert buffer is full");
  EXPECT_ERROR(insertAll(grid, {{{{0, coordinateLimit}}, {}, false}}), "outside the range");
  EXPECT_ERROR(insertAll(grid, items, {{Reduce::bitOr}}), "needs integers");
  EXPECT_ERROR(dilate(grid, {{-1, 0}}), "radius is -1");
  EXPECT_EQ(wordsOf(grid), format1);
  insertAll(grid, items, {}, 1001);
  EXPECT_EQ(countSamples(grid), 4004);
}

#ifdef __CUDACC__
TEST_F(Limits, AGpuWithoutMemoryPoolsWorks) {
  Grid grid(DeviceContext(0, false));
  insertAll(grid, {{{}, {}, false}});
  dilate(grid, Index<2>::filled(100));
  EXPECT_EQ(countSamples(grid), 201 * 201);
}
#endif

TEST_F(Limits, AWideStarTakesOnlyItsArms) {
  Grid grid(*context);
  insertAll(grid, {{{}, {}, false}});
  dilate(grid, Index<2>::filled(20000), Neighbourhood::star);
  EXPECT_EQ(countSamples(grid), 80001);
}

} // namespace eddyline::limits
