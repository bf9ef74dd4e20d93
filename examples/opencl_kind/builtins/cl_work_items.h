// Work-item functions, barriers and atomics. Part of cl_builtins.h.

// launch.cc knows the calling work-item.
#define CL_ASKS_HOST(name)                                                        \
  size_t __##name(uint dimension) CL_HOST(hetc_cl_##name) __attribute__((const)); \
  CL_FUNCTION size_t get_##name(uint dimension) { return __##name(dimension); }
CL_ASKS_HOST(local_id)
CL_ASKS_HOST(local_size)
CL_ASKS_HOST(group_id)
CL_ASKS_HOST(num_groups)
CL_ASKS_HOST(global_offset)
uint __work_dim(void) CL_HOST(hetc_cl_work_dim) __attribute__((const));
void __barrier(void) CL_HOST(hetc_emu_block_barrier);

CL_FUNCTION uint get_work_dim(void) { return __work_dim(); }
CL_FUNCTION size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
CL_FUNCTION size_t get_global_id(uint d) {
  return get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d);
}

CL_FUNCTION void barrier(cl_mem_fence_flags flags) { __barrier(); }
CL_FUNCTION void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
CL_FUNCTION void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
CL_FUNCTION void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
#if __OPENCL_C_VERSION__ >= 200
CL_FUNCTION void work_group_barrier(cl_mem_fence_flags flags) { __barrier(); }
#endif

#define CL_ATOMIC(SPACE, T, name, builtin) \
  CL_FUNCTION T name(volatile SPACE T* p, T value) { return builtin(p, value, __ATOMIC_SEQ_CST); }
#define CL_ATOMICS(SPACE, T, prefix)                                                \
  CL_ATOMIC(SPACE, T, prefix##_add, __atomic_fetch_add)                             \
  CL_ATOMIC(SPACE, T, prefix##_sub, __atomic_fetch_sub)                             \
  CL_ATOMIC(SPACE, T, prefix##_min, __atomic_fetch_min)                             \
  CL_ATOMIC(SPACE, T, prefix##_max, __atomic_fetch_max)                             \
  CL_ATOMIC(SPACE, T, prefix##_and, __atomic_fetch_and)                             \
  CL_ATOMIC(SPACE, T, prefix##_or, __atomic_fetch_or)                               \
  CL_ATOMIC(SPACE, T, prefix##_xor, __atomic_fetch_xor)                             \
  CL_ATOMIC(SPACE, T, prefix##_xchg, __atomic_exchange_n)                           \
  CL_FUNCTION T prefix##_inc(volatile SPACE T* p) { return prefix##_add(p, (T)1); } \
  CL_FUNCTION T prefix##_dec(volatile SPACE T* p) { return prefix##_sub(p, (T)1); } \
  CL_FUNCTION T prefix##_cmpxchg(volatile SPACE T* p, T expected, T value) {        \
    return __sync_val_compare_and_swap(p, expected, value);                         \
  }
#define CL_ATOMICS_IN(SPACE)                                             \
  CL_ATOMICS(SPACE, int, atomic)                                         \
  CL_ATOMICS(SPACE, uint, atomic)                                        \
  CL_ATOMICS(SPACE, int, atom)                                           \
  CL_ATOMICS(SPACE, uint, atom)                                          \
  CL_ATOMICS(SPACE, long, atom)                                          \
  CL_ATOMICS(SPACE, ulong, atom)                                         \
  CL_FUNCTION float atomic_xchg(volatile SPACE float* p, float value) {  \
    return as_float(atomic_xchg((volatile SPACE int*)p, as_int(value))); \
  }
CL_ATOMICS_IN(__global)
CL_ATOMICS_IN(__local)
