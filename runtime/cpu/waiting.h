// The two ways in which a thread of the team waits: spinning against a clock, and sleeping until
// another thread rings.

#ifndef HETC_RUNTIME_CPU_WAITING_H_
#define HETC_RUNTIME_CPU_WAITING_H_

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <cstdint>

namespace hetc::runtime {

// The processor's time stamps. They only decide who does a piece of work, so a round rate will do.
using Ticks = uint64_t;
inline constexpr Ticks kMicrosecond = 2500;

inline Ticks Now() { return __builtin_ia32_rdtsc(); }

// Returns whether `ready()` became true in time.
template <typename Ready>
bool SpinUntil(Ticks patience, Ready ready) {
  if (ready()) return true;
  if (patience == 0) return false;
  for (const Ticks start = Now(); Now() - start < patience;) {
    _mm_pause();
    if (ready()) return true;
  }
  return false;
}

// What the sleepers test, and what is written before Ring, must be sequentially consistent.
class Bell {
 public:
  template <typename Ready>
  void SleepUntil(Ready ready) {
    while (!ready()) {
      const uint32_t seen = state_.fetch_or(kAwaited) | kAwaited;
      if (!ready()) syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, seen, nullptr);
    }
  }

  // One load, unless a thread has gone to sleep since the last time.
  void Ring() {
    uint32_t seen = state_.load();
    if ((seen & kAwaited) != 0 && state_.compare_exchange_strong(seen, seen + 1)) {
      syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, INT32_MAX);
    }
  }

 private:
  static constexpr uint32_t kAwaited = 1;  // The other bits count the rings.
  std::atomic<uint32_t> state_ = 0;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_WAITING_H_
