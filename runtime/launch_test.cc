// Launch shapes, the choice of an NVIDIA image, and the emulator's barriers.

#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/include/openacc.h"
#include "runtime/launch_shape.h"
#include "runtime/nvidia/nvidia_device.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace hetc::runtime {
namespace {

constexpr uint32_t kAll = kHetcGang | kHetcWorker | kHetcVector;

TEST(LaunchShape, FollowsItsRules) {
  constexpr GridLimits kLimits = {32, 2048, 32, 1000, {5000, 100, 100}, 4096};
  constexpr uint32_t kGangVector = kHetcGang | kHetcVector;
  const struct {
    uint32_t levels;
    uint32_t flags;
    HetcSizes asked;
    HetcNeeds needs;
    std::array<int64_t, 4> gangs_workers_lanes_scratch;
  } rows[] = {
      {0, 0, {{}, 4, 64}, {9}, {1, 1, 1, 0}},
      {0, 0, {{7}}, {9}, {7, 1, 1, 0}},
      {kHetcGang, 0, {}, {9}, {9, 1, 1, 0}},
      {kHetcGang, 0, {}, {0}, {1, 1, 1, 0}},
      {kHetcGang, 0, {}, {INT64_MAX}, {1000, 1, 1, 0}},
      {kHetcGang, 0, {{9000}}, {}, {5000, 1, 1, 0}},
      {kHetcWorker, 0, {{}, 4}, {}, {1, 32, 1, 0}},
      {kHetcWorker, 0, {{}, 1}, {}, {1, 1, 1, 0}},
      {kGangVector, 0, {}, {129}, {2, 1, 128, 0}},
      {kGangVector, 0, {{}, 0, 33}, {129}, {3, 1, 64, 0}},
      {kGangVector, 0, {{}, 0, INT64_MAX}, {129}, {1, 1, 512, 0}},
      {kGangVector, 0, {}, {-1}, {16, 1, 128, 0}},
      {kGangVector, kHetcCombinesGangs, {}, {99999}, {16, 1, 128, 0}},
      {kAll, kHetcWarpPerWorker, {{}, 0, 256}, {256}, {2, 4, 32, 0}},
      {kAll, 0, {{}, 100, 64}, {1}, {1, 8, 64, 0}},
      {kAll, kHetcWarpPerWorker, {}, {99999, 8, 4, 8}, {3, 4, 32, 3144}},
  };
  for (const auto& row : rows) {
    const HetcDeviceKernel code = {.kernel = &kScale,
                                   .levels = row.levels,
                                   .gang_loop_levels = row.levels,
                                   .flags = row.flags};
    const auto [sizes, scratch] = ChooseShape({&code, nullptr, 512}, row.asked, row.needs, kLimits);
    EXPECT_EQ(
        (std::array{sizes.gangs[0], sizes.workers, sizes.lanes, static_cast<int64_t>(scratch)}),
        row.gangs_workers_lanes_scratch)
        << "row " << &row - rows;
  }
}

TEST(LaunchShape, FollowsTheKernelsOccupancy) {
  constexpr GridLimits kLimits = {32, 4096, 64, 100000, {100000, 100, 100}, 4096};
  constexpr uint32_t kGangVector = kHetcGang | kHetcVector;
  const struct {
    uint32_t gang_loop_levels;
    uint32_t flags;
    int32_t resident_threads;  // On each of two multiprocessors.
    int64_t iterations;
    std::array<int64_t, 2> gangs_lanes;
  } rows[] = {
      {kGangVector, 0, 2048, 25600, {100, 256}},
      {kGangVector, 0, 2048, 1280, {10, 128}},
      {kGangVector, 0, 640, 25600, {200, 128}},
      {kGangVector, kHetcCombinesGangs, 2048, 99999, {8, 512}},
      {kGangVector, kHetcCombinesGangs, 768, 99999, {6, 256}},
      {kHetcGang, kHetcCombinesGangs, 768, 99999, {12, 128}},
  };
  for (const auto& row : rows) {
    const HetcDeviceKernel code = {.kernel = &kScale,
                                   .levels = kGangVector,
                                   .gang_loop_levels = row.gang_loop_levels,
                                   .flags = row.flags};
    LoadedKernel kernel = {&code, nullptr, 1024};
    for (int i = 0; i < 32; ++i)
      kernel.resident_gangs[i] = row.resident_threads / (32 * i + 32) * 2;
    const HetcSizes sizes = ChooseShape(kernel, {}, {row.iterations}, kLimits).sizes;
    EXPECT_EQ((std::array{sizes.gangs[0], sizes.lanes}), row.gangs_lanes) << "row " << &row - rows;
  }
}

TEST(Nvidia, PrefersItsOwnBinaryThenTheNewestPtx) {
  const auto on = [](int chip, const char* arch, const void* binary = "") {
    return NvidiaSuitability({.arch = arch, .binary = binary, .portable = "", .kernel_count = 1},
                             chip);
  };
  EXPECT_GT(on(86, "sm_86"), on(86, "sm_80"));
  EXPECT_GT(on(90, "sm_90"), on(90, "sm_90", nullptr));
  EXPECT_GT(on(90, "sm_80"), on(90, "sm_75"));
  EXPECT_GT(on(120, "sm_90"), 0);
  EXPECT_EQ(on(80, "sm_90"), 0);
  EXPECT_EQ(on(100, "sm_90a"), 0);
}

// Runs `body` as one block of 64 threads on `emu`.
void RunBlock(void (*body)(const void*), uint32_t flags = kHetcSynchronizes) {
  const HetcKernel kernel = {{"block.c", 5}};
  const HetcDeviceKernel code = {.kernel = &kernel,
                                 .symbol = "block",
                                 .emulated = body,
                                 .levels = kHetcVector,
                                 .flags = flags};
  const HetcImage image = {kHetcAbiVersion, kHetcDeviceEmu, "emu", nullptr, 0, nullptr, &code, 1};
  hetc_register_image(&image);
  acc_set_device_type(acc_device_emu);
  LaunchKernel(kernel, {}, kHetcAsyncSync, {{}, 0, 64});
  hetc_unregister_image(&image);
}

int Lane() { return hetc_emu_thread()->thread_id[0]; }

TEST(Emu, ThreadsThatExitDoNotHoldUpBarriers) {
  static int before;
  static int after;
  RunBlock([](const void* /*unused*/) {
    if (Lane() % 3 != 0 || acc_on_device(acc_device_emu) == 0) return;
    ++before;
    hetc_emu_warp_barrier();
    hetc_emu_block_barrier();
    after += before;
  });
  EXPECT_EQ(after, 22 * 22);
}

TEST(Emu, FaultsAreErrorsWithAPlace) {
  const auto exits = testing::ExitedWithCode(1);
  const auto diverge = [](const void* /*unused*/) {
    Lane() == 3 ? hetc_emu_warp_barrier() : hetc_emu_block_barrier();
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(RunBlock(diverge), exits, "block.c:5: error: divergent barrier");
  EXPECT_EXIT(RunBlock(diverge, 0), exits, "not marked as synchronizing");
  EXPECT_EXIT(RunBlock([](const void* /*unused*/) { hetc_emu_trap(); }), exits,
              "block.c:5: error: the kernel trapped.*kernel block");
}

TEST(Queues, RunBesideTheHostAndEachOther) {
  static std::atomic<int> turn;
  static const HetcKernel kTakeTurn = {
      {"turn.c", 1}, sizeof(Arguments), [](const void* arguments, const HetcGang* /*unused*/) {
        while (turn != static_cast<const Arguments*>(arguments)->count) sched_yield();
        turn += acc_on_device(acc_device_not_host);
      }};
  RegisterTestKernels();
  acc_set_device_type(acc_device_multicore);
  LaunchKernel(kTakeTurn, {.count = 2}, 1);
  LaunchKernel(kTakeTurn, {.count = 1}, 2);
  EXPECT_FALSE(acc_async_test(1));
  EXPECT_FALSE(acc_async_test_all());
  // Memory that queued work may use is not handed out again.
  void* first = acc_malloc(64);
  acc_free(first);
  EXPECT_NE(acc_malloc(64), first);
  turn = 1;
  acc_wait(1);
  EXPECT_EQ(turn, 3);
  acc_wait(2);
  EXPECT_EQ(acc_malloc(64), first);
}

TEST(Queues, KeepUpWithTheHostFromAnUploadToTheNextWait) {
  static std::atomic<bool> done;
  static const HetcKernel kSlow = {{"slow.c", 1}, 0, [](const void*, const HetcGang*) {
                                     usleep(20000);
                                     done = true;
                                   }};
  RegisterTestKernels();
  acc_set_device_type(acc_device_multicore);
  int halo = 0;
  acc_update_device_async(&halo, sizeof halo, 1);
  hetc_snapshot(&kSite, Queue(1), &halo, sizeof halo);
  LaunchKernel(kScale, {}, 1);
  LaunchKernel(kSlow, {}, 1);
  EXPECT_TRUE(done);
  acc_wait(1);
}

}  // namespace
}  // namespace hetc::runtime
