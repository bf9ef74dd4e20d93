// Decides whether the team's jobs are so tiny that they end sooner if they stay on one thread.
// That depends on how far apart the cores are and on the data that would move between them, so it
// tries both ways. One verdict holds for all jobs, since neighbouring ones use the same data.

#ifndef HETC_RUNTIME_CPU_FORK_POLICY_H_
#define HETC_RUNTIME_CPU_FORK_POLICY_H_

#include <algorithm>
#include <cstdint>

#include "runtime/cpu/waiting.h"

namespace hetc::runtime {

class ForkPolicy {
 public:
  static constexpr uint64_t kJobsInEpoch = 120;

  bool tiny() const { return tiny_; }

  // Every so many jobs, one is timed.
  static constexpr uint64_t kJobsInSample = 7;

  // `length` includes what the program did between the jobs, which may use the same data.
  void EndEpoch(Ticks length, Ticks in_jobs) {
    if (on_trial_) return Judge(length);
    if (in_jobs > kForksAreNegligible * (tiny_ ? 2 : 1) || length > 8 * kForksAreNegligible) {
      *this = {};
    } else if (until_trial_ > length) {
      until_trial_ -= length;
    } else if (!tiny_ || length > kForksAreHopeless) {
      to_beat_ = length;
      on_trial_ = true;
      tiny_ = !tiny_;
    }
  }

 private:
  static constexpr Ticks kForksAreNegligible = kJobsInEpoch * 8 * kMicrosecond;
  static constexpr Ticks kForksAreHopeless = kJobsInEpoch * kMicrosecond / 5;
  static constexpr uint64_t kFewestEpochs = 4;
  static constexpr uint64_t kMostEpochs = 256;

  // A new verdict is soon tried again, and one that is confirmed ever more seldom.
  void Judge(Ticks length) {
    const bool won = length < to_beat_ - to_beat_ / 16;
    if (!won) tiny_ = !tiny_;
    epochs_between_trials_ =
        won ? kFewestEpochs : std::min(4 * epochs_between_trials_, kMostEpochs);
    until_trial_ = epochs_between_trials_ * std::min(length, to_beat_);
    on_trial_ = false;
  }

  bool tiny_ = false;
  bool on_trial_ = false;
  Ticks to_beat_ = 0;
  Ticks until_trial_ = 0;
  uint64_t epochs_between_trials_ = kFewestEpochs;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_FORK_POLICY_H_
