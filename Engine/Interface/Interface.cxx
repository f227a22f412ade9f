// The functions of eddyline_c.h.
#include "Front/Loans.h"
#include "Front/Tables/Tables.h"
#include "Interface/Call.h"
#include "Interface/Request.h"
#include "Reader/Reader.h"

#include <deque>

struct eddyline_engine {
  std::shared_ptr<eddyline::Engine> shared = eddyline::Engine::shared();
  eddyline::Reader reader;
  bool findsRanges = false;
  int version = 0;
};

namespace eddyline {
namespace {

thread_local SharedError lastError; // Its message has a fixed size, so setting it cannot fail.

template <class F>
eddyline_status guarded(F work) noexcept {
  const char* message = "There is too little host memory. Use fewer samples.";
  const auto remember = [&] {
    std::snprintf(lastError.message.data(), lastError.message.size(), "%s", message);
    return message == abortedMessage ? EDDYLINE_ABORTED : EDDYLINE_ERROR;
  };
  try {
    work();
    return EDDYLINE_OK;
  } catch (const std::bad_alloc&) {
    return remember();
  } catch (const std::exception& error) {
    message = error.what();
    return remember();
  }
}

template <class T>
T& present(T* pointer, const char* name) {
  if (pointer == nullptr)
    fail("The argument '", name, "' is a null pointer.");
  return *pointer;
}

std::function<void(double)> progressOf(const eddyline_call& call) {
  return [&call](double share) {
    if (call.progress != nullptr && call.progress(call.user, share) != 0)
      fail(abortedMessage);
  };
}

/// Owns what its base points to.
class Output : public eddyline_output {
public:
  Output(const eddyline_engine& engine, Communicator& ranks, const eddyline_call& call)
      : eddyline_output{} {
    if (call.failure != nullptr)
      fail(call.failure);
    const std::unique_ptr<Filter> filter = Filter::make(propertiesOf(call));
    Dataset data = datasetOf(call, call.grids, call.grid_count);
    if (engine.version >= 2 && call.stacked != 0)
      makeStack(data, call.stacked - 1, filter->isLocal() && ranks.size() == 1);
    std::vector<std::vector<Product>> byGrid(data.blocks.size());
    const std::uint64_t version = call.on_gpu != 0 ? 0 : call.result_version;
    data.receive = [&](int grid, bool cells, const ResultArray& array) {
      byGrid[grid].push_back({cells ? Product::cellData : Product::pointData, array});
      return ArrayRef{array.data, array.spec.type, array.spec.components,
                      version != 0 ? reinterpret_cast<std::uintptr_t>(array.data) : 0, version};
    };

    const NodeShare node(ranks);
    const CaseTable cubes = call.cube_cases != nullptr ? cubeCasesOf(call.cube_cases) : cubeCases();
    Host host{*engine.shared,
              ranks,
              node,
              progressOf(call),
              {},
              &cubes,
              seriesOf(call),
              call.shape_only != 0,
              engine.findsRanges};
    if (call.on_gpu != 0)
      host.onGpu = {call.gpu, call.stream};
    outcome_ = executeOnAnyInput(*filter, host, data);

    for (std::size_t number = 0; number < byGrid.size(); ++number)
      for (Product& product : byGrid[number])
        add(std::move(product), static_cast<std::int32_t>(number),
            data.blocks[number].mesh ? Extent3{} : data.blocks[number].points());
    if (outcome_.grid) {
      setPlace(outcome_.grid->place);
      grid_kind = outcome_.grid->kind;
    }
    finish(outcome_.grid ? outcome_.grid->place.points : Extent3{});
  }

  explicit Output(Contents contents)
      : eddyline_output{}, outcome_{"{}",
                                    std::move(contents.warnings),
                                    std::move(contents.arrays),
                                    {}},
        times_(std::move(contents.times)) {
    setPlace(contents.grid);
    grid_kind = contents.kind;
    times = times_.data();
    time_count = static_cast<std::int64_t>(times_.size());
    finish(contents.grid.points);
  }

  void keep(std::int32_t number) const {
    if (number < 0 || number >= result_count)
      fail("There is no result ", number, ". The output has ", result_count, ".");
    lend(arrays_[number]);
  }

private:
  void setPlace(const Leaf& place) {
    std::copy_n(endsOf(place.points).begin(), 6, grid.extent);
    std::copy_n(place.origin.at, 3, grid.origin);
    std::copy_n(place.spacing.at, 3, grid.spacing);
    std::copy_n(directionOf(place).begin(), 9, grid.direction);
    grid.exact = 1;
  }

  void finish(const Extent3& points) {
    for (Product& product : outcome_.products)
      add(std::move(product), -1, points);
    report = outcome_.report.c_str();
    warnings = listOf(outcome_.warnings);
    warning_count = static_cast<std::int32_t>(outcome_.warnings.size());
    results = results_.data();
    result_count = static_cast<std::int32_t>(results_.size());
    ranges = ranges_.data();
    keys = keys_.data();
    key_count = static_cast<std::int64_t>(keys_.size());
  }

  const char* const* listOf(const std::vector<std::string>& texts) {
    if (texts.empty())
      return nullptr;
    std::vector<const char*>& list = lists_.emplace_back();
    for (const std::string& words : texts)
      list.push_back(words.c_str());
    return list.data();
  }

  /// Lists a product among the results. `points` are those of its grid, and empty for a mesh.
  void add(Product product, std::int32_t number, const Extent3& points) {
    const Index3 size = (product.role == Product::cellData ? points.cells() : points).size();
    const ResultArray& array = arrays_.emplace_back(std::move(product.array));
    for (InformationKey& given : product.keys) {
      const InformationKey& key = keyTexts_.emplace_back(std::move(given));
      keys_.push_back({key.location.c_str(), key.name.c_str(), listOf(key.values),
                       static_cast<std::int32_t>(key.values.size()),
                       static_cast<std::int32_t>(results_.size())});
    }
    ranges_.push_back(reinterpret_cast<const double*>(array.extremes.get()));
    eddyline_result& result = results_.emplace_back();
    result = {array.spec.name.c_str(),
              listOf(array.spec.componentNames),
              array.data,
              array.tuples,
              {0, 0, 0, bytesOf(array.spec.type)},
              array.spec.components,
              static_cast<int>(array.spec.type) + EDDYLINE_INT8,
              product.role,
              product.kind,
              product.attributes,
              number};
    auto stride = array.spec.sampleBytes();
    for (const int axis : array.order.at)
      result.strides[axis] = static_cast<std::int64_t>(std::exchange(stride, stride * size[axis]));
  }

  Outcome outcome_;
  std::vector<double> times_;
  std::deque<ResultArray> arrays_; // These three never move their items.
  std::deque<InformationKey> keyTexts_;
  std::deque<std::vector<const char*>> lists_;
  std::vector<eddyline_result> results_;
  std::vector<eddyline_key> keys_;
  std::vector<const double*> ranges_;
};

} // namespace
} // namespace eddyline

using eddyline::guarded;
using eddyline::present;

eddyline_status eddyline_open(int32_t interface_version, eddyline_engine** engine) {
  return guarded([&] {
    present(engine, "engine") = nullptr;
    if (interface_version < 1 || interface_version > EDDYLINE_INTERFACE_VERSION)
      eddyline::fail("Version ", interface_version,
                     " of the C interface is asked for, but this library has versions up to ",
                     EDDYLINE_INTERFACE_VERSION, ". Install a newer Eddyline.");
    *engine = new eddyline_engine;
    (*engine)->version = interface_version;
  });
}

void eddyline_close(eddyline_engine* engine) {
  delete engine;
}

eddyline_status eddyline_find_ranges(eddyline_engine* engine) {
  return guarded([&] {
    eddyline_engine& handle = present(engine, "engine");
    handle.findsRanges = handle.reader.findsRanges = true;
  });
}

eddyline_status eddyline_describe(const eddyline_call* call, eddyline_traits* traits) {
  return guarded([&] {
    const auto filter = eddyline::Filter::make(eddyline::propertiesOf(present(call, "call")));
    present(traits, "traits").product = filter->output();
    traits->timing = filter->timing();
    traits->first_time = filter->firstTime();
    std::copy_n(filter->inputReach().at, 3, traits->reach);
  });
}

eddyline_status eddyline_guess_velocity(const eddyline_grid* grid, int32_t numbers[3],
                                        int32_t* is_momentum) {
  return guarded([&] {
    std::copy_n(eddyline::velocityOf(present(grid, "grid")).at, 3, &present(numbers, "numbers"));
    present(is_momentum, "is_momentum") =
        numbers[0] >= 0 && eddyline::isMomentum(grid->arrays[numbers[0]].name);
  });
}

eddyline_status eddyline_plan_request(const eddyline_call* call, const eddyline_request* request,
                                      eddyline_plan* plan) {
  return guarded([&] {
    const auto filter = eddyline::tryToMakeFilter(eddyline::propertiesOf(present(call, "call")));
    present(plan, "plan") = eddyline::planRequest(filter.get(), present(request, "request"));
  });
}

eddyline_status eddyline_run(eddyline_engine* engine, const eddyline_call* call,
                             eddyline_output** output) {
  return guarded([&] {
    present(output, "output") = nullptr;
    eddyline::CallersRanks ranks(present(call, "call"));
    std::unique_ptr<eddyline::Output> made;
    ranks.together([&] {
      made = std::make_unique<eddyline::Output>(present(engine, "engine"), ranks, *call);
    });
    *output = made.release();
  });
}

eddyline_status eddyline_read(eddyline_engine* engine, const eddyline_call* call, double time,
                              const int32_t* extent, eddyline_output** output) {
  return guarded([&] {
    present(output, "output") = nullptr;
    eddyline::Reader& reader = present(engine, "engine").reader;
    const eddyline::Properties properties = eddyline::propertiesOf(present(call, "call"));
    eddyline::Dataset::Block piece;
    std::copy_n(extent, extent != nullptr ? 6 : 0, piece.extent.begin());
    *output = new eddyline::Output(extent == nullptr ? reader.describe(properties)
                                                     : reader.read(properties, time, piece.points(),
                                                                   eddyline::progressOf(*call)));
  });
}

void eddyline_free_output(eddyline_output* output) {
  delete static_cast<eddyline::Output*>(output);
}

eddyline_status eddyline_keep(eddyline_output* output, int32_t result) {
  return guarded([&] { static_cast<eddyline::Output&>(present(output, "output")).keep(result); });
}

void eddyline_release(void* data) {
  eddyline_forget(reinterpret_cast<std::uintptr_t>(data));
  eddyline::giveBack(data);
}

void eddyline_forget(uint64_t identity) {
  eddyline::Engine::forgetArray(identity);
}

const char* eddyline_error() {
  return eddyline::lastError.what();
}
