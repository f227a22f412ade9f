#include "Reader/Reader.h"

#include "Grid/Threads.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <future>

namespace eddyline {
namespace {

using Names = std::vector<std::string>;

/// Ranks cannot ask each other here, so each takes all cores that it may use.
int countThreads() {
  Communicator alone;
  return NodeShare(alone).threads;
}

bool isXml(const std::string& path) {
  return extensionOf(path) == ".vti" || extensionOf(path) == ".vtr";
}

bool hasPieces(const std::string& path) {
  return extensionOf(path) == ".pvti" || extensionOf(path) == ".pvtr";
}

/// Whether the file is one of VTK's that hold a step, and so describes itself.
bool isOfVtk(const std::string& path) {
  return isXml(path) || hasPieces(path) || extensionOf(path) == ".vtk";
}

/// The time that a file gives for itself, or NaN. Solvers name it TIME in legacy files.
double timeOf(const std::string& path, int threads) {
  if (isXml(path) || !isOfVtk(path))
    return isXml(path) ? timesOfXml(path, threads).timeValue : NAN;
  const Brick brick =
      hasPieces(path) ? openPieces(path, {}, threads) : openLegacy(path, true, threads);
  for (const Brick::Array& array : brick.arrays)
    if (const std::string& name = array.form.array.spec.name;
        array.form.role == Product::fieldData &&
        (name == "TimeValue" || (name == "TIME" && !hasPieces(path))))
      return firstValueOf(array);
  return NAN;
}

/// Which arrays to read: the named ones; or if each name has a number, all but those with 0.
struct Choice {
  Property points, cells;
  bool hasPoints, hasCells;

  void apply(Brick& brick) const {
    apply(brick, Product::pointData, "PointArrayStatus", points, hasPoints);
    apply(brick, Product::cellData, "CellArrayStatus", cells, hasCells);
  }

  static void apply(Brick& brick, Product::Role role, const char* name, const Property& list,
                    bool isGiven) {
    Names all;
    const auto isLeftOut = [&](const Brick::Array& array) {
      if (array.form.role != role || !isGiven)
        return false;
      const auto at = std::find(list.texts.begin(), list.texts.end(),
                                all.emplace_back(array.form.array.spec.name));
      const auto number = static_cast<std::size_t>(at - list.texts.begin());
      return list.numbers.empty() ? at == list.texts.end()
                                  : number < list.numbers.size() && list.numbers[number] == 0;
    };
    brick.arrays.erase(std::remove_if(brick.arrays.begin(), brick.arrays.end(), isLeftOut),
                       brick.arrays.end());
    for (const std::string& wanted : list.texts)
      if (list.numbers.empty() && std::find(all.begin(), all.end(), wanted) == all.end())
        fail(name, ": there is no such array as '", wanted, "'. ",
             all.empty() ? "There are none" : "Choose from ", quotedList(all), ".");
  }
};

/// Takes the properties out that choose arrays, since the series is the same without them.
Choice takeChoice(Properties& properties) {
  const auto points = properties.given.extract("PointArrayStatus"),
             cells = properties.given.extract("CellArrayStatus");
  return {points ? points.mapped() : Property{}, cells ? cells.mapped() : Property{},
          !points.empty(), !cells.empty()};
}

} // namespace

std::string lowerCase(std::string words) {
  for (char& letter : words)
    letter = static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  return words;
}

std::string extensionOf(const std::string& path) {
  return lowerCase(std::filesystem::path(path).extension());
}

bool holdsOneGrid(const std::string& path) try {
  const std::string first =
      extensionOf(path) == ".pvd" ? readCollection(path, 1).begin()->second : path;
  if (extensionOf(first) == ".vtk")
    openLegacy(first, true, 1);
  return isOfVtk(first) || extensionOf(first) == ".npy";
} catch (const Error&) {
  return false;
}

struct Reader::Series {
  std::map<std::string, Property> given;
  ReaderSettings settings;
  std::vector<Names> steps;
  bool isOneFile = false; ///< If so, any steps lie within that file.
  std::vector<double> times;
  Names warnings;
  std::optional<Extent3> whole; ///< The first step's points, once that has been opened.
  bool isRectilinear = false;

  explicit Series(Properties properties) : given(properties.given) {
    settings.read(properties);
    properties.refuseUnknown();

    const Names& paths = settings.fileNames;
    const int stack = settings.stack;
    const std::size_t each = std::max(stack, 1);
    if (paths.empty())
      fail("FileNames is empty. Choose a file, or several for a time series.");
    if (stack < 0 || paths.size() % each != 0 ||
        (stack > 1 && std::any_of(paths.begin(), paths.end(), isOfVtk)))
      fail("Stack is ", stack, ", and there are ", paths.size(),
           " files. Set it to 0, or give that many .npy or raw files for each step.");
    for (auto first = paths.begin(); first != paths.end(); first += static_cast<int>(each))
      steps.emplace_back(first, first + static_cast<int>(each));
    isOneFile = paths.size() == 1;
    if (std::any_of(paths.begin(), paths.end(),
                    [](auto& path) { return extensionOf(path) == ".pvd"; }))
      takeCollection();
    else if (isOneFile && isXml(paths[0]))
      findInnerTimes();
    else
      findTimes();
  }

  /// Opens a step, as far as a box of `points` needs it.
  Brick open(std::size_t step, const Extent3& points, int threads) const {
    const std::string& path = steps[step][0];
    return isXml(path) ? openXml(path, isOneFile ? std::optional<int>(step) : std::nullopt, threads)
           : hasPieces(path) ? openPieces(path, points, threads)
           : isOfVtk(path)   ? openLegacy(path, false, threads)
                             : openPlain(steps[step], settings);
  }

private:
  void takeCollection() {
    if (!std::exchange(isOneFile, false))
      fail("FileNames has a .pvd file among others. It lists a whole series, so open it alone.");
    steps.clear();
    for (const auto& [time, path] : readCollection(settings.fileNames[0], countThreads())) {
      if (!isOfVtk(path))
        fail("'", settings.fileNames[0], "' lists '", path,
             "', which is no image or rectilinear grid. Use ParaView's reader.");
      times.push_back(time);
      steps.push_back({path});
    }
  }

  /// As in VTK, steps within a file are at 0, 1 and so on, and a TimeValue outranks them.
  void findInnerTimes() {
    const XmlTimes found = timesOfXml(steps[0][0], countThreads());
    if (std::isfinite(found.timeValue)) {
      times = {found.timeValue};
    } else if (found.innerSteps > 0) {
      steps.resize(found.innerSteps, Names(steps[0]));
      numberTimes();
    }
  }

  void numberTimes() {
    times.resize(steps.size());
    std::iota(times.begin(), times.end(), 0);
  }

  void findTimes() {
    std::map<double, Names> byTime;
    std::string trouble;
    const int threads = countThreads();
    for (const Names& step : steps) {
      try {
        const double time = timeOf(step[0], threads);
        if (!std::isfinite(time) && byTime.empty())
          break;
        if (!std::isfinite(time) || !byTime.try_emplace(time, step).second)
          fail("'", step[0], "' has no TimeValue of its own.");
      } catch (const Error& error) { // The last file may still be being written.
        trouble = error.what();
        break;
      }
    }
    if (byTime.size() == steps.size()) {
      steps.clear();
      for (const auto& [time, step] : byTime) {
        times.push_back(time);
        steps.push_back(step);
      }
    } else if (steps.size() > 1) {
      numberTimes();
      if (!trouble.empty())
        warnings.push_back("The steps are at the times 0, 1 and so on, because " + trouble);
    }
  }
};

/// A step that is being read while the last one is worked on.
struct Reader::Ahead {
  std::size_t step;
  Extent3 points;
  std::map<std::string, Property> given;
  Load load;
  std::atomic<bool> isUnwanted = false;
  pid_t process = getpid();
  std::future<Contents> contents = {};

  ~Ahead() {
    isUnwanted = true;
    if (process != getpid()) // A forked child has no such thread to wait for.
      new (std::nothrow) std::future(std::move(contents)); // NOLINT(clang-analyzer-*)
  }
};

Reader::Reader() = default;
Reader::~Reader() = default;

Contents Reader::describe(Properties properties) {
  takeChoice(properties);
  ahead_.reset();
  series_.reset();
  series_ = std::make_unique<Series>(std::move(properties));
  const Brick brick = series_->open(0, {}, countThreads());
  Contents contents = outlineOf(brick);
  contents.warnings = series_->warnings;
  contents.times = series_->times;
  series_->isRectilinear = brick.isRectilinear;
  for (const Brick::Array& array : brick.arrays)
    contents.arrays.emplace_back(array.form).array.tuples = 0;
  series_->whole = brick.grid.points;
  return contents;
}

Contents Reader::read(Properties properties, double time, const Extent3& points,
                      const std::function<void(double)>& progress) {
  const std::map<std::string, Property> given = properties.given;
  const Choice choice = takeChoice(properties);
  if (!series_ || !series_->whole ||
      (!properties.given.empty() && series_->given != properties.given))
    describe(std::move(properties));
  if (!series_->whole->contains(points))
    fail("The extent that is asked for lies outside the file's. Ask for a part of the whole "
         "extent.");
  const std::vector<double>& times = series_->times;
  const std::size_t step = std::max<std::ptrdiff_t>(
      std::upper_bound(times.begin(), times.end(), time) - times.begin() - 1, 0);
  const int threads = countThreads();
  const auto prepare = [&](std::size_t number) {
    Brick brick = series_->open(number, points, threads);
    if (brick.grid.points != *series_->whole || brick.isRectilinear != series_->isRectilinear)
      brick.files[0]->fail(
          "has another extent or kind of grid than the first step had when it was opened. Open it "
          "alone, or reload the files.");
    choice.apply(brick);
    return Load(*engine_, std::move(brick), points, findsRanges, threads);
  };

  std::optional<Contents> contents;
  if (const std::unique_ptr<Ahead> ahead = std::move(ahead_);
      ahead && ahead->process == getpid() && ahead->step == step && ahead->points == points &&
      ahead->given == given && ahead->load.isUnchanged()) {
    while (ahead->contents.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
      progress(0);
    contents = ahead->contents.get();
  }
  contents = contents ? contents : prepare(step).run(progress);
  if (!times.empty())
    contents->times = {times[step]};

  const std::size_t next = step + 1 == std::exchange(lastStep_, step) ? step - 1 : step + 1;
  if (series_->settings.prefetch && next < series_->steps.size())
    try {
      ahead_.reset(new Ahead{next, points, given, prepare(next)}); // NOLINT(modernize-make-unique)
      ahead_->contents = std::async(std::launch::async, [ahead = ahead_.get()] {
        ThreadPool::isInBackground = true;
        setpriority(PRIO_PROCESS, 0, 5); // On Linux, of this thread and those that it starts.
        return ahead->load.run([&](double) {
          if (ahead->isUnwanted)
            fail("The step is no longer wanted.");
        });
      });
    } catch (const std::exception&) { // It is reported if that step is asked for.
      ahead_.reset();
    }
  return *contents;
}

} // namespace eddyline
