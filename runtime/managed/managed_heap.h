// The process's heap of managed memory, which the host and the kernels of one type of device both
// use in place. Until it is started it holds nothing and gives nothing.

#ifndef HETC_RUNTIME_MANAGED_MANAGED_HEAP_H_
#define HETC_RUNTIME_MANAGED_MANAGED_HEAP_H_

#include <cstddef>
#include <cstdint>

namespace hetc::runtime {

// Puts the heap on the default device, and starts that, if it has memory of its own. Call it once,
// with whether every `free` and `realloc` of the process asks this heap first; if not, it only
// warns.
void StartManagedHeap(bool sees_every_free);

// Null if the caller is to take ordinary memory. `alignment` is a power of two.
void* AllocateManaged(size_t bytes, size_t alignment);
// Whether `memory` was managed.
bool ReleaseManaged(void* memory);
// From `memory` to the end of its block; zero if it is not managed.
size_t ManagedBytesAt(const void* memory);

// Whether kernels on that type of device may use the range in place.
bool IsManaged(int32_t device_type, const void* memory, size_t bytes);
int64_t ManagedBytesInUse();

// From now on, data clauses take managed memory as present, at the host's own address.
void ShareManagedHeap();
bool IsSharedInPlace(const void* memory);

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_MANAGED_MANAGED_HEAP_H_
