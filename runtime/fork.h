// What makes `fork` safe while other threads use the runtime: mutexes that the child finds
// unlocked, with what they guard intact, and a way to tell what the process has inherited.

#ifndef HETC_RUNTIME_FORK_H_
#define HETC_RUNTIME_FORK_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

namespace hetc::runtime {

// One more in a child than in its parent, from the first ForkSafe on.
inline constinit std::atomic<int> fork_depth = 0;

// Drivers fork too, to run their compilers. So a mutex that may be held while a GPU's driver works
// is ignored, and the child must not use it.
enum class AtFork : bool { kHeld, kIgnored };

// A thread that forks holds every enlisted one meanwhile.
class ForkLock {
 public:
  ForkLock(const ForkLock&) = delete;
  ForkLock& operator=(const ForkLock&) = delete;

  virtual bool TakeBy(std::chrono::system_clock::time_point deadline) = 0;
  virtual void GiveBack(bool in_child) = 0;

 protected:
  ForkLock() = default;
  ~ForkLock() = default;

  void Enlist();
  void Withdraw();
};

template <typename TimedMutex>
class ForkSafe final : public TimedMutex, private ForkLock {
 public:
  ForkSafe() : ForkSafe(AtFork::kHeld) {}
  explicit ForkSafe(AtFork at_fork) {
    if (at_fork == AtFork::kHeld) Enlist();
  }
  ~ForkSafe() { Withdraw(); }

 private:
  bool TakeBy(std::chrono::system_clock::time_point deadline) override {
    return this->try_lock_until(deadline);
  }

  void GiveBack(bool in_child) override {
    this->unlock();
    // Some kinds remember their owner and their waiters, which are the parent's threads.
    if (in_child) std::construct_at(static_cast<TimedMutex*>(this));
  }
};

using Mutex = ForkSafe<std::timed_mutex>;
using RecursiveMutex = ForkSafe<std::recursive_timed_mutex>;

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_FORK_H_
