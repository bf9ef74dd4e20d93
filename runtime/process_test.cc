// What a process decides once: its device, its tools, and how it ends. Each case runs in a child,
// and this process never touches the runtime.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "runtime/cpu/machine.h"
#include "runtime/cpu/team.h"
#include "runtime/device.h"
#include "runtime/include/acc_prof.h"
#include "runtime/ranks.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace hetc::runtime {
namespace {

using testing::ExitedWithCode;

enum Build : uint8_t { kNothing = 0, kHostOnly = 1, kCpu = 2, kEmu = 4, kGpu = 8 };

void Start(unsigned build, const char* type = "", const char* number = "") {
  setenv("ACC_DEVICE_TYPE", type, 1);
  setenv("ACC_DEVICE_NUM", number, 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  if (build != kNothing) hetc_register_object(kHetcAbiVersion, (build & kCpu) != 0);
  if ((build & kEmu) != 0) hetc_register_image(&kEmuImage);
  if ((build & kGpu) != 0) hetc_register_image(&kPtxImage);
}

TEST(Process, ChoosesItsDevice) {
  const struct {
    unsigned build;
    const char* type;
    const char* number;
    int status;
    const char* says;
  } rows[] = {
      {kNothing, "", "", 0, "took host:0"},
      {kHostOnly, "", "", 0, "took host:0"},
      {kCpu | kEmu | kGpu, "", "", 0, "took multicore:0"},
      {kEmu | kGpu, "", "1", 0, "took emu:1"},
      {kCpu | kEmu, " EMU ", "", 0, "took emu:0"},
      {kCpu, "not_host", "", 0, "took multicore:0"},
      {kGpu, "host", "", 0, "took host:0"},
      {kGpu, "", "", 1, "built for device type nvidia.*ACC_DEVICE_TYPE=host"},
      {kCpu, "emu", "", 1, "asks for device type emu.*not built for it"},
      {kEmu, "multicore", "", 1, "asks for device type multicore"},
      {kCpu, "abacus", "", 1, "ACC_DEVICE_TYPE=abacus names no type"},
      {kEmu, "", "2", 1, "ACC_DEVICE_NUM asks for device 2"},
      {kEmu, "", "x", 1, "ACC_DEVICE_NUM=x is not an integer"},
  };
  for (const auto& row : rows) {
    const auto run = [&] {
      Start(row.build, row.type, row.number);
      const acc_device_t type = acc_get_device_type();
      std::fprintf(stderr, "took %s:%d\n", DeviceTypeName(type), acc_get_device_num(type));
      std::exit(0);
    };
    EXPECT_EXIT(run(), ExitedWithCode(row.status), row.says);
  }
}

TEST(Process, RefusesBadRequests) {
  const auto fails = ExitedWithCode(1);
  EXPECT_EXIT(hetc_register_object(kHetcAbiVersion + 1, 1), fails, "rebuild it");
  EXPECT_EXIT((Start(kCpu), acc_set_device_num(0, acc_device_nvidia)), fails,
              "acc_set_device_num: error: no device of type nvidia");
  EXPECT_EXIT((Start(kEmu), acc_init_device(2, acc_device_emu)), fails, "no device 2 of type emu");
  EXPECT_EXIT((Start(kCpu), Queue(-9)), fails, "test.c:7: error: -9 names no queue");
  EXPECT_EXIT((Start(kCpu), LaunchKernel(kScale, {}, kHetcAsyncSync, {{-1}})), fails, "positive");
  EXPECT_EXIT((setenv("ACC_NUM_CORES", "0", 1), TeamSize()), fails, "ACC_NUM_CORES=0");
  EXPECT_EXIT((setenv("ACC_PROFLIB", "/absent/tool.so", 1), Queue()), fails, "ACC_PROFLIB: ");
}

int ScaledValue(int64_t async) {
  int values[8] = {1, 1, 1, 1, 1, 1, 1, 1};
  Clauses region = {Slice(kCopy, values, 0, 8)};
  int* data = region.Enter(async).device();
  LaunchKernel(kScale, {data, data, 8, 3}, async, {{4}});
  region.Exit(async);
  acc_wait_all();
  return values[7];
}

TEST(Process, Traces) {
  EXPECT_EXIT((setenv("HETC_TRACE", "1", 1), Start(kEmu), std::exit(ScaledValue(2))),
              ExitedWithCode(3),
              "^hetc: upload emu:0 test.c:7 v bytes=32 async=2\n"
              "hetc: launch emu:0 scale.c:1 gangs=4,1,1 workers=1 lanes=128 async=2\n"
              "hetc: download emu:0 test.c:7 v bytes=32 async=2\n$");
}

TEST(Process, ProfilesWhateverALauncherSays) {
  EXPECT_EXIT((setenv("HETC_PROFILE", "1", 1), setenv("PMI_SIZE", "many", 1), Start(kEmu),
               std::exit(ScaledValue(2))),
              ExitedWithCode(3), "hetc: profile of ");
}

void PrintEvent(acc_prof_info* where, acc_event_info* event, acc_api_info* /*unused*/) {
  std::fprintf(stderr, "[%d", where->event_type);
  if (event->event_type == acc_ev_error) std::fprintf(stderr, " %d", event->error_event.error_code);
  std::fputc(']', stderr);
}

TEST(Process, CallsTools) {
  const auto run = [] {
    Start(kEmu);
    for (int kind = 1; kind < acc_ev_last; ++kind) {
      acc_prof_register(static_cast<acc_event_t>(kind), PrintEvent, acc_reg);
    }
    acc_prof_unregister(acc_ev_alloc, PrintEvent, acc_reg);
    acc_callback_unregister(acc_ev_free, nullptr, acc_toggle);
    int absent = ScaledValue(kHetcAsyncSync);
    acc_update_self(&absent, sizeof absent);
  };
  EXPECT_EXIT(run(), ExitedWithCode(1),
              "^.1..2..10..6..20..21..11..16..18..19..17..12..22..23..7..13..24..25..14."
              "acc_update_self: error: .*.100 10.$");
}

TEST(Process, FinishesQueuedWorkAtExit) {
  static const HetcKernel kSlow = {{"slow.c", 1}, 0, [](const void*, const HetcGang*) {
                                     usleep(50000);
                                     std::fputs("done;", stderr);
                                   }};
  const auto run = [] {
    std::atexit([] { LaunchKernel(kSlow, {}, 1); });
    Start(kCpu);
    LaunchKernel(kSlow, {}, 1);
    std::exit(0);
  };
  EXPECT_EXIT(run(), ExitedWithCode(0), "done;done;");
}

TEST(Process, WorksAfterFork) {
  const auto run = [](const char* type) {
    setenv("ACC_NUM_CORES", "3", 1);
    Start(kCpu | kEmu, type);
    ScaledValue(1);
    if (fork() == 0) std::exit(ScaledValue(1) + ScaledValue(kHetcAsyncSync));
    int status = 0;
    wait(&status);
    std::exit(WEXITSTATUS(status) + ScaledValue(1));
  };
  EXPECT_EXIT(run("multicore"), ExitedWithCode(9), "");
  EXPECT_EXIT(run("emu"), ExitedWithCode(9), "");
}

TEST(Machine, TakesTheTightestQuota) {
  const std::string root = testing::TempDir() + "/cgroup" + std::to_string(getpid());
  std::filesystem::create_directories(root + "/a/b");
  EXPECT_EQ(CgroupCores(root, "/a/b"), 0);
  std::ofstream(root + "/a/b/cpu.max") << "max 100000\n";
  std::ofstream(root + "/a/cpu.max") << "250000 100000\n";
  EXPECT_EQ(CgroupCores(root, "/a/b"), 3);
  std::ofstream(root + "/cpu.cfs_quota_us") << "100000\n";
  std::ofstream(root + "/cpu.cfs_period_us") << "50000\n";
  EXPECT_EQ(CgroupCores(root, "/a/b"), 2);
  std::filesystem::remove_all(root);
}

TEST(Machine, RanksShareTheSetsThatTheyAreBoundTo) {
  EXPECT_EQ(CoresOfRank(/*bound=*/64, /*node=*/64, /*ranks=*/4), 16);
  EXPECT_EQ(CoresOfRank(/*bound=*/32, /*node=*/64, /*ranks=*/3), 16);
  EXPECT_EQ(CoresOfRank(/*bound=*/8, /*node=*/64, /*ranks=*/4), 8);
  EXPECT_EQ(CoresOfRank(/*bound=*/2, /*node=*/2, /*ranks=*/5), 1);
}

}  // namespace
}  // namespace hetc::runtime
