#include "runtime/cpu/team.h"

#include <pthread.h>
#include <sched.h>
#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "runtime/cpu/fork_policy.h"
#include "runtime/cpu/machine.h"
#include "runtime/cpu/waiting.h"
#include "runtime/error.h"

namespace hetc::runtime {
namespace {

// Processors fetch cache lines in pairs.
constexpr size_t kLine = 64;
constexpr size_t kApart = 2 * kLine;

// A member that is running has claimed its share by this long after the caller has ended its own.
constexpr Ticks kGrace = 2 * kMicrosecond;
// An idle member spins for the first time, then offers its core to others, and sleeps at the
// second.
constexpr Ticks kEagerIdling = 20 * kMicrosecond;
constexpr Ticks kIdling = 500 * kMicrosecond;
// The caller spins this long for a share that has begun. Its thread may have lost its core.
constexpr Ticks kJoinSpin = 100 * kMicrosecond;
// While jobs are tiny, members look this often for one that has turned out not to be.
constexpr Ticks kGlanceForEachMember = 4 * kMicrosecond;
constexpr Ticks kLongestGlance = 32 * kMicrosecond;

uint32_t FloatMode() { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }

struct Job {
  void RunShare(int64_t member, int64_t members) const {
    if (end - begin == members) return body(context, begin + member, begin + member + 1);
    const int64_t share = (end - begin) / members;
    const int64_t extra = (end - begin) % members;
    const int64_t first = begin + member * share + std::min(member, extra);
    const int64_t last = first + share + (member < extra ? 1 : 0);
    if (first < last) body(context, first, last);
  }

  TeamBody body;
  const void* context;
  int64_t begin;
  int64_t end;
  uint32_t float_mode;  // The caller's rounding and denormal modes hold on every member.
};

// One member's part of each job. Jobs are numbered from 1.
struct Share {
  // Exactly one thread succeeds for each job, which then lasts until that thread has finished.
  bool Claim(uint64_t job) {
    uint64_t previous = job - 1;
    return claimed.load(std::memory_order_relaxed) == previous &&
           claimed.compare_exchange_strong(previous, job);
  }

  // These are apart so that `claimed` stays in its member's cache while the caller waits.
  alignas(kApart) std::atomic<uint64_t> claimed = 0;
  alignas(kApart) std::atomic<uint64_t> finished = 0;
  alignas(kApart) bool member_was_late = false;  // Only the caller uses it.
};

class Team {
 public:
  bool TryAcquire() { return !busy_.exchange(true, std::memory_order_acquire); }

  // Runs a job on the acquired team, and releases it.
  void Run(const Job& job, size_t context_bytes) {
    if (shares_ == nullptr) Start();
    const uint64_t number = ++jobs_;
    if (number % ForkPolicy::kJobsInEpoch == 0) {
      const Ticks now = Now();
      policy_.EndEpoch(now - std::exchange(epoch_start_, now),
                       std::exchange(sampled_, 0) * ForkPolicy::kJobsInSample);
    }
    const bool tiny = policy_.tiny();
    const bool is_timed = number % ForkPolicy::kJobsInSample == 0;
    if (is_timed) sampled_ -= Now();
    Post(job, tiny ? 0 : context_bytes, number * kPostings + (tiny ? kTiny : 0));
    job.RunShare(0, size_);
    TakeOverLateShares(job, number, tiny);
    Join(number);
    if (is_timed) sampled_ += Now();
    busy_.store(false, std::memory_order_release);
  }

 private:
  // What `posted_` holds beside the job's number.
  enum : uint64_t { kTiny = 1, kHelpWanted = 2, kPostings = 4 };

  void Start();

  void Post(Job job, size_t context_bytes, uint64_t posting) {
    if (context_bytes != 0) job.context = std::memcpy(context_, job.context, context_bytes);
    job_ = job;
    posted_ = posting;
    job_bell_.Ring();
  }

  void TakeOverLateShares(const Job& job, uint64_t number, bool tiny) {
    bool any_late = tiny;
    for (int member = 1; member < size_; ++member) {
      Share& share = shares_[member];
      const Ticks grace = any_late || share.member_was_late ? 0 : kGrace;
      share.member_was_late =
          !SpinUntil(grace, [&] { return share.finished == number; }) && share.Claim(number);
      if (!share.member_was_late) continue;
      if (!any_late && member + 1 < size_) posted_ = number * kPostings + kHelpWanted;
      any_late = true;
      job.RunShare(member, size_);
      share.finished.store(number, std::memory_order_relaxed);
    }
  }

  void Join(uint64_t number) {
    for (int member = 1; member < size_; ++member) {
      const auto finished = [&] { return shares_[member].finished == number; };
      if (!SpinUntil(kJoinSpin, finished)) join_bell_.SleepUntil(finished);
    }
  }

  [[noreturn]] void Serve() {
    const int member = ++members_;
    const Ticks glance = std::min(kGlanceForEachMember * (size_ - 1), kLongestGlance);
    for (uint64_t seen = 0;;) {
      seen = AwaitPosting(seen);
      if ((seen & kTiny) != 0) {
        sched_yield();
        SpinUntil(glance, [] { return false; });
      } else {
        for (size_t at = 0; at < sizeof context_; at += kLine) __builtin_prefetch(&context_[at]);
      }
      const int candidates = (seen & kHelpWanted) != 0 ? size_ : 1;
      for (int i = 0; i < candidates; ++i) {
        const int owner = member + i < size_ ? member + i : member + i - size_;
        if (owner != 0) TryShare(owner, seen / kPostings);
      }
    }
  }

  uint64_t AwaitPosting(uint64_t seen) {
    const auto is_new = [&] { return posted_ != seen; };
    for (Ticks idled = 0; !SpinUntil(idled == 0 ? kEagerIdling : kGrace, is_new);) {
      const Ticks start = Now();
      sched_yield();
      idled += kGrace + Now() - start;
      if (idled > kIdling) job_bell_.SleepUntil(is_new);
    }
    return posted_;
  }

  void TryShare(int owner, uint64_t number) {
    if (!shares_[owner].Claim(number)) return;
    const Job job = job_;
    if (FloatMode() != job.float_mode) _mm_setcsr(job.float_mode);
    job.RunShare(owner, size_);
    shares_[owner].finished = number;
    join_bell_.Ring();
  }

  // All that a fork moves between caches.
  alignas(kApart) std::atomic<uint64_t> posted_ = 0;
  Job job_ = {};
  alignas(16) char context_[kMostContextBytes] = {};

  // Seldom written.
  alignas(kApart) Share* shares_ = nullptr;
  int size_ = 0;
  std::atomic<int> members_ = 0;
  Bell job_bell_;
  Bell join_bell_;

  // The caller's.
  alignas(kApart) std::atomic<bool> busy_ = false;
  uint64_t jobs_ = 0;
  Ticks epoch_start_ = 0;
  Ticks sampled_ = 0;
  ForkPolicy policy_;
};

constinit Team team;

void Team::Start() {
  // The child of a fork has none of the threads.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { new (&team) Team; });
  size_ = TeamSize();
  shares_ = new Share[size_];  // The threads never end.
  for (int member = 1; member < size_; ++member) {
    StartThread([](void* /*unused*/) -> void* { team.Serve(); }, nullptr);
  }
}

}  // namespace

int TeamSize() {
  static const int size = [] {
    const auto asked = IntegerFromEnvironment("ACC_NUM_CORES", 1, 4096);
    const int cores = UsableCores();  // It may widen the affinity mask, which any team needs.
    return asked ? static_cast<int>(*asked) : cores;
  }();
  return size;
}

void RunOnTeam(int64_t count, TeamBody body, const void* context, size_t context_bytes) {
  if (TeamSize() == 1) return body(context, 0, count);
  for (int64_t next = 0; next < count; ++next) {
    if (count - next > 1 && team.TryAcquire()) {
      return team.Run({body, context, next, count, FloatMode()}, context_bytes);
    }
    body(context, next, next + 1);
  }
}

}  // namespace hetc::runtime
