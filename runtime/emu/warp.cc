#include "runtime/emu/warp.h"

#include <algorithm>
#include <bit>

namespace hetc::runtime {
namespace {

template <typename Visit>
void ForEachLane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace

LaneMask Warp::LanesWithKey(LaneMask lanes, uint64_t key) const {
  LaneMask found = 0;
  ForEachLane(lanes, [&](int lane) { found |= LaneMask{keys_[lane] == key} << lane; });
  return found;
}

void Warp::Release(LaneMask group) {
  ForEachLane(group, [&](int lane) {
    offers_.values[lane] = values_[lane];
    offers_.lanes[lane] = group;
  });
  ready_ |= group;
  named_ &= ~group;
  active_ &= ~group;
  in_step_ &= ~group;
}

template <typename Test>
void Warp::ReleaseGroups(LaneMask lanes, Test is_complete) {
  while (lanes != 0) {
    const uint64_t key = keys_[std::countr_zero(lanes)];
    const LaneMask group = LanesWithKey(lanes, key);
    if (is_complete(group, key)) Release(group);
    lanes &= ~group;
  }
}

Warp::Progress Warp::Settle() {
  ReleaseGroups(named_,
                [&](LaneMask group, LaneMask mask) { return (mask & live_ & ~group) == 0; });
  if (spinning_ != 0) {
    // A lane that waits may hold the lock that the others spin on.
    ReleaseGroups(active_ & ~in_step_, [](LaneMask, uint64_t) { return true; });
    ready_ |= std::exchange(spinning_, 0);
    return Progress::kSpinning;
  }
  if (ready_ != 0) return Progress::kReady;
  if (active_ == 0) return named_ != 0 ? Progress::kDeadlock : Progress::kIdle;
  // The lanes that are furthest behind catch up with the others.
  uint64_t first = UINT64_MAX;
  ForEachLane(active_, [&](int lane) { first = std::min(first, keys_[lane]); });
  Release(LanesWithKey(active_, first));
  return Progress::kReady;
}

}  // namespace hetc::runtime
