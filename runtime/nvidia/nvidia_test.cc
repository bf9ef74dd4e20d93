// The `nvidia` back end on the mock driver, which puts all work off until the host waits for it.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <span>
#include <thread>
#include <vector>

#include "runtime/include/openacc.h"
#include "runtime/nvidia/cuda_driver.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"
#include "tests/mock_cuda/mock_cuda.h"

namespace hetc::runtime {
namespace {

using Ints = std::vector<int>;

// What the driver has counted since this was made.
class Count {
 public:
  explicit Count(const char* name) : name_(name), before_(mock_cuda_count(name)) {}
  int64_t operator*() const { return mock_cuda_count(name_) - before_; }

 private:
  const char* name_;
  int64_t before_;
};

Ints Sequence(int count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Adds one to the last element on the device.
void Bump(int* device, int count, int64_t async) {
  LaunchKernel(kScale, {device + count - 1, device + count - 1, 1, 1, 1}, async);
}

class Nvidia : public testing::Test {
 protected:
  void SetUp() override {
    RegisterTestKernels();
    acc_init_device(0, acc_device_nvidia);
  }
};

// First, before any buffer is pinned.
TEST_F(Nvidia, CopiesWithoutPinnedMemory) {
  constexpr int kCount = 3 << 20;
  mock_cuda_fail("cuMemHostAlloc", cuda::kOutOfMemory);
  for (const int64_t async : {kHetcAsyncSync, int64_t{20}}) {
    Ints values(kCount, 5);
    Clauses region = {Slice(kCopy, values.data(), 0, kCount)};
    Bump(region.Enter(async).device(), kCount, async);
    region.Exit(async);
    acc_wait_all();
    EXPECT_EQ(values.back(), 6);
  }
  mock_cuda_fail("cuMemHostAlloc", 0);
}

TEST_F(Nvidia, QueuedTransfersDoNotHoldTheHostUp) {
  for (const int count : {1, 5000, 100003, 9000001}) {
    Ints values = Sequence(count);
    const Count waits("waits");
    Clauses region = {Slice(kCopy, values.data(), 0, count)};
    Bump(region.Enter(1).device(), count, 1);
    region.Exit(1);
    EXPECT_EQ(*waits, 0) << count;
    EXPECT_EQ(values.back(), count - 1);
    acc_wait(1);
    EXPECT_EQ(values.back()--, count);
    EXPECT_TRUE(values == Sequence(count));
  }
}

TEST_F(Nvidia, AnUploadFollowsTheDownloadOfItsSource) {
  for (const int count : {1, 100003}) {
    Ints values(count);
    const size_t bytes = count * sizeof(int);
    auto* first = static_cast<int*>(acc_copyin(values.data(), bytes));
    auto* second = static_cast<int*>(acc_malloc(bytes));
    const Count waits("waits");
    Bump(first, count, 1);
    acc_update_self_async(values.data(), bytes, 1);
    acc_wait_async(1, 2);
    acc_memcpy_to_device_async(second, values.data(), bytes, 2);
    Bump(second, count, 2);
    acc_memcpy_from_device_async(values.data(), second, bytes, 2);
    EXPECT_EQ(*waits, 0);
    acc_wait(2);
    EXPECT_EQ(values.back(), 2);
    acc_free(second);
    acc_delete(values.data(), bytes);
  }
}

TEST_F(Nvidia, UploadsReadTheirSourcesAtOnceHoweverManyAreQueued) {
  constexpr int kRows = 100;
  constexpr int kCount = 20000;
  auto* device = static_cast<int*>(acc_malloc(kRows * kCount * sizeof(int)));
  for (int row = 0; row < kRows; ++row) {
    const Ints values = Sequence(kCount, row * kCount);
    acc_memcpy_to_device_async(device + row * kCount, values.data(), kCount * sizeof(int), row % 3);
  }
  acc_wait_all();
  Ints values(kRows * kCount);
  acc_memcpy_from_device(values.data(), device, values.size() * sizeof(int));
  EXPECT_TRUE(values == Sequence(kRows * kCount));
  acc_free(device);
}

TEST_F(Nvidia, LargeAndStridedTransfersGoThroughPinnedMemory) {
  const struct {
    int run, rows;
  } shapes[] = {{2500001, 1}, {1001, 2200}, {1100001, 2}};
  for (const auto [run, rows] : shapes) {
    for (const int64_t async : {kHetcAsyncSync, int64_t{1}}) {
      const int64_t pitch = run + 3;
      Ints values = Sequence(pitch * rows);
      const Count pageable("pageable bytes");
      Clauses region = {{kCopy, values.data(), {{0, 4 * run, 1, 0}, {0, rows, 4 * pitch, 0}}}};
      region.Enter(async);
      acc_wait_all();
      Ints expected = values;
      for (int row = 0; row < rows; ++row) std::fill_n(&expected[row * pitch + run], 3, -1);
      std::ranges::fill(values, -1);
      region.Exit(async);
      acc_wait_all();
      EXPECT_TRUE(values == expected) << run;
      EXPECT_EQ(*pageable, 0);
    }
  }
}

TEST_F(Nvidia, CopiesPinnedMemoryDirectly) {
  constexpr int kCount = 100000;
  void* memory = nullptr;
  ASSERT_EQ(cuda::driver.cuMemHostAlloc(&memory, kCount * sizeof(int), 0), cuda::kSuccess);
  const std::span values(static_cast<int*>(memory), kCount);
  values.back() = 1;
  const Count calls("cuLaunchHostFunc");
  for (int round = 0; round < 2; ++round) {
    Clauses region = {Slice(kCopy, values.data(), 0, kCount)};
    Bump(region.Enter(1).device(), kCount, 1);
    region.Exit(1);
  }
  acc_wait(1);
  EXPECT_EQ(values.back(), 3);
  EXPECT_EQ(*calls, 0);
}

TEST_F(Nvidia, WaitingForTheStreamIsWaitingForTheQueue) {
  int value = 1;
  Clauses region = {Slice(kCopy, &value, 0, 1)};
  Bump(region.Enter(4).device(), 1, 4);
  region.Exit(4);
  void* stream = acc_get_cuda_stream(4);
  cuda::driver.cuStreamSynchronize(stream);
  EXPECT_EQ(value, 2);
  cuda::driver.cuLaunchHostFunc(stream, [](void* at) { ++*static_cast<int*>(at); }, &value);
  acc_wait(4);
  EXPECT_EQ(value, 3);
}

TEST_F(Nvidia, AReductionWaitsOnceAndAllocatesNothing) {
  Ints values = Sequence(100);
  auto* device = static_cast<int*>(acc_copyin(values.data(), 100 * sizeof(int)));
  const auto reduce = [&] {
    int sum = 0;
    int other = 0;
    Clauses region = {Slice(kCopy | kHetcImplicit, &sum, 0, 1),
                      Slice(kCopy | kHetcImplicit, &other, 0, 1)};
    LaunchKernel(kSum, {device, region.Enter().device(), 100});
    region.Exit();
    return sum;
  };
  EXPECT_EQ(reduce(), 4950);
  const Count waits("waits");
  const Count allocations("cuMemAlloc");
  const Count pins("cuMemHostAlloc");
  EXPECT_EQ(reduce(), 4950);
  EXPECT_EQ(*waits, 1);
  EXPECT_EQ(*allocations + *pins, 0);
  acc_delete(values.data(), 100 * sizeof(int));
}

TEST_F(Nvidia, QueuedRegionsNeitherWaitNorAllocate) {
  constexpr int kRounds = 300;
  Ints totals(kRounds);
  Clauses data = {Slice(kCopy, totals.data(), 0, kRounds)};
  int* device = data.Enter().device();
  const Count waits("waits");
  const Count allocations("cuMemAlloc");
  const Count events("cuEventRecord");
  for (int i = 0; i < kRounds; ++i) {
    const auto* value = static_cast<const int*>(hetc_snapshot(&kSite, Queue(i % 2), &i, sizeof i));
    LaunchKernel(kScale, {value, device + i, 1}, i % 2);
  }
  EXPECT_EQ(*events, 0);
  for (int i = 0; i < kRounds; ++i) {
    int addend = i;
    Clauses region = {Slice(kHetcToDevice | kHetcImplicit, &addend, 0, 1)};
    LaunchKernel(kSum, {region.Enter(i % 2).device(), device + i, 1}, i % 2, {{1}, 0, 32});
    region.Exit(i % 2);
  }
  EXPECT_EQ(*waits, 0);
  EXPECT_LE(*allocations, 1);
  acc_wait_all();
  data.Exit();
  for (int i = 0; i < kRounds; ++i) ASSERT_EQ(totals[i], 2 * i);
}

TEST_F(Nvidia, ChainedRegionsAreAwaitedOnlyWhenTheHostCouldTell) {
  void* pinned = nullptr;
  cuda::driver.cuMemHostAlloc(&pinned, sizeof(int), 0);
  int value = 0;
  Clauses data = {Slice(kCopy, &value, 0, 1)};
  int* device = data.Enter().device();
  const auto step = [&] {
    Clauses region = {Slice(kHetcPresent, &value, 0, 1)};
    region.Enter();
    hetc_chain_next();
    Bump(region.device(), 1, kHetcAsyncSync);
    region.Exit();
    hetc_chain_touch(&value, sizeof value, 1);
  };
  const Count waits("waits");
  for (int i = 0; i < 9; ++i) step();
  EXPECT_EQ(*waits, 0);
  hetc_chain_touch(pinned, sizeof(int), 0);
  EXPECT_EQ(*waits, 1);
  step();
  hetc_chain_finish();
  EXPECT_EQ(*waits, 2);
  step();
  LaunchKernel(kScale, {device, device, 1, 2}, 1);
  acc_wait(1);
  step();
  data.Exit();
  EXPECT_EQ(value, 23);
  hetc_chain_finish();
}

TEST_F(Nvidia, AQueuedExitFollowsAnotherThreadsChainedRegion) {
  int value = 1;
  acc_copyin(&value, sizeof value);
  Clauses region = {Slice(kCopy, &value, 0, 1)};
  region.Enter();
  hetc_chain_next();
  Bump(region.device(), 1, kHetcAsyncSync);
  region.Exit();
  std::thread([&] {
    acc_set_device_num(0, acc_device_nvidia);
    acc_copyout_async(&value, sizeof value, 1);
    acc_wait(1);
  }).join();
  hetc_chain_finish();
  EXPECT_EQ(value, 2);
}

TEST_F(Nvidia, SaysThatADriverWhichHasShutDownLosesWork) {
  const auto run = [] {
    mock_cuda_fail("cuLaunchKernel", cuda::kDeinitialized);
    LaunchKernel(kScale, {});
    std::_Exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "warning: scale.c:1: .*has shut down");
}

TEST_F(Nvidia, ShutdownGivesAllMemoryBack) {
  int value = 1;
  Clauses region = {Slice(kCopy, &value, 0, 1)};
  hetc_snapshot(&kSite, Queue(1), &value, sizeof value);
  Bump(region.Enter(1).device(), 1, 1);
  acc_shutdown(acc_device_nvidia);
  acc_init_device(0, acc_device_nvidia);
  size_t free = 0;
  size_t total = 0;
  cuda::driver.cuMemGetInfo(&free, &total);
  EXPECT_EQ(free, total);
}

}  // namespace
}  // namespace hetc::runtime
