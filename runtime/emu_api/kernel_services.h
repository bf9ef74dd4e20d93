// What the kernels of CUDA and HIP programs ask of this library: printf and a heap.

#ifndef HETC_RUNTIME_EMU_API_KERNEL_SERVICES_H_
#define HETC_RUNTIME_EMU_API_KERNEL_SERVICES_H_

#include <cstddef>
#include <cstdint>

extern "C" {
#pragma GCC visibility push(default)

// Each of `arguments` is aligned to its size, and takes at least `least_bytes`. Returns how many
// the format used. Output to stdout is held back until the host waits for the device.
int32_t hetc_emu_print(const char* format, const void* arguments, uint32_t least_bytes,
                       bool to_stderr);

// Null once the limit on the heap's size is reached, if `is_limited`.
void* hetc_emu_heap_allocate(size_t bytes, bool is_limited);
void hetc_emu_heap_free(void* memory);

#pragma GCC visibility pop
}  // extern "C"

#endif  // HETC_RUNTIME_EMU_API_KERNEL_SERVICES_H_
