// How a process shares the cores, memory and GPUs of its machine.
#include "Gpu/GpuBackend.h"
#include "Platform/Limits.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cmath>
#include <fstream>
#include <set>

namespace eddyline {
namespace {

/// Returns only if that many threads work on one loop at once.
void meet(int threads) {
  std::atomic<int> arrived = 0;
  parallelFor(threads, threads, [&](std::int64_t) {
    for (++arrived; arrived < threads;)
      std::this_thread::yield();
  });
}

TEST(Threads, TakeEachItemOnceWithSeatsOfTheirOwn) {
  for (const int count : {0, 1, 3, 1000}) {
    std::vector<std::atomic<int>> visits(count), inSeat(5);
    parallelForSeats(5, count, [&](std::int64_t i, int seat) {
      EXPECT_EQ(++inSeat.at(seat), 1);
      parallelFor(2, 3, [&](std::int64_t) { ++visits[i]; });
      --inSeat[seat];
    });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 3), count);
  }
  EXPECT_THROW(parallelFor(4, 100, [](std::int64_t i) { i == 70 ? fail("No.") : void(); }), Error);
}

TEST(Threads, WorkInAForkedChild) {
  meet(3);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    meet(3);
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Threads, SleepWhileIdle) {
  const std::clock_t start = std::clock();
  for (int i = 0; i < 10; ++i) {
    parallelFor(3, 3, [](std::int64_t) {});
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 20); // Processor time, of half a second.
}

TEST(Threads, KeepTheHeartBeatingInALongLoop) {
  const std::thread::id caller = std::this_thread::get_id();
  const Heartbeat heartbeat([&] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    fail("Aborted.");
  });
  std::atomic<int> done = 0;
  const auto nap = [&](std::int64_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ++done;
  };
  EXPECT_THROW(parallelFor(2, 10000, nap), Error);
  EXPECT_LT(done, 10000);
}

using Files = std::map<std::string, std::string>;

/// What `look` finds on a machine that has only these files.
double foundWith(const Files& files, double (*look)(const std::filesystem::path&)) {
  const std::filesystem::path root = text(testing::TempDir(), "eddyline-quota-", getpid());
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << content;
  }
  const double found = look(root);
  std::filesystem::remove_all(root);
  return found;
}

double quotaWith(const Files& files) {
  return foundWith(files, cpuQuota);
}

TEST(AvailableMemory, IsTheLeastOfTheMachineAndAllGroupsWithoutTheirCaches) {
  EXPECT_EQ(foundWith({}, availableMemory), INFINITY);
  Files files{{"proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 7 kB\nSwapFree: 1 kB\n"}};
  EXPECT_EQ(foundWith(files, availableMemory), 8192);
  files.insert(
      {{"proc/self/cgroup", "0::/job/step\n"},
       {"sys/fs/cgroup/job/step/memory.max", "max\n"},
       {"sys/fs/cgroup/job/memory.max", "5000\n"},
       {"sys/fs/cgroup/job/memory.current", "4000\n"},
       {"sys/fs/cgroup/job/memory.stat", "anon 3700\ninactive_file 200\nactive_file 100"}});
  EXPECT_EQ(foundWith(files, availableMemory), 1300);
  EXPECT_EQ(foundWith({{"proc/self/cgroup", "5:memory:/docker/b\n"},
                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "900\n"},
                       {"sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n"},
                       {"sys/fs/cgroup/memory/memory.stat", "total_inactive_file 50\n"}},
                      availableMemory),
            450);
}

TEST(CpuQuota, IsTheLeastOfAllGroupsAboveTheProcess) {
  EXPECT_EQ(quotaWith({}), INFINITY);
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/job/step\n"},
                       {"sys/fs/cgroup/job/step/cpu.max", "max 100000\n"},
                       {"sys/fs/cgroup/job/cpu.max", "250000 100000\n"},
                       {"sys/fs/cgroup/other/cpu.max", "100000 100000\n"},
                       {"sys/fs/cgroup/cpu.max", "800000 100000\n"}}),
            2.5);
  // In a container, the first version shows the process's own group as the top folder.
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "5:memory:/a\n4:cpu,cpuacct:/docker/b\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n"}}),
            3);
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "1:cpu:/\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            INFINITY);
}

/// For each rank, its GPU's number and how many share that. A letter stands for a GPU.
std::string seatsOf(const std::vector<std::string>& seenByRank) {
  std::vector<std::vector<GpuUuid>> uuids;
  for (const std::string& seen : seenByRank) {
    uuids.emplace_back();
    for (const char letter : seen)
      uuids.back().push_back({letter});
  }
  std::string seats;
  for (int rank = 0; rank < static_cast<int>(uuids.size()); ++rank)
    seats += text(shareGpus(uuids, rank).device, "/", shareGpus(uuids, rank).sharers, " ");
  return seats;
}

TEST(Gpus, AreSharedOnlyByRanksThatHaveTheSameOne) {
  EXPECT_EQ(seatsOf({"a", "b", "c"}), "0/1 0/1 0/1 ");
  EXPECT_EQ(seatsOf({"a", "a", "b"}), "0/2 0/2 0/1 ");
  EXPECT_EQ(seatsOf({"ab", "ab", "ab", "cd"}), "0/2 1/1 0/2 0/1 ");
  EXPECT_EQ(seatsOf({"ab", "", "ba"}), "0/1 0/1 0/1 ");
}

TEST(Gpus, AnOldDriverIsNamed) {
  EXPECT_EQ(whyNoGpu(12020, 12080, false, "No code."),
            "The NVIDIA driver supports CUDA 12.2, and this build was made with CUDA 12.8, so a "
            "newer driver may be needed. No code.");
  EXPECT_EQ(whyNoGpu(13000, 12080, false, "No code."), "No code.");
  EXPECT_EQ(whyNoGpu(0, 13000, false, "No code."), "This machine has no NVIDIA driver.");
}

} // namespace
} // namespace eddyline
