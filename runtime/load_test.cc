// The runtime with many threads, queues, mappings and launches, on `multicore`, `emu` and the mock
// `nvidia`. HETC_TEST_SCALE multiplies the numbers of mappings and launches.

#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/include/openacc.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace hetc::runtime {
namespace {

using Ints = std::vector<int>;

constexpr int kThreads = 8;
constexpr HetcSizes kOneWarp = {{1}, 0, 32};

int64_t Scaled(int64_t count) {
  return count * IntegerFromEnvironment("HETC_TEST_SCALE", 1, 1000).value_or(1);
}

int64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

// Adds one to each value, by way of a snapshot.
void Bump(Ints& values, int64_t async) {
  const auto count = std::ssize(values);
  Clauses region = {Slice(kCopy, values.data(), 0, count)};
  int* data = region.Enter(async).device();
  const int one = 1;
  const auto* copy = static_cast<const int*>(hetc_snapshot(&kSite, Queue(async), &one, sizeof one));
  LaunchKernel(kSum, {copy, data, 1}, async, kOneWarp);
  LaunchKernel(kScale, {data + 1, data + 1, count - 1, 1, 1}, async);
  region.Exit(async);
}

// As the compiler writes a reduction over data that other threads map too.
int Sum(Ints& shared) {
  int sum = 0;
  Clauses region = {Slice(kHetcToDevice, shared.data(), 0, std::ssize(shared)),
                    Slice(kCopy | kHetcImplicit, &sum, 0, 1)};
  region.Enter();
  LaunchKernel(kSum, {region.device(0), region.device(1), std::ssize(shared)}, kHetcAsyncSync,
               kOneWarp);
  region.Exit();
  return sum;
}

class Load : public testing::TestWithParam<acc_device_t> {
 protected:
  void SetUp() override {
    RegisterTestKernels();
    acc_init_device(0, GetParam());
  }
  void TearDown() override { acc_shutdown(GetParam()); }

  template <typename Body>
  static std::vector<std::jthread> StartThreads(Body body) {
    std::vector<std::jthread> threads(kThreads);
    for (int t = 0; t < kThreads; ++t) {
      threads[t] = std::jthread([=, type = GetParam()](const std::stop_token& stop) {
        acc_set_device_type(type);
        body(t, stop);
      });
    }
    return threads;
  }
};

TEST_P(Load, EightThreadsShareQueuesAndData) {
  constexpr int kRounds = 150;
  Ints shared(100, 3);
  StartThreads([&](int thread, const std::stop_token& /*unused*/) {
    Ints own(200);
    for (int round = 0; round < kRounds; ++round) {
      const int queue = (thread + round) % 3;
      Bump(own, queue);
      acc_wait_async(queue, (queue + 1) % 3);
      Bump(own, (queue + 1) % 3);
      acc_free(acc_malloc(100 * thread + 1));
      EXPECT_EQ(Sum(shared), 300);
      acc_async_test(queue);
      if (round % 7 == thread) acc_wait_all();
    }
    acc_wait_all();
    EXPECT_EQ(own, Ints(200, 2 * kRounds));
  });
}

TEST_P(Load, DataThatAnotherThreadHasMappedHasArrived) {
  Ints shared(10, 5);
  int sum = 0;
  Clauses reduction = {Slice(kHetcToDevice, shared.data(), 0, 10),
                       Slice(kCopy | kHetcImplicit, &sum, 0, 1)};
  reduction.Enter();
  Ints seen(10);
  std::jthread([&, type = GetParam()] {
    acc_set_device_type(type);
    Clauses region = {Slice(kHetcToDevice, shared.data(), 0, 10),
                      Slice(kHetcToHost, seen.data(), 0, 10)};
    region.Enter(1);
    LaunchKernel(kScale, {region.device(0), region.device(1), 10}, 1);
    region.Exit(1);
    acc_wait(1);
  }).join();
  reduction.Exit();
  EXPECT_EQ(seen, shared);
}

TEST_P(Load, ChildrenOfAForkUseTheCpuWhileOtherThreadsAreBusy) {
  // What is made on first use is not safe from another thread's fork.
  for (const acc_device_t type : {acc_device_multicore, acc_device_emu, GetParam()}) {
    acc_set_device_type(type);
    Ints values(50);
    Bump(values, 0);
    acc_wait(0);
  }
  const auto threads = StartThreads([](int thread, const std::stop_token& stop) {
    for (Ints own(50); !stop.stop_requested(); acc_wait(thread % 2)) Bump(own, thread % 2);
  });
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      Ints values(50);
      for (const acc_device_t type : {acc_device_multicore, acc_device_emu}) {
        acc_set_device_type(type);
        Bump(values, round % 2);
        acc_wait_all();
      }
      _exit(values == Ints(50, 2) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST_P(Load, ThousandsOfQueuesAreInUseAtOnce) {
  // The queues last as long as the process.
  const auto run = [] {
    Ints values(3000);
    auto* data = static_cast<int*>(acc_copyin(values.data(), values.size() * sizeof(int)));
    StartThreads([&](int thread, const std::stop_token& /*unused*/) {
      for (int i = thread; i < 3000; i += kThreads) {
        LaunchKernel(kScale, {data + i, data + i, 1, 1, 7}, i / 2, kOneWarp);
      }
    });
    acc_wait_all();
    acc_copyout(values.data(), values.size() * sizeof(int));
    _exit(values == Ints(3000, 7) ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_P(Load, MemoryIsFlatOverManyLaunches) {
  const int64_t launches = Scaled(100'000);
  // The mock has no limit to its streams' work, as a driver has.
  const int64_t between_waits = GetParam() == acc_device_nvidia ? 1000 : launches;
  for (const int64_t async : {kHetcAsyncSync, int64_t{1}}) {
    int total = 0;
    Clauses data = {Slice(kCopy, &total, 0, 1)};
    data.Enter();
    Clauses region = {Slice(kHetcPresent, &total, 0, 1)};
    const int64_t before = HeapBytes();
    int64_t most = before;
    for (int64_t i = 1; i <= launches; ++i) {
      int* device = region.Enter(async).device();
      if (i % 8 == 0) hetc_snapshot(&kSite, Queue(async), &i, sizeof i);
      LaunchKernel(kScale, {device, device, 1, 1, 1}, async, kOneWarp);
      region.Exit(async);
      if (i % 10'000 == 0) most = std::max(most, HeapBytes());
      if (i % between_waits == 0) acc_wait_all();
    }
    data.Exit();
    EXPECT_EQ(total, launches);
    EXPECT_LT(most - before, 4 << 20);
    std::printf("%" PRId64 " launches on queue %" PRId64 ": the heap grows by %" PRId64 " KiB\n",
                launches, async, (most - before) >> 10);
  }
}

// Prints how long `action` takes for each of the elements, which it gets in a scattered order.
template <typename Action>
void ForEachScattered(const char* name, int64_t count, Action action) {
  constexpr int64_t kPrime = 7919;
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i) action(i * kPrime % count);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("%" PRId64 " mappings: %s takes %.0f ns\n", count, name, time.count() / count);
}

// They are sections of one array, so they all have one base.
TEST_P(Load, KeepsManyMappings) {
  if (GetParam() == acc_device_multicore) GTEST_SKIP() << "it has no present table";
  for (int64_t count = 1000; count <= Scaled(10'000); count *= 10) {
    Ints values(count);
    std::iota(values.begin(), values.end(), 0);
    const Ints expected = values;
    ForEachScattered("enter data", count, [&](int64_t i) {
      Clauses{Slice(kHetcDynamic | kHetcToDevice, values.data(), i, 1)}.Enter();
      values[i] = -1;
    });
    int64_t found = 0;
    ForEachScattered("acc_is_present", count,
                     [&](int64_t i) { found += acc_is_present(&values[i], sizeof(int)); });
    ForEachScattered("exit data", count, [&](int64_t i) {
      Clauses{Slice(kHetcDynamic | kHetcToHost, values.data(), i, 1)}.Exit();
    });
    EXPECT_EQ(found, count);
    EXPECT_TRUE(values == expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Devices, Load,
                         testing::Values(acc_device_multicore, acc_device_emu, acc_device_nvidia),
                         [](const auto& test) { return DeviceTypeName(test.param); });

}  // namespace
}  // namespace hetc::runtime
