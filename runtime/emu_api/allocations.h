// The memory that the runtime knows of, to the byte, by which it judges the pointers of calls.

#ifndef HETC_RUNTIME_EMU_API_ALLOCATIONS_H_
#define HETC_RUNTIME_EMU_API_ALLOCATIONS_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "runtime/emu_api/calls.h"

namespace hetc::runtime::emu_api {

enum class Memory : uint8_t {
  kPageable,  // Not known, so the host's.
  kDevice,
  kManaged,
  kPinned,
  kRegistered,
  kVariable,
  kManagedVariable,
  kOverrun,  // Of a range that starts in an allocation and ends outside.
};

constexpr bool IsDeviceOnly(Memory kind) {
  return kind == Memory::kDevice || kind == Memory::kVariable;
}

// What OpenACC has allocated on the device counts as kDevice.
Memory Classify(const void* memory, size_t bytes);

// False if it overlaps known memory.
bool Remember(const void* memory, size_t bytes, Memory kind);
// False unless memory of one of `kinds` starts there.
bool Forget(const void* memory, std::initializer_list<Memory> kinds);

Error Allocate(void** memory, size_t bytes, Memory kind);
void FreeAllocations();

}  // namespace hetc::runtime::emu_api

#endif  // HETC_RUNTIME_EMU_API_ALLOCATIONS_H_
