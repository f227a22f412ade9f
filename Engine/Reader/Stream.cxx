#include "Reader/Stream.h"

#include "Comm/Bytes.h"
#include "Grid/Threads.h"

#include <boost/beast/core/detail/base64.hpp>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>

#include <charconv>
#include <cmath>
#include <cstring>

namespace eddyline {
namespace {

/// The decoded bytes of the base64 text from `start` to the end of the file.
Stream base64Stream(const std::shared_ptr<const File>& file, std::int64_t start) {
  const auto read = [file, start](std::int64_t offset, std::int64_t bytes, std::byte* out) {
    constexpr std::int64_t part = 3 << 14; // So many bytes fit the cache along with their text.
    std::vector<char> letters(std::min(bytes + 5, part) / 3 * 4);
    Bytes decoded(letters.size());
    for (const std::int64_t end = offset + bytes; offset < end;) {
      const std::int64_t skipped = offset % 3, count = std::min(part - skipped, end - offset);
      const std::int64_t at = start + offset / 3 * 4,
                         length = ceilDiv<std::int64_t>(skipped + count, 3) * 4;
      file->read(at, length, letters.data());
      const auto [written, taken] =
          boost::beast::detail::base64::decode(decoded.data(), letters.data(), length);
      if (static_cast<std::int64_t>(written) < skipped + count)
        file->damaged("its base64 text ends too early, at byte ", at + taken);
      out = std::copy_n(decoded.begin() + skipped, count, out);
      offset += count;
    }
  };
  return {(file->size() - start) / 4 * 3, read};
}

bool decompress(Encoding::Compressor compressor, const std::byte* in, std::size_t inSize,
                std::byte* out, std::size_t outSize) {
  if (compressor == Encoding::lz4)
    return std::max(inSize, outSize) <= LZ4_MAX_INPUT_SIZE &&
           LZ4_decompress_safe(reinterpret_cast<const char*>(in), reinterpret_cast<char*>(out),
                               static_cast<int>(inSize),
                               static_cast<int>(outSize)) == static_cast<int>(outSize);
  if (compressor == Encoding::lzma) {
    std::uint64_t memory = 128 << 20; // Twice the memory that LZMA's highest level takes.
    std::size_t taken = 0, written = 0;
    return lzma_stream_buffer_decode(&memory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(in),
                                     &taken, inSize, reinterpret_cast<std::uint8_t*>(out), &written,
                                     outSize) == LZMA_OK &&
           written == outSize;
  }
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state)
    throw std::bad_alloc();
  return libdeflate_zlib_decompress(state.get(), in, inSize, out, outSize, nullptr) ==
         LIBDEFLATE_SUCCESS;
}

/// Blocks that were compressed one by one.
struct Blocks {
  std::shared_ptr<const File> file;
  Encoding::Compressor compressor;
  Stream packed = streamOver({});
  std::vector<std::int64_t> starts = {0}; ///< Where each block starts in `packed`; then the end.
  std::int64_t each = 0, total = 0;       ///< Unpacked bytes of a full block, and of all blocks.

  void operator()(std::int64_t offset, std::int64_t bytes, std::byte* out) const {
    const std::int64_t first = offset / each, last = ceilDiv(offset + bytes, each);
    Bytes in(starts[last] - starts[first]), spare;
    packed.read(starts[first], starts[last] - starts[first], in.data());
    for (std::int64_t block = first; block < last; ++block) {
      const std::int64_t start = block * each, size = std::min(each, total - start);
      const std::int64_t from = std::max(start, offset),
                         to = std::min(start + size, offset + bytes);
      spare.resize(to - from < size ? size : 0);
      if (!decompress(compressor, in.data() + (starts[block] - starts[first]),
                      starts[block + 1] - starts[block],
                      spare.empty() ? out + (from - offset) : spare.data(), size))
        file->damaged("block ", block, " of an array cannot be decompressed");
      if (!spare.empty())
        std::copy_n(spare.begin() + (from - start), to - from, out + (from - offset));
    }
  }
};

/// VTK's header of binary data in an XML file: integers, followed by the data that they describe.
class Header {
public:
  Header(std::shared_ptr<const File> file, std::int64_t start, Encoding encoding)
      : file_(std::move(file)), start_(start), encoding_(encoding) {}

  std::vector<std::uint64_t> numbers(std::uint64_t count) const {
    const int width = encoding_.headerBytes;
    file_->require(start_, lengthOf(std::min<std::uint64_t>(count, 1ULL << 56) * width));
    Bytes bytes(count * width);
    from(start_).read(0, static_cast<std::int64_t>(bytes.size()), bytes.data());
    std::vector<std::uint64_t> values(count);
    for (std::size_t i = 0; i < bytes.size(); ++i)
      values[i / width] |= std::to_integer<std::uint64_t>(bytes[i])
                           << 8 * (encoding_.bigEndian ? width - 1 - i % width : i % width);
    return values;
  }

  /// The `size` bytes behind a header of `count` numbers. Base64 may start anew there, or go on.
  Stream data(std::int64_t count, std::uint64_t size) const {
    const std::int64_t own = count * encoding_.headerBytes;
    const auto end = static_cast<std::int64_t>(start_ + lengthOf(own));
    const bool runsOn = encoding_.base64 && own % 3 != 0 && file_->textAt(end - 1, 1) != "=";
    const std::int64_t start = runsOn ? start_ : end, skipped = runsOn ? own : 0;
    file_->require(start, size > 1ULL << 62 ? size : lengthOf(skipped + size));
    return {
        static_cast<std::int64_t>(size),
        [whole = from(start), skipped](std::int64_t offset, std::int64_t bytes, std::byte* out) {
          whole.read(skipped + offset, bytes, out);
        }};
  }

private:
  std::uint64_t lengthOf(std::uint64_t bytes) const {
    return encoding_.base64 ? (bytes + 2) / 3 * 4 : bytes;
  }
  Stream from(std::int64_t start) const {
    return encoding_.base64 ? base64Stream(file_, start)
                            : plainStream(file_, start, file_->size() - start);
  }

  std::shared_ptr<const File> file_;
  std::int64_t start_;
  Encoding encoding_;
};

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// Parses the number that a word starts with. Returns the number's end, or null if there is none.
template <class T>
const char* parseNumber(const char* first, const char* last, T& value) {
  // As in VTK, bytes may have either sign, and negative numbers wrap around in unsigned types.
  std::conditional_t<sizeof(T) == 1, short, T> number{};
  const bool wraps = std::is_unsigned_v<decltype(number)> && *first == '-';
  first += wraps || *first == '+' ? 1 : 0;
  const auto [stop, error] = std::from_chars(first, last, number);
  value = static_cast<T>(wraps ? -number : number);
  if (error == std::errc() && std::is_integral_v<T> && stop != last && *stop == '.') // As in "3.0".
    return std::find_if(stop + 1, last, [](char digit) { return digit != '0'; });
  if (error == std::errc())
    return stop;
  long double tiny = 1; // As in VTK, what is too small for the type is 0.
  if (std::is_floating_point_v<T>)
    std::from_chars(first, last, tiny);
  return std::abs(tiny) < 1 ? stop : nullptr;
}

/// Appends the numbers of a word. A word has several where columns of a fixed width touch, as in
/// "1.5-2.5". Fortran's "1.5-100" is one number with an exponent, which VTK misreads.
template <class T>
bool parseWord(const char* first, const char* last, Bytes& values) {
  for (const char* at = first; at != last;) {
    T value{};
    const char* const stop = parseNumber(at, last, value);
    if (stop == nullptr || (stop != last && *stop != '-' && *stop != '+') ||
        (std::is_floating_point_v<T> && at != first && std::all_of(at + 1, stop, isDigit)))
      return false;
    const auto* const bytes = reinterpret_cast<const std::byte*>(&value);
    values.insert(values.end(), bytes, bytes + sizeof value);
    at = stop;
  }
  return true;
}

struct Parsed {
  Bytes values;
  std::string badWord; ///< The word that ended the values early, if any did.
};

/// Parses the words that start within the first `length` letters, but not at the very first letter.
template <class T>
Parsed parse(const std::string& words, std::size_t length) {
  Bytes values;
  const char* const end = words.data() + words.size();
  for (const char* at = std::find_if(words.data(), end, isBlank);;) {
    at = std::find_if_not(at, end, isBlank);
    if (at >= words.data() + std::min(length, words.size()))
      return {std::move(values), {}};
    const char* const last = std::find_if(at, end, isBlank);
    if (const std::size_t before = values.size(); !parseWord<T>(at, last, values)) {
      values.resize(before);
      return {std::move(values), std::string(at, std::min<std::ptrdiff_t>(last - at, 40))};
    }
    at = last;
  }
}

} // namespace

Stream plainStream(std::shared_ptr<const File> file, std::int64_t start, std::int64_t size) {
  file->require(start, size);
  return {size,
          [file = std::move(file), start](std::int64_t offset, std::int64_t bytes, std::byte* out) {
            file->read(start + offset, bytes, out);
          }};
}

Stream encodedStream(const std::shared_ptr<const File>& file, std::int64_t start,
                     Encoding encoding) {
  const Header header(file, start, encoding);
  const std::uint64_t first = header.numbers(1)[0];
  if (encoding.compressor == Encoding::none)
    return header.data(1, first);
  if (first == 0)
    return streamOver({});

  // The header: block count, block size, size of a shorter last block or 0, and each packed size.
  const std::vector<std::uint64_t> sizes = header.numbers(std::max(first, first + 3));
  const std::uint64_t mostGain = encoding.compressor == Encoding::lzma ? 8000 : 1100;
  Blocks blocks{file, encoding.compressor};
  for (std::uint64_t block = 0; block < first; ++block) {
    const std::uint64_t packed = sizes[3 + block];
    const std::uint64_t size = block + 1 == first && sizes[2] != 0 ? sizes[2] : sizes[1];
    file->require(start + blocks.starts.back(), packed);
    if (size == 0 || size > sizes[1] || size / mostGain > packed)
      file->damaged("a block of ", packed, " bytes is to hold ", size);
    blocks.starts.push_back(blocks.starts.back() + static_cast<std::int64_t>(packed));
    blocks.total += static_cast<std::int64_t>(size);
    blocks.each = std::max(blocks.each, static_cast<std::int64_t>(size));
  }
  blocks.packed = header.data(static_cast<std::int64_t>(sizes.size()), blocks.starts.back());
  return {blocks.total, blocks, blocks.each};
}

Stream writtenStream(const File& file, std::int64_t start, std::int64_t end, ScalarType type,
                     long double needed, int threads) {
  constexpr std::int64_t part = 1 << 20, longestWord = 1 << 16;
  std::vector<Parsed> parts(ceilDiv(end - start, part));
  parallelFor(threads, static_cast<std::int64_t>(parts.size()), [&](std::int64_t i) {
    const std::int64_t before = start + i * part - 1; // This letter tells if a number is cut.
    std::string words = file.textAt(before, std::min(part + longestWord, end - before));
    if (i == 0)
      words.replace(0, 1, " ");
    if (before + part + longestWord < end)
      words += "..."; // So a word that is cut off here does not pass for a number.
    parts[i] = withScalar(type, [&](auto zero) { return parse<decltype(zero)>(words, part + 1); });
  });
  Bytes all;
  for (const auto& [values, badWord] : parts) {
    all.insert(all.end(), values.begin(), values.end());
    if (badWord.empty())
      continue;
    if (all.size() < needed)
      file.damaged("'", badWord, "' is no value of its array's type");
    break;
  }
  return streamOver(std::move(all));
}

Stream streamOver(Bytes bytes) {
  const auto held = std::make_shared<const Bytes>(std::move(bytes));
  return {static_cast<std::int64_t>(held->size()),
          [held](std::int64_t offset, std::int64_t count, std::byte* out) {
            std::copy_n(held->begin() + offset, count, out);
          }};
}

Stream unpackedBits(const Stream& packed, std::int64_t count) {
  const Bytes bytes = allOf(packed);
  Bytes flags(count);
  for (std::size_t i = 0; i < flags.size(); ++i)
    flags[i] = bytes[i / 8] >> (7 - i % 8) & std::byte{1};
  return streamOver(std::move(flags));
}

Bytes allOf(const Stream& stream) {
  Bytes bytes(stream.size);
  if (stream.size > 0)
    stream.read(0, stream.size, bytes.data());
  return bytes;
}

} // namespace eddyline
