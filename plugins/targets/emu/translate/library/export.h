// What the parts of emu's device library share. The library is compiled to bitcode, and stands in
// for the GPUs' intrinsics and for libdevice, OCML and OCKL.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_EXPORT_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_EXPORT_H_

#include <bit>
#include <cstdint>

#include "runtime/emu/grid_abi.h"

// Opens the definition of what ../library.h finds as `name`.
#define HETC_EXPORT(result, name) extern "C" result emu_##name

namespace hetc::emu_library {

// As the suffixes rn, rz, ru and rd ask for it.
enum Rounding : int32_t { kToNearest, kTowardZero, kUpward, kDownward };

inline const HetcEmuPlace& Place() {
  return *reinterpret_cast<const HetcEmuPlace*>(hetc_emu_thread());
}
inline uint32_t Lane() { return Place().rank % kHetcEmuWarpSize; }

// The lanes that have met, as one of them sees them.
class Meeting {
 public:
  static Meeting Of(uint32_t mask, uint64_t value) {
    return Meeting(hetc_emu_meet_lanes(value, mask));
  }
  // The compiler fills in the position.
  static Meeting OfActive(uint64_t value, bool in_step) {
    return Meeting(hetc_emu_meet_active(value, 0, in_step));
  }

  uint32_t lanes() const { return offers_->lanes[Lane()]; }
  // Zero from a lane that is not there.
  uint64_t ValueOf(uint32_t lane) const {
    return (lanes() >> lane & 1) != 0 ? offers_->values[lane] : 0;
  }
  template <typename Combine>
  uint32_t Fold(uint32_t first, Combine combine) const {
    for (uint32_t rest = lanes(); rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      first = combine(first, lane, offers_->values[lane]);
    }
    return first;
  }
  uint32_t LanesWith(uint64_t wanted) const {
    return Fold(0, [&](uint32_t found, int lane, uint64_t value) {
      return found | uint32_t{value == wanted} << lane;
    });
  }

 private:
  explicit Meeting(const HetcEmuOffers* offers) : offers_(offers) {}

  const HetcEmuOffers* offers_;
};

}  // namespace hetc::emu_library

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_EXPORT_H_
