// What the compiler (kernels.cc) tells the launch (launch.cc) about a kernel.

#ifndef KERNEL_TABLE_H_
#define KERNEL_TABLE_H_

#include <cstdint>

namespace opencl {

inline constexpr char kTablePrefix[] = "opencl_kernel_";
inline constexpr uint64_t kLocalAlignment = 128;  // Of a double16.

// Each member has 8 bytes.
struct KernelTable {
  const char* name;
  void (*call)(const void* const* arguments);  // Takes the address of each one.
  uint64_t parameter_count;
  const uint64_t* parameter_bytes;  // Zero for a __local pointer.
  uint64_t local_bytes;             // Of the file's __local variables.
  uint64_t has_barriers;
  uint64_t required_size[3];  // Of a work-group, or zeros.
};

}  // namespace opencl

#endif  // KERNEL_TABLE_H_
