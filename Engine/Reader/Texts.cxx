// Arrays of text. Their values differ in length, so a stream has to be read whole to find any.
#include "Reader/Brick.h"

#include <algorithm>

namespace eddyline {

Stored gatherTexts(const File& file, const FieldSpec& spec, const std::vector<Stored>& parts,
                   const Extent3& box) {
  using Bytes = std::vector<std::byte>;
  std::vector<Bytes> tuples(box.count()); // Each tuple's texts, with their zero bytes.
  for (const Stored& part : parts) {
    const Bytes bytes = allOf(part.streams[0]);
    auto next = bytes.begin();
    part.box.forEach([&](Index3 at) {
      const auto first = next;
      for (int c = 0; c < spec.components; ++c, ++next)
        if ((next = std::find(next, bytes.end(), std::byte{0})) == bytes.end())
          file.damaged("the array '", spec.name, "' has too few texts for ", part.box.count(),
                       " tuples");
      if (box.contains(at) && part.used.value_or(box).contains(at))
        tuples[FlatIndex<3>::over(box)(at)].assign(first, next);
    });
  }
  Bytes all;
  for (const Bytes& tuple : tuples)
    all.insert(all.end(), tuple.begin(), tuple.end());
  const auto rows = ceilDiv<std::int64_t>(static_cast<std::int64_t>(all.size()), spec.components);
  if (rows > std::numeric_limits<int>::max())
    file.fail("has more than 2 GiB of text in the array '", spec.name, "'. Leave that array out.");
  all.resize(rows * spec.components, std::byte{' '});
  return {Extent3::ofSize({{static_cast<int>(rows), 1, 1}}), {streamOver(std::move(all))}};
}

} // namespace eddyline
