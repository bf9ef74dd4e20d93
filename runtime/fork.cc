#include "runtime/fork.h"

#include <pthread.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "runtime/cpu/running_kernel.h"
#include "runtime/error.h"
#include "runtime/immortal.h"

namespace hetc::runtime {
namespace {

class ForkLocks {
 public:
  ForkLocks() {
    pthread_atfork([] { Immortal<ForkLocks>().TakeAll(); },
                   [] { Immortal<ForkLocks>().GiveAllBack(/*in_child=*/false); },
                   [] { Immortal<ForkLocks>().GiveAllBack(/*in_child=*/true); });
  }

  void Add(ForkLock* added) {
    const std::lock_guard lock(mutex_);
    locks_.push_back(added);
  }

  void Remove(ForkLock* removed) {
    const std::lock_guard lock(mutex_);
    std::erase(locks_, removed);
  }

 private:
  void TakeAll() {
    // Their holders may be waiting for this thread.
    holds_all_ = !Failing() && running_kernel.device_type == 0;
    while (holds_all_ && !TryToTakeAll()) {
    }
  }

  // The holder of one may be waiting for an earlier one, so one that stays busy goes to the front.
  bool TryToTakeAll() {
    constexpr std::chrono::milliseconds kPatience(10);
    mutex_.lock();
    const auto busy = std::ranges::find_if_not(locks_, [&](ForkLock* lock) {
      return lock->TakeBy(std::chrono::system_clock::now() + kPatience);
    });
    if (busy == locks_.end()) return true;
    std::for_each(locks_.begin(), busy, [](ForkLock* lock) { lock->GiveBack(false); });
    std::rotate(locks_.begin(), busy, busy + 1);
    mutex_.unlock();
    // It may also be waiting to make a mutex.
    std::this_thread::sleep_for(kPatience / 100);
    return false;
  }

  void GiveAllBack(bool in_child) {
    if (in_child) ++fork_depth;
    if (!holds_all_) return;
    for (ForkLock* lock : locks_) lock->GiveBack(in_child);
    mutex_.unlock();
  }

  static inline constinit thread_local bool holds_all_ = false;
  std::mutex mutex_;
  std::vector<ForkLock*> locks_;
};

}  // namespace

void ForkLock::Enlist() { Immortal<ForkLocks>().Add(this); }

void ForkLock::Withdraw() { Immortal<ForkLocks>().Remove(this); }

}  // namespace hetc::runtime
