// The lanes of one emulated warp, and the rules by which those that wait for each other go on.
// It keeps the books; runtime/emu/block.cc runs the lanes.

#ifndef HETC_RUNTIME_EMU_WARP_H_
#define HETC_RUNTIME_EMU_WARP_H_

#include <cstdint>
#include <utility>

#include "runtime/emu/grid_abi.h"

namespace hetc::runtime {

using LaneMask = uint64_t;
inline constexpr LaneMask kAllLanes = UINT64_MAX;

class Warp {
 public:
  enum class Progress : uint8_t {
    kReady,     // Some lanes can run.
    kSpinning,  // Likewise, but they may be waiting for another warp.
    kIdle,      // All have ended or are at the block's barrier.
    kDeadlock,
  };

  void Start(LaneMask lanes) {
    live_ = ready_ = lanes;
    named_ = active_ = in_step_ = spinning_ = 0;
  }
  LaneMask live() const { return live_; }
  const HetcEmuOffers& offers() const { return offers_; }
  // The lanes to run. Each runs until it calls one of the next four, or meets the block's barrier.
  LaneMask TakeReady() { return std::exchange(ready_, 0); }

  void End(int lane) { live_ &= ~Bit(lane); }
  void Spin(int lane) { spinning_ |= Bit(lane); }
  void WaitForLanes(int lane, uint64_t value, LaneMask mask) {
    Offer(lane, value, mask);
    named_ |= Bit(lane);
  }
  void WaitForActive(int lane, uint64_t value, uint32_t position, bool in_step) {
    Offer(lane, value, position);
    active_ |= Bit(lane);
    in_step_ |= LaneMask{in_step} << lane;
  }

  // Once the ready lanes have run: makes ready those whose wait is over.
  Progress Settle();
  void PassBlockBarrier() { ready_ = live_; }

 private:
  static LaneMask Bit(int lane) { return LaneMask{1} << lane; }
  void Offer(int lane, uint64_t value, uint64_t key) {
    values_[lane] = value;
    keys_[lane] = key;
  }
  LaneMask LanesWithKey(LaneMask lanes, uint64_t key) const;
  void Release(LaneMask group);
  // Releases each group of `lanes` with one key if `is_complete(group, key)`.
  template <typename Test>
  void ReleaseGroups(LaneMask lanes, Test is_complete);

  LaneMask live_ = 0;
  LaneMask ready_ = 0;
  LaneMask named_ = 0;   // They wait for the lanes in their key.
  LaneMask active_ = 0;  // They wait at the position in their key.
  LaneMask in_step_ = 0;
  LaneMask spinning_ = 0;
  uint64_t keys_[kHetcEmuWideWarpSize] = {};
  uint64_t values_[kHetcEmuWideWarpSize] = {};
  HetcEmuOffers offers_ = {};
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_WARP_H_
