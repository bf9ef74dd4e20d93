// What the mapped kernels of `emu` call to have their memory accesses checked, and the tables that
// its device link writes for that. It extends the last part of runtime/abi.h.

#ifndef HETC_RUNTIME_CHECKS_CHECK_ABI_H_
#define HETC_RUNTIME_CHECKS_CHECK_ABI_H_

#include <cstddef>
#include <cstdint>

#include "runtime/abi.h"

extern "C" {
#pragma GCC visibility push(default)

enum HetcAccessFlags : uint32_t {
  kHetcAccessReads = 1U << 0,
  kHetcAccessWrites = 1U << 1,
  kHetcAccessIsAtomic = 1U << 2,   // It does not conflict with others that have this.
  kHetcAccessComputes = 1U << 3,   // All that it reads is computed with, and not just copied.
  kHetcAccessHasMember = 1U << 4,  // `name` is that of a pointer member.
};

// A constant of the device's code. A table of them ends with a null address.
struct HetcConstant {
  const void* address;
  uint64_t bytes;
};

// One load, store or atomic operation, or one side of a copy.
struct HetcAccess {
  HetcSite site;     // The file is null if the line is not known.
  const char* name;  // Of the array or pointer; null if it is not known.
  const HetcConstant* constants;
  uint32_t flags;
  uint16_t element_bytes;
  uint16_t request_bytes;  // What one instruction of a GPU moves.
};

// Comes before the access. `base` is the pointer that `address` is computed from.
// A read of memory that nothing wrote returns `access`, which then goes along with the value: as
// `unwritten` to a store of it, and to hetc_emu_compute. Otherwise these are null.
const HetcAccess* hetc_emu_access(const HetcAccess* access, const void* address, uint64_t bytes,
                                  const void* base, const HetcAccess* unwritten);
void hetc_emu_compute(const HetcAccess* unwritten);

// Whether iterations are watched, and so must not be merged into tiles.
int32_t hetc_emu_keeps_loops();
// Around a parallel loop, and before each of the thread's iterations. `levels` are HetcLevels.
void hetc_emu_begin_loop(const HetcSite* site, uint32_t levels, uint32_t gang_dimension);
void hetc_emu_next_iteration();
void hetc_emu_end_loop();
// Before a parallel loop whose iterations read a scalar of the kernel's own and then write it.
void hetc_emu_carry_scalar(const HetcSite* loop, const HetcAccess* read, const HetcAccess* write,
                           int64_t iterations);

// The device's heap.
void* hetc_emu_malloc(size_t bytes);
void hetc_emu_free(void* memory);

// From the host: managed memory, or that of CUDA or HIP, which kernels may use, until it is
// withdrawn.
void hetc_emu_expose(const void* memory, size_t bytes);
void hetc_emu_withdraw(const void* memory);

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_CHECKS_CHECK_ABI_H_
