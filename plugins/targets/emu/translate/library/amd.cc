// AMDGCN's intrinsics and OCKL's functions, for wavefronts of 32 lanes.

#include <cstdlib>

#include "plugins/targets/emu/translate/library/export.h"
#include "runtime/emu_api/kernel_services.h"

namespace hetc::emu_library {

HETC_EXPORT(uint64_t, nvvm_read_ptx_sreg_clock64)();
HETC_EXPORT(bool, nvvm_isspacep_shared)(const void* address);
HETC_EXPORT(bool, nvvm_isspacep_local)(const void* address);

namespace {

Meeting MeetWave(uint64_t value) { return Meeting::OfActive(value, true); }

// One call of printf, which the compiler hands over piece by piece.
struct Message {
  static Message* Begin(bool is_assertion) {
    auto* message = static_cast<Message*>(std::calloc(1, sizeof(Message)));
    if (message == nullptr) hetc_emu_fault(kHetcEmuTrapped);
    message->is_assertion = is_assertion;
    return message;
  }

  // The first is the format.
  void Append(uint64_t value) {
    if (count == sizeof slots / sizeof *slots) hetc_emu_fault(kHetcEmuTrapped);
    slots[count++] = value;
  }

  uint64_t Continue(bool is_last) {
    if (!is_last) return reinterpret_cast<uintptr_t>(this);
    const bool ends_launch = is_assertion;
    const int32_t used =
        hetc_emu_print(reinterpret_cast<const char*>(slots[0]), slots + 1, 8, is_assertion);
    std::free(this);
    if (ends_launch) hetc_emu_fault(kHetcEmuAssertion);
    return used;
  }

  bool is_assertion;
  size_t count;
  uint64_t slots[128];
};

}  // namespace

HETC_EXPORT(size_t, ockl_get_local_id)(uint32_t axis) {
  return static_cast<uint32_t>(axis < 2 ? Place().xy.thread_id[axis] : Place().thread_id_z);
}
HETC_EXPORT(size_t, ockl_get_local_size)(uint32_t axis) {
  return static_cast<uint32_t>(axis < 2 ? Place().xy.thread_count[axis] : Place().thread_count_z);
}
HETC_EXPORT(size_t, ockl_get_group_id)(uint32_t axis) {
  return static_cast<uint32_t>(Place().xy.block_id[axis]);
}
HETC_EXPORT(size_t, ockl_get_num_groups)(uint32_t axis) {
  return static_cast<uint32_t>(Place().xy.block_count[axis]);
}
HETC_EXPORT(size_t, ockl_get_global_size)(uint32_t axis) {
  return emu_ockl_get_num_groups(axis) * emu_ockl_get_local_size(axis);
}
HETC_EXPORT(size_t, ockl_get_global_id)(uint32_t axis) {
  return emu_ockl_get_group_id(axis) * emu_ockl_get_local_size(axis) + emu_ockl_get_local_id(axis);
}

#define HETC_AXIS(name, axis)                                                                \
  HETC_EXPORT(uint32_t, amdgcn_workitem_id_##name)() { return emu_ockl_get_local_id(axis); } \
  HETC_EXPORT(uint32_t, amdgcn_workgroup_id_##name)() { return emu_ockl_get_group_id(axis); }
HETC_AXIS(x, 0)
HETC_AXIS(y, 1)
HETC_AXIS(z, 2)

HETC_EXPORT(uint32_t, amdgcn_wavefrontsize)() { return kHetcEmuWarpSize; }
HETC_EXPORT(uint32_t, ockl_lane_u32)() { return Lane(); }
HETC_EXPORT(uint32_t, amdgcn_mbcnt_lo)(uint32_t mask, uint32_t sum) {
  if (mask == UINT32_MAX) return sum + Lane();
  return sum + std::popcount(mask & ((1U << Lane()) - 1));
}
HETC_EXPORT(uint32_t, amdgcn_mbcnt_hi)(uint32_t, uint32_t sum) { return sum; }

HETC_EXPORT(uint64_t, amdgcn_s_memtime)() { return emu_nvvm_read_ptx_sreg_clock64(); }
HETC_EXPORT(uint64_t, amdgcn_s_memrealtime)() { return emu_nvvm_read_ptx_sreg_clock64(); }
HETC_EXPORT(void, amdgcn_s_sleep)(uint32_t) {}
HETC_EXPORT(bool, amdgcn_is_shared)(const void* address) {
  return emu_nvvm_isspacep_shared(address);
}
HETC_EXPORT(bool, amdgcn_is_private)(const void* address) {
  return emu_nvvm_isspacep_local(address);
}

HETC_EXPORT(void, amdgcn_s_barrier)() { hetc_emu_block_barrier(); }
HETC_EXPORT(void, amdgcn_wave_barrier)() { Meeting::OfActive(0, false); }

// HIP passes them only zeros and ones.
HETC_EXPORT(int32_t, ockl_wgred_add_i32)(int32_t value) { return hetc_emu_count_block(value != 0); }
HETC_EXPORT(bool, ockl_wgred_and_i32)(int32_t value) {
  return hetc_emu_count_block(value == 0) == 0;
}
HETC_EXPORT(bool, ockl_wgred_or_i32)(int32_t value) {
  return hetc_emu_count_block(value != 0) != 0;
}

HETC_EXPORT(bool, ockl_grid_is_valid)() { return Place().grid_workspace != nullptr; }
HETC_EXPORT(void, ockl_grid_sync)() {
  uint32_t* arrivals = Place().grid_workspace;
  const int32_t* counts = Place().xy.block_count;
  const uint32_t blocks = counts[0] * counts[1] * counts[2];
  hetc_emu_block_barrier();
  if (Place().rank == 0) {
    const uint32_t round = __atomic_fetch_add(arrivals, 1, __ATOMIC_SEQ_CST) / blocks;
    while (__atomic_load_n(arrivals, __ATOMIC_SEQ_CST) / blocks == round) {
    }
  }
  hetc_emu_block_barrier();
}

HETC_EXPORT(uint32_t, amdgcn_ds_bpermute)(uint32_t address, uint32_t value) {
  return MeetWave(value).ValueOf(address / 4 % kHetcEmuWarpSize);
}
HETC_EXPORT(uint32_t, amdgcn_ds_permute)(uint32_t address, uint32_t value) {
  const uint64_t offer = uint64_t{address / 4 % kHetcEmuWarpSize} << 32 | value;
  return MeetWave(offer).Fold(
      0, [](uint32_t last, int, uint64_t other) { return other >> 32 == Lane() ? other : last; });
}
HETC_EXPORT(uint64_t, amdgcn_readlane)(uint64_t value, uint32_t lane) {
  return MeetWave(value).ValueOf(lane % kHetcEmuWarpSize);
}
HETC_EXPORT(uint64_t, amdgcn_readfirstlane)(uint64_t value) {
  const Meeting meeting = MeetWave(value);
  return meeting.ValueOf(std::countr_zero(meeting.lanes()));
}
HETC_EXPORT(uint32_t, amdgcn_ballot)(bool predicate) { return MeetWave(predicate).LanesWith(1); }
HETC_EXPORT(bool, ockl_wfany_i32)(int32_t value) { return emu_amdgcn_ballot(value != 0) != 0; }
HETC_EXPORT(bool, ockl_wfall_i32)(int32_t value) { return emu_amdgcn_ballot(value == 0) == 0; }
HETC_EXPORT(uint32_t, ockl_activelane_u32)() {
  return emu_amdgcn_mbcnt_lo(emu_amdgcn_ballot(true), 0);
}

HETC_EXPORT(void, ockl_atomic_add_noret_f32)(float* address, float value) {
  __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

HETC_EXPORT(void*, ockl_dm_alloc)(size_t bytes) { return hetc_emu_heap_allocate(bytes, false); }
HETC_EXPORT(void, ockl_dm_dealloc)(void* memory) { hetc_emu_heap_free(memory); }

HETC_EXPORT(Message*, ockl_printf_begin)(uint64_t) { return Message::Begin(false); }
HETC_EXPORT(Message*, ockl_fprintf_stderr_begin)() { return Message::Begin(true); }

#define HETC_APPENDERS(family)                                                                    \
  HETC_EXPORT(uint64_t, ockl_##family##_append_string_n)                                          \
  (Message * message, const char* text, uint64_t, uint32_t is_last) {                             \
    message->Append(reinterpret_cast<uintptr_t>(text));                                           \
    return message->Continue(is_last != 0);                                                       \
  }                                                                                               \
  HETC_EXPORT(uint64_t, ockl_##family##_append_args)                                              \
  (Message * message, uint32_t count, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, \
   uint64_t f, uint64_t g, uint32_t is_last) {                                                    \
    const uint64_t values[] = {a, b, c, d, e, f, g};                                              \
    for (uint32_t i = 0; i < count; ++i) message->Append(values[i]);                              \
    return message->Continue(is_last != 0);                                                       \
  }
HETC_APPENDERS(printf)
HETC_APPENDERS(fprintf)

}  // namespace hetc::emu_library
