// What the calling thread is running, for code that asks from inside a kernel.

#ifndef HETC_RUNTIME_CPU_RUNNING_KERNEL_H_
#define HETC_RUNTIME_CPU_RUNNING_KERNEL_H_

#include <cstdint>

#include "runtime/abi.h"

namespace hetc::runtime {

inline constexpr HetcGang kOnlyGang = {{0, 0, 0}, {1, 1, 1}};

struct RunningKernel {
  int32_t device_type = 0;  // Zero outside kernels.
  const HetcGang* gang = &kOnlyGang;
};

inline constinit thread_local RunningKernel running_kernel;

// Set by acc_on_device, for HETC_COMPARE.
inline constinit thread_local bool asked_for_device = false;

class KernelScope {
 public:
  // A region inside a kernel stays on that kernel's device.
  KernelScope(int32_t device_type, const HetcGang* gang) : outer_(running_kernel) {
    running_kernel = {outer_.device_type != 0 ? outer_.device_type : device_type, gang};
  }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;
  ~KernelScope() { running_kernel = outer_; }

 private:
  RunningKernel outer_;
};

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_CPU_RUNNING_KERNEL_H_
