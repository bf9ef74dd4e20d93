// What every back end must do: first as a bare device, then under the runtime's ABI and API.

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/device_choice.h"
#include "runtime/device_types.h"
#include "runtime/include/openacc.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace hetc::runtime {
namespace {

using Ints = std::vector<int>;

Ints Sequence(int count, int first = 0, int step = 1) {
  Ints values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

size_t BytesOf(const Ints& values) { return values.size() * sizeof(int); }

class Conformance : public testing::TestWithParam<acc_device_t> {
 protected:
  void SetUp() override {
    RegisterTestKernels();
    if (acc_get_num_devices(GetParam()) == 0) GTEST_SKIP() << "no such device here";
    acc_init_device(0, GetParam());
  }

  static Device& device() { return CurrentDevice(&kSite).device(); }

  static auto Allocate(size_t bytes) {
    const auto free = [bytes](int* memory) { device().Free(memory, bytes); };
    return std::unique_ptr<int, decltype(free)>(static_cast<int*>(device().Allocate(&kSite, bytes)),
                                                free);
  }

  static Ints Read(Stream& stream, const int* memory, int count) {
    Ints values(count);
    stream.Copy(&kSite, {Direction::kToHost, values.data(), memory, BytesOf(values)});
    stream.Synchronize(&kSite);
    return values;
  }
};

TEST_P(Conformance, DescribesItself) {
  EXPECT_EQ(acc_get_device_type(), GetParam());
  EXPECT_STRNE(acc_get_property_string(0, GetParam(), acc_property_name), "");
  EXPECT_GT(device().FreeBytes(), 0U);
  EXPECT_LE(device().FreeBytes(), acc_get_property(0, GetParam(), acc_property_memory));
}

TEST_P(Conformance, AllocatesAlignedMemoryOrNone) {
  EXPECT_EQ(reinterpret_cast<uintptr_t>(Allocate(24).get()) % 256, 0U);
  EXPECT_EQ(device().Allocate(&kSite, size_t{1} << 50), nullptr);
  EXPECT_EQ(acc_malloc(SIZE_MAX), nullptr);
}

TEST_P(Conformance, StreamsCopyZeroAndSendInOrder) {
  for (const bool asynchronous : {false, true}) {
    const auto stream = device().NewStream(&kSite, asynchronous);
    const auto memory = Allocate(8 * sizeof(int));
    const Ints values = Sequence(4, 1);
    int sent = 9;
    stream->Copy(&kSite, {Direction::kToDevice, memory.get(), values.data(), BytesOf(values)});
    stream->Copy(&kSite, {Direction::kOnDevice, memory.get() + 4, memory.get(), BytesOf(values)});
    stream->Zero(&kSite, memory.get() + 1, 2 * sizeof(int));
    stream->Send(&kSite, memory.get() + 7, &sent, sizeof sent);
    sent = -1;
    EXPECT_EQ(Read(*stream, memory.get(), 8), (Ints{1, 0, 0, 4, 1, 2, 3, 9}));
    EXPECT_EQ(stream->Mark(), nullptr);
  }
}

TEST_P(Conformance, StreamsCopyRows) {
  const auto stream = device().NewStream(&kSite, true);
  const auto memory = Allocate(9 * sizeof(int));
  Ints values = Sequence(9, 1);
  stream->Zero(&kSite, memory.get(), BytesOf(values));
  stream->Copy(&kSite, {Direction::kToDevice, memory.get() + 1, &values[1], 8, 3, 12});
  EXPECT_EQ(Read(*stream, memory.get(), 9), (Ints{0, 2, 3, 0, 5, 6, 0, 8, 9}));
  stream->Copy(&kSite, {Direction::kToHost, values.data(), memory.get(), 4, 2, 12});
  stream->Synchronize(&kSite);
  EXPECT_EQ(values, (Ints{0, 2, 3, 0, 5, 6, 7, 8, 9}));
}

TEST_P(Conformance, OneStreamWaitsForAnother) {
  constexpr int kCount = 1 << 22;
  const auto first = device().NewStream(&kSite, true);
  const auto second = device().NewStream(&kSite, true);
  const auto memory = Allocate(kCount * sizeof(int));
  const int last = 5;
  for (int i = 0; i < 8; ++i) first->Zero(&kSite, memory.get(), kCount * sizeof(int));
  first->Send(&kSite, memory.get(), &last, sizeof last);
  const auto marker = first->Mark();
  if (marker != nullptr) second->After(&kSite, marker);
  EXPECT_EQ(Read(*second, memory.get(), 1), Ints{last});
  EXPECT_TRUE(marker == nullptr || marker->Reached());
}

TEST_P(Conformance, RunsLoopsOfEveryLengthAndShape) {
  for (const int count : {0, 1, 33, 100003}) {
    for (const HetcSizes& sizes : {HetcSizes{}, HetcSizes{{3}, 0, 40}, HetcSizes{{1}, 7, 5000}}) {
      Ints values = Sequence(count);
      Clauses region = {Slice(kCopy, values.data(), 0, count)};
      int* data = region.Enter().device();
      LaunchKernel(kScale, {data, data, count, 3, 1}, kHetcAsyncSync, sizes);
      region.Exit();
      EXPECT_TRUE(values == Sequence(count, 1, 3)) << count;
    }
  }
}

TEST_P(Conformance, RunsStagesInOrder) {
  Ints values = Sequence(1000);
  Clauses region = {Slice(kCopy, values.data(), 0, 1000)};
  int* data = region.Enter().device();
  LaunchKernel(kScaleTwice, {data, data, 1000, 2, 1});
  region.Exit();
  EXPECT_EQ(values, Sequence(1000, 3, 4));
}

TEST_P(Conformance, ReducesAcrossLanesAndGangs) {
  Ints values = Sequence(50000);
  for (const int lanes : {0, 32, 1024}) {
    int sum = 7;
    Clauses region = {Slice(kHetcToDevice, values.data(), 0, 50000), Slice(kCopy, &sum, 0, 1)};
    region.Enter();
    LaunchKernel(kSum, {region.device(0), region.device(1), 50000}, kHetcAsyncSync, {{}, 0, lanes});
    region.Exit();
    EXPECT_EQ(sum, std::accumulate(values.begin(), values.end(), 7));
  }
}

TEST_P(Conformance, RunsEachGangOnceWithScratchAndGlobals) {
  for (const int64_t async : {kHetcAsyncSync, int64_t{1}}) {
    global_value = 100 + static_cast<int>(async);
    Ints counts(30, -1);
    if (device().info().shares_memory) counts.assign(30, 0);
    Clauses region = {Slice(kHetcZero | kHetcToHost, counts.data(), 0, 30)};
    LaunchKernel(kCountGangs, {nullptr, region.Enter(async).device()}, async, {{5, 3, 2}});
    region.Exit(async);
    acc_wait_all();
    EXPECT_EQ(counts, Sequence(30, global_value));
  }
}

TEST_P(Conformance, SnapshotsKeepTheValueAtTheLaunch) {
  Ints totals(64);
  Clauses region = {Slice(kCopy, totals.data(), 0, 64)};
  int* data = region.Enter().device();
  for (int i = 0; i < 64; ++i) {
    const auto* value = static_cast<const int*>(hetc_snapshot(&kSite, Queue(i % 2), &i, sizeof i));
    LaunchKernel(kScale, {value, data + i, 1}, i % 2);
  }
  acc_wait_all();
  region.Exit();
  EXPECT_EQ(totals, Sequence(64));
}

TEST_P(Conformance, QueuesKeepOrderAndWaitForEachOther) {
  constexpr int kCount = 200000;
  Ints values = Sequence(kCount);
  Clauses region = {Slice(kCopy, values.data(), 0, kCount)};
  int* data = region.Enter(0).device();
  for (int round = 0; round < 20; ++round) {
    LaunchKernel(kScale, {data, data, kCount, -1, round % 2}, round % 3);
    acc_wait_async(round % 3, (round + 1) % 3);
  }
  acc_wait_all_async(7);
  region.Exit(7);
  int queues[] = {acc_async_sync, 7};
  EXPECT_EQ(acc_wait_any(2, queues), 1);
  EXPECT_TRUE(acc_async_test(7));
  EXPECT_TRUE(acc_async_test_all());
  EXPECT_TRUE(values == Sequence(kCount, 10));
}

TEST_P(Conformance, ServesSeveralHostThreads) {
  std::vector<Ints> results(4, Sequence(5000));
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&values = results[t], type = GetParam(), async = t < 2 ? t : -2] {
      acc_set_device_type(type);
      for (int round = 0; round < 50; ++round) {
        Clauses region = {Slice(kCopy, values.data(), 0, 5000)};
        int* data = region.Enter(async).device();
        LaunchKernel(kScale, {data, data, 5000, 1, 1}, async);
        region.Exit(async);
      }
      acc_wait(async);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Ints& values : results) EXPECT_TRUE(values == Sequence(5000, 50));
}

TEST_P(Conformance, CopiesBetweenDevices) {
  const int other = acc_get_num_devices(GetParam()) - 1;
  Ints from = Sequence(100, 5);
  Ints to(100);
  acc_copyin(from.data(), BytesOf(from));
  acc_set_device_num(other, GetParam());
  acc_create(to.data(), BytesOf(to));
  acc_memcpy_d2d(to.data(), from.data(), BytesOf(to), other, 0);
  acc_copyout(to.data(), BytesOf(to));
  acc_set_device_num(0, GetParam());
  acc_delete(from.data(), BytesOf(from));
  EXPECT_EQ(to, from);
}

TEST_P(Conformance, WorksAgainAfterShutdown) {
  int value = 1;
  acc_copyin_async(&value, sizeof value, 3);
  acc_shutdown(GetParam());
  EXPECT_EQ(acc_is_present(&value, sizeof value) != 0, device().info().shares_memory);
  auto* data = static_cast<int*>(acc_malloc(sizeof value));
  acc_memcpy_to_device(data, &value, sizeof value);
  LaunchKernel(kScale, {data, data, 1, 5, 1}, 3);
  acc_memcpy_from_device_async(&value, data, sizeof value, 3);
  acc_wait(3);
  acc_free(data);
  EXPECT_EQ(value, 6);
}

// Otherwise a back end that finds nothing, or never registers, would pass by being skipped.
TEST(ConformanceProgram, HasADeviceOtherThanTheHost) {
  RegisterTestKernels();
  EXPECT_GT(acc_get_num_devices(acc_device_not_host), 0);
}

std::vector<acc_device_t> TypesWithBackEnds() {
  std::vector<acc_device_t> types;
  for (const DeviceType& known : DeviceTypes()) {
    if (known.find_devices != nullptr) types.push_back(static_cast<acc_device_t>(known.type));
  }
  return types;
}

INSTANTIATE_TEST_SUITE_P(BackEnds, Conformance, testing::ValuesIn(TypesWithBackEnds()),
                         [](const auto& test) { return DeviceTypeName(test.param); });

}  // namespace
}  // namespace hetc::runtime
