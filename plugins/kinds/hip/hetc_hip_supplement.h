/* Included before each HIP source. The headers of HIP 5 count on these functions, which Clang 22
 * and the device libraries of ROCm 6 no longer have. */

#pragma clang system_header

#define HETC_FENCE(order)                               \
  case order:                                           \
    if (scope == __OPENCL_MEMORY_SCOPE_WORK_GROUP) {    \
      __builtin_amdgcn_fence(order, "workgroup");       \
    } else if (scope == __OPENCL_MEMORY_SCOPE_DEVICE) { \
      __builtin_amdgcn_fence(order, "agent");           \
    } else {                                            \
      __builtin_amdgcn_fence(order, "");                \
    }                                                   \
    break;

/* HIP declares it with types of its own. */
__attribute__((device)) inline void __hetc_fence(unsigned, int,
                                                 int) __asm__("__atomic_work_item_fence");
__attribute__((device)) inline void __hetc_fence(unsigned, int order, int scope) {
  switch (order) {
    HETC_FENCE(__ATOMIC_ACQUIRE)
    HETC_FENCE(__ATOMIC_RELEASE)
    HETC_FENCE(__ATOMIC_ACQ_REL)
    HETC_FENCE(__ATOMIC_SEQ_CST)
  }
}

#undef HETC_FENCE

typedef _Float16 __hetc_half2 __attribute__((ext_vector_type(2)));

__attribute__((device)) inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return 1 / x; }
__attribute__((device)) inline __hetc_half2 __llvm_amdgcn_rcp_2f16(__hetc_half2 x) { return 1 / x; }
