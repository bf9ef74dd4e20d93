// NVVM's intrinsics, and the functions that NVIDIA's driver supplies to kernels.

#include <ctime>

#include "plugins/targets/emu/translate/library/export.h"
#include "runtime/emu_api/kernel_services.h"

namespace hetc::emu_library {
namespace {

// `bounds` has the last lane of a segment in its low byte, and the bits that choose the segment in
// the next. Bit 32 of the result says whether `source` was within the bounds.
template <typename Source>
uint64_t Shuffle(uint32_t mask, uint32_t value, uint32_t bounds, bool goes_up, Source source_of) {
  const int32_t lane = static_cast<int32_t>(Lane());
  const int32_t segment = static_cast<int32_t>(bounds >> 8 & 31);
  const int32_t bound = (lane & segment) | (static_cast<int32_t>(bounds & 31) & ~segment);
  const int32_t source = source_of(lane, segment);
  const bool is_inside = goes_up ? source >= bound : source <= bound;
  return Meeting::Of(mask, value).ValueOf(is_inside ? source : lane) | uint64_t{is_inside} << 32;
}

bool IsWithin(const void* address, const void* begin, const void* end) {
  return address >= begin && address < end;
}

}  // namespace

#define HETC_REGISTER(name, value) \
  HETC_EXPORT(uint32_t, nvvm_read_ptx_sreg_##name)() { return value; }

HETC_REGISTER(tid_x, Place().xy.thread_id[0])
HETC_REGISTER(tid_y, Place().xy.thread_id[1])
HETC_REGISTER(tid_z, Place().thread_id_z)
HETC_REGISTER(ntid_x, Place().xy.thread_count[0])
HETC_REGISTER(ntid_y, Place().xy.thread_count[1])
HETC_REGISTER(ntid_z, Place().thread_count_z)
HETC_REGISTER(ctaid_x, Place().xy.block_id[0])
HETC_REGISTER(ctaid_y, Place().xy.block_id[1])
HETC_REGISTER(ctaid_z, Place().xy.block_id[2])
HETC_REGISTER(nctaid_x, Place().xy.block_count[0])
HETC_REGISTER(nctaid_y, Place().xy.block_count[1])
HETC_REGISTER(nctaid_z, Place().xy.block_count[2])
HETC_REGISTER(warpsize, kHetcEmuWarpSize)
HETC_REGISTER(laneid, Lane())
HETC_REGISTER(warpid, Place().rank / kHetcEmuWarpSize)
HETC_REGISTER(nwarpid, kHetcEmuMaxThreads / kHetcEmuWarpSize)
HETC_REGISTER(smid, 0)
HETC_REGISTER(lanemask_eq, 1U << Lane())
HETC_REGISTER(lanemask_lt, (1U << Lane()) - 1)
HETC_REGISTER(lanemask_le, (2U << Lane()) - 1)
HETC_REGISTER(lanemask_ge, ~0U << Lane())
HETC_REGISTER(lanemask_gt, ~1U << Lane())
HETC_REGISTER(dynamic_smem_size, Place().dynamic_shared_bytes)
// Cooperative groups find their scratch memory and the barrier of the grid here.
HETC_REGISTER(reserved_smem_offset_1,
              reinterpret_cast<uintptr_t>(Place().xy.shared) - kHetcEmuReservedSharedBytes)
HETC_REGISTER(envreg1, reinterpret_cast<uintptr_t>(Place().grid_workspace) >> 32)
HETC_REGISTER(envreg2, reinterpret_cast<uintptr_t>(Place().grid_workspace))

HETC_EXPORT(uint64_t, nvvm_read_ptx_sreg_clock64)() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}
HETC_EXPORT(uint64_t, nvvm_read_ptx_sreg_globaltimer)() { return emu_nvvm_read_ptx_sreg_clock64(); }
HETC_REGISTER(clock, emu_nvvm_read_ptx_sreg_clock64())
// It may sleep for no time at all.
HETC_EXPORT(void, nvvm_nanosleep)(uint32_t) {}

// Barriers that all threads take part in differ in nothing but their number.
#define HETC_BARRIERS(suffix)                                                               \
  HETC_EXPORT(void, nvvm_barrier_cta_sync_##suffix)(uint32_t) { hetc_emu_block_barrier(); } \
  HETC_EXPORT(uint32_t, nvvm_barrier_cta_red_popc_##suffix)(uint32_t, bool predicate) {     \
    return hetc_emu_count_block(predicate);                                                 \
  }                                                                                         \
  HETC_EXPORT(bool, nvvm_barrier_cta_red_and_##suffix)(uint32_t, bool predicate) {          \
    return hetc_emu_count_block(!predicate) == 0;                                           \
  }                                                                                         \
  HETC_EXPORT(bool, nvvm_barrier_cta_red_or_##suffix)(uint32_t, bool predicate) {           \
    return hetc_emu_count_block(predicate) != 0;                                            \
  }
HETC_BARRIERS(all)
HETC_BARRIERS(aligned_all)

HETC_EXPORT(void, nvvm_bar_warp_sync)(uint32_t mask) { Meeting::Of(mask, 0); }
HETC_EXPORT(void, nvvm_membar_cta)() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
HETC_EXPORT(void, nvvm_membar_gl)() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
HETC_EXPORT(void, nvvm_membar_sys)() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

#define HETC_SHUFFLE(mode, goes_up, source)                                \
  HETC_EXPORT(uint64_t, nvvm_shfl_sync_##mode)                             \
  (uint32_t mask, uint32_t value, int32_t by, uint32_t bounds) {           \
    by &= 31;                                                              \
    return Shuffle(mask, value, bounds, goes_up,                           \
                   [&](int32_t lane, int32_t segment) { return source; }); \
  }
HETC_SHUFFLE(idx, false, (lane & segment) | (by & ~segment))
HETC_SHUFFLE(up, true, lane - by)
HETC_SHUFFLE(down, false, lane + by)
HETC_SHUFFLE(bfly, false, lane ^ by)

HETC_EXPORT(uint32_t, nvvm_activemask)() { return Meeting::OfActive(0, false).lanes(); }
HETC_EXPORT(uint32_t, nvvm_vote_ballot_sync)(uint32_t mask, bool predicate) {
  return Meeting::Of(mask, predicate).LanesWith(1);
}
HETC_EXPORT(bool, nvvm_vote_any_sync)(uint32_t mask, bool predicate) {
  return emu_nvvm_vote_ballot_sync(mask, predicate) != 0;
}
HETC_EXPORT(bool, nvvm_vote_all_sync)(uint32_t mask, bool predicate) {
  return emu_nvvm_vote_ballot_sync(mask, !predicate) == 0;
}
HETC_EXPORT(bool, nvvm_vote_uni_sync)(uint32_t mask, bool predicate) {
  return Meeting::Of(mask, predicate).LanesWith(!predicate) == 0;
}
HETC_EXPORT(uint32_t, nvvm_match_any_sync)(uint32_t mask, uint64_t value) {
  return Meeting::Of(mask, value).LanesWith(value);
}
HETC_EXPORT(uint64_t, nvvm_match_all_sync)(uint32_t mask, uint64_t value) {
  const Meeting meeting = Meeting::Of(mask, value);
  return meeting.LanesWith(value) == meeting.lanes() ? mask | uint64_t{1} << 32 : 0;
}

#define HETC_REDUCTION(name, Type, identity, combined)                                            \
  HETC_EXPORT(uint32_t, nvvm_redux_sync_##name)(uint32_t value, uint32_t mask) {                  \
    return Meeting::Of(mask, value).Fold(identity, [](Type a, int, Type b) { return combined; }); \
  }
HETC_REDUCTION(add, uint32_t, 0, a + b)
HETC_REDUCTION(and, uint32_t, ~0U, (a & b))
HETC_REDUCTION(or, uint32_t, 0, a | b)
HETC_REDUCTION(xor, uint32_t, 0, a ^ b)
HETC_REDUCTION(min, int32_t, value, a < b ? a : b)
HETC_REDUCTION(max, int32_t, value, a > b ? a : b)
HETC_REDUCTION(umin, uint32_t, value, a < b ? a : b)
HETC_REDUCTION(umax, uint32_t, value, a > b ? a : b)

// The position of the `offset`th set bit from `base` on, upward or downward.
HETC_EXPORT(int32_t, nvvm_fns)(uint32_t mask, int32_t base, int32_t offset) {
  if (offset == 0) return (mask >> (base & 31) & 1) != 0 ? base : -1;
  const int32_t step = offset > 0 ? 1 : -1;
  for (int32_t bit = base; bit >= 0 && bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0) offset -= step;
    if (offset == 0) return bit;
  }
  return -1;
}

HETC_EXPORT(bool, nvvm_isspacep_shared)(const void* address) {
  return IsWithin(address, Place().xy.shared,
                  static_cast<char*>(Place().dynamic_shared) + Place().dynamic_shared_bytes);
}
HETC_EXPORT(bool, nvvm_isspacep_local)(const void* address) {
  return IsWithin(address, Place().stack_begin, Place().stack_end);
}
HETC_EXPORT(bool, nvvm_isspacep_global)(const void* address) {
  return !emu_nvvm_isspacep_shared(address) && !emu_nvvm_isspacep_local(address);
}

HETC_EXPORT(int32_t, vprintf)(const char* format, const void* arguments) {
  return hetc_emu_print(format, arguments, 4, false);
}

HETC_EXPORT(void, assertfail)
(const char* condition, const char* file, uint32_t line, const char* function, size_t) {
  const HetcEmuThread& ids = Place().xy;
  const auto slot = [](auto value) { return (uint64_t)value; };
  const uint64_t arguments[] = {slot(file),
                                line,
                                slot(function),
                                slot(ids.block_id[0]),
                                slot(ids.block_id[1]),
                                slot(ids.block_id[2]),
                                slot(ids.thread_id[0]),
                                slot(ids.thread_id[1]),
                                slot(Place().thread_id_z),
                                slot(condition)};
  hetc_emu_print("%s:%u: %s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%s` failed.\n",
                 arguments, 8, true);
  hetc_emu_fault(kHetcEmuAssertion);
}

HETC_EXPORT(void, nvvm_exit)() { hetc_emu_exit(); }
HETC_EXPORT(void, trap)() { hetc_emu_fault(kHetcEmuTrapped); }
HETC_EXPORT(void, cxa_pure_virtual)() { emu_trap(); }
HETC_EXPORT(void, cxa_deleted_virtual)() { emu_trap(); }

HETC_EXPORT(void*, malloc)(size_t bytes) { return hetc_emu_heap_allocate(bytes, true); }
HETC_EXPORT(void, free)(void* memory) { hetc_emu_heap_free(memory); }
// The forms of `new` and `delete`.
HETC_EXPORT(void*, Znwm)(size_t bytes) { return emu_malloc(bytes); }
HETC_EXPORT(void*, Znam)(size_t bytes) { return emu_malloc(bytes); }
HETC_EXPORT(void, ZdlPv)(void* memory) { emu_free(memory); }
HETC_EXPORT(void, ZdaPv)(void* memory) { emu_free(memory); }
HETC_EXPORT(void, ZdlPvm)(void* memory, size_t) { emu_free(memory); }
HETC_EXPORT(void, ZdaPvm)(void* memory, size_t) { emu_free(memory); }

}  // namespace hetc::emu_library
