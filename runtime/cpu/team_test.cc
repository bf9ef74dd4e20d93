// The team, its choice between forking and not, and what a launch on it costs.

#include "runtime/cpu/team.h"

#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "runtime/cpu/fork_policy.h"
#include "runtime/include/openacc.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace {
std::atomic<int> allocations;
}  // namespace

// The sanitizers have their own.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void* operator new(size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*unused*/) noexcept { std::free(memory); }
#endif

namespace hetc::runtime {
namespace {

constexpr int kMembers = 4;
const int kSized = setenv("ACC_NUM_CORES", std::to_string(kMembers).c_str(), 1);

TEST(Team, NestedJobsCoverEveryItemOnce) {
  static std::atomic<int> visits[7][9];
  static constexpr TeamBody kInner = [](const void* row, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) ++visits[*static_cast<const int64_t*>(row)][i];
  };
  for (int round = 0; round < 100; ++round) {
    RunOnTeam(
        7,
        [](const void* /*unused*/, int64_t begin, int64_t end) {
          for (int64_t row = begin; row < end; ++row) RunOnTeam(9, kInner, &row);
        },
        nullptr);
  }
  for (const auto& row : visits) {
    for (const auto& count : row) EXPECT_EQ(count, 100);
  }
}

TEST(Team, EachOfManyTinyJobsIsDoneOnceWithItsOwnContext) {
  static int64_t sums[kMembers + 1];
  static constexpr TeamBody kAdd = [](const void* job, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) sums[i] += *static_cast<const int64_t*>(job);
  };
  for (int64_t job = 1; job <= 100000; ++job) {
    RunOnTeam(kMembers + 1, kAdd, &job, sizeof job);
    for (const int64_t sum : sums) ASSERT_EQ(sum, job * (job + 1) / 2);
  }
}

pthread_t threads[kMembers];

// Returns only if all the shares run at the same time.
void Meet() {
  static std::atomic<int> arrived;
  arrived = 0;
  const TeamBody meet = [](const void* /*unused*/, int64_t begin, int64_t /*unused*/) {
    threads[begin] = pthread_self();
    for (++arrived; arrived < kMembers;) sched_yield();
  };
  RunOnTeam(kMembers, meet, nullptr);
}

TEST(Team, AllMembersComeToALongJobAfterTinyOnes) {
  for (int job = 0; job < 10000; ++job)
    RunOnTeam(kMembers, [](const void*, int64_t, int64_t) {}, nullptr);
  Meet();
  EXPECT_EQ(threads[0], pthread_self());
  EXPECT_EQ(std::set(std::begin(threads), std::end(threads)).size(), kMembers);
}

int ThreadsAwake() {
  int awake = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task.path() / "stat"), status);
    awake += status.find(") R ") != std::string::npos ? 1 : 0;
  }
  return awake;
}

TEST(Team, IdleMembersSleepAndWakeAgain) {
  Meet();
  while (ThreadsAwake() > 1) usleep(1000);
  Meet();
  EXPECT_NE(threads[1], threads[0]);
}

TEST(Team, DoesNotWaitForAMemberThatIsNotRunning) {
  static std::atomic<bool> held;
  static std::atomic<int> items;
  Meet();
  std::signal(SIGUSR1, [](int /*unused*/) {
    for (held = true; held;) sched_yield();
  });
  pthread_kill(threads[2], SIGUSR1);
  while (!held) sched_yield();
  for (int job = 0; job < 1000; ++job) {
    RunOnTeam(9, [](const void*, int64_t begin, int64_t end) { items += end - begin; }, nullptr);
  }
  held = false;
  EXPECT_EQ(items, 9000);
}

// The time of many epochs under `policy`, over that of the quicker way alone.
double Regret(ForkPolicy& policy, double forked_microseconds, double tiny_microseconds) {
  constexpr int kEpochs = 5000;
  double total = 0;
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const double job = policy.tiny() ? tiny_microseconds : forked_microseconds;
    const auto length = static_cast<Ticks>(job * kMicrosecond * ForkPolicy::kJobsInEpoch);
    policy.EndEpoch(length, length);
    total += job;
  }
  return total / kEpochs / std::min(forked_microseconds, tiny_microseconds);
}

TEST(ForkPolicy, FollowsAProgramThroughItsPhases) {
  ForkPolicy policy;
  EXPECT_LT(Regret(policy, 1, 0.1), 1.01);
  EXPECT_LT(Regret(policy, 3, 5), 1.02);
  EXPECT_LT(Regret(policy, 1.2, 0.6), 1.2);
  EXPECT_LT(Regret(policy, 50, 55), 1.001);
  EXPECT_LT(Regret(policy, 6, 11), 1.01);
}

TEST(Launch, AllocatesNothing) {
  RegisterTestKernels();
  acc_set_device_type(acc_device_multicore);
  int values[100] = {1};
  Clauses region = {Slice(kCopy, values, 0, 100)};
  const auto launch = [&] {
    int* data = region.Enter().device();
    const void* copy = hetc_snapshot(nullptr, Queue(), values, sizeof values);
    LaunchKernel(kScale, {static_cast<const int*>(copy), data, 100, 1, 1});
    region.Exit();
  };
  launch();
  const int before = allocations;
  for (int round = 0; round < 1000; ++round) launch();
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(values[0], 1002);
}

}  // namespace
}  // namespace hetc::runtime
