#include "runtime/emu/warp.h"

#include <algorithm>
#include <bit>

namespace hetc::runtime {
namespace {

template <typename Visit>
void ForEachLane(uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace

uint32_t Warp::LanesWithKey(uint32_t lanes, uint32_t key) const {
  uint32_t found = 0;
  for (int lane = 0; lane < kHetcEmuWarpSize; ++lane) found |= uint32_t{keys_[lane] == key} << lane;
  return found & lanes;
}

void Warp::Release(uint32_t group) {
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
void Warp::ReleaseGroups(uint32_t lanes, Test is_complete) {
  while (lanes != 0) {
    const uint32_t key = keys_[std::countr_zero(lanes)];
    const uint32_t group = LanesWithKey(lanes, key);
    if (is_complete(group, key)) Release(group);
    lanes &= ~group;
  }
}

Warp::Progress Warp::Settle() {
  ReleaseGroups(named_,
                [&](uint32_t group, uint32_t mask) { return (mask & live_ & ~group) == 0; });
  if (spinning_ != 0) {
    // A lane that waits may hold the lock that the others spin on.
    ReleaseGroups(active_ & ~in_step_, [](uint32_t, uint32_t) { return true; });
    ready_ |= std::exchange(spinning_, 0);
    return Progress::kSpinning;
  }
  if (ready_ != 0) return Progress::kReady;
  if (active_ == 0) return named_ != 0 ? Progress::kDeadlock : Progress::kIdle;
  // The lanes that are furthest behind catch up with the others.
  uint32_t first = UINT32_MAX;
  ForEachLane(active_, [&](int lane) { first = std::min(first, keys_[lane]); });
  Release(LanesWithKey(active_, first));
  return Progress::kReady;
}

}  // namespace hetc::runtime
