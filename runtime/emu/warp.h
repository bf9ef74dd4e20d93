// The lanes of one emulated warp, and the rules by which those that wait for each other go on.
// It keeps the books; runtime/emu/block.cc runs the lanes.

#ifndef HETC_RUNTIME_EMU_WARP_H_
#define HETC_RUNTIME_EMU_WARP_H_

#include <cstdint>
#include <utility>

#include "runtime/emu/grid_abi.h"

namespace hetc::runtime {

class Warp {
 public:
  enum class Progress : uint8_t {
    kReady,     // Some lanes can run.
    kSpinning,  // Likewise, but they may be waiting for another warp.
    kIdle,      // All have ended or are at the block's barrier.
    kDeadlock,
  };

  void Start(uint32_t lanes) {
    live_ = ready_ = lanes;
    named_ = active_ = in_step_ = spinning_ = 0;
  }
  uint32_t live() const { return live_; }
  const HetcEmuOffers& offers() const { return offers_; }
  // The lanes to run. Each runs until it calls one of the next four, or meets the block's barrier.
  uint32_t TakeReady() { return std::exchange(ready_, 0); }

  void End(int lane) { live_ &= ~(1U << lane); }
  void Spin(int lane) { spinning_ |= 1U << lane; }
  void WaitForLanes(int lane, uint64_t value, uint32_t mask) {
    Offer(lane, value, mask);
    named_ |= 1U << lane;
  }
  void WaitForActive(int lane, uint64_t value, uint32_t position, bool in_step) {
    Offer(lane, value, position);
    active_ |= 1U << lane;
    in_step_ |= uint32_t{in_step} << lane;
  }

  // Once the ready lanes have run: makes ready those whose wait is over.
  Progress Settle();
  void PassBlockBarrier() { ready_ = live_; }

 private:
  void Offer(int lane, uint64_t value, uint32_t key) {
    values_[lane] = value;
    keys_[lane] = key;
  }
  uint32_t LanesWithKey(uint32_t lanes, uint32_t key) const;
  void Release(uint32_t group);
  // Releases each group of `lanes` with one key if `is_complete(group, key)`.
  template <typename Test>
  void ReleaseGroups(uint32_t lanes, Test is_complete);

  uint32_t live_ = 0;
  uint32_t ready_ = 0;
  uint32_t named_ = 0;   // They wait for the lanes in their key.
  uint32_t active_ = 0;  // They wait at the position in their key.
  uint32_t in_step_ = 0;
  uint32_t spinning_ = 0;
  uint32_t keys_[kHetcEmuWarpSize] = {};
  uint64_t values_[kHetcEmuWarpSize] = {};
  HetcEmuOffers offers_ = {};
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_EMU_WARP_H_
