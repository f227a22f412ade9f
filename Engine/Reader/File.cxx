#include "Reader/File.h"

#include "Grid/Threads.h"
#include "Index/Portable.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace eddyline {
namespace {

File::Stamp stampOf(const struct stat& status) {
  return {status.st_size, static_cast<std::int64_t>(status.st_ino), status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

/// A process may often have only 1024 files open, and a grid may have more pieces.
constexpr int mostKeptOpen = 256;
std::atomic<int> openFiles = 0;

} // namespace

/// Without O_NONBLOCK, opening a pipe would wait for its writer.
struct File::Descriptor {
  int number;

  explicit Descriptor(const File& file)
      : number(open(file.path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (number < 0)
      file.fail("cannot be opened: ", std::strerror(errno), ". Check FileNames.");
    ++openFiles;
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    close(number);
    --openFiles;
  }
};

File::File(std::string path) : path_(std::move(path)), kept_(std::make_shared<Descriptor>(*this)) {
  struct stat status {};
  if (fstat(kept_->number, &status) != 0 || !S_ISREG(status.st_mode))
    fail("is no regular file. Check FileNames.");
  stamp_ = stampOf(status);
  if (openFiles > mostKeptOpen)
    kept_.reset();
}

bool File::isUnchanged() const {
  struct stat status {};
  return stat(path_.c_str(), &status) == 0 && stampOf(status) == stamp_;
}

void File::require(std::int64_t offset, std::uint64_t bytes) const {
  if (offset < 0 || offset > size() || bytes > static_cast<std::uint64_t>(size() - offset))
    fail("is cut short, or has a wrong offset or size: it has ", size(), " bytes, but ", bytes,
         " are to follow byte ", offset, ". Write or copy it again.");
}

void File::read(std::int64_t offset, std::int64_t bytes, void* out) const {
  require(offset, bytes);
  const auto descriptor = kept_ ? kept_ : std::make_shared<Descriptor>(*this);
  for (std::int64_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(descriptor->number, static_cast<char*>(out) + done, bytes - done, offset + done);
    if (count == 0)
      fail("was cut short while it was being read. Read it again once it is complete.");
    if (count < 0 && errno != EINTR)
      fail("cannot be read: ", std::strerror(errno), ".");
    done += std::max<ssize_t>(count, 0);
  }
}

std::string File::textAt(std::int64_t offset, std::int64_t bytes) const {
  std::string words(std::clamp<std::int64_t>(size() - offset, 0, bytes), ' ');
  read(offset, static_cast<std::int64_t>(words.size()), words.data());
  return words;
}

std::int64_t File::find(char letter, std::int64_t from, int threads) const {
  // The letter is usually near, so the stretches that are searched start small.
  for (std::int64_t stretch = 512; from < size(); from += stretch, stretch *= 4) {
    const std::int64_t part = std::min<std::int64_t>(stretch, 256 << 10);
    std::atomic<std::int64_t> first = size();
    const auto look = [&](std::int64_t i, int) {
      const std::int64_t start = from + i * part;
      const std::size_t at = start < first ? textAt(start, part).find(letter) : std::string::npos;
      const auto found = static_cast<std::int64_t>(start + at);
      for (std::int64_t known = first; at != std::string::npos && found < known;)
        first.compare_exchange_weak(known, found);
    };
    parallelForSeats(threads, ceilDiv(std::min(stretch, size() - from), part), look, 1);
    if (first < size())
      return first;
  }
  return size();
}

} // namespace eddyline
