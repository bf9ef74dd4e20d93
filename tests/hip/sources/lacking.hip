// What emu has no stand-in for.

#include <hip/hip_runtime.h>

#ifdef IN_KERNEL
__device__ int Elsewhere(int value);

__global__ void Lacking(int* items) {
  items[0] = __builtin_amdgcn_s_getreg(0);
  asm("v_mov_b32 %0, 1" : "=v"(items[1]));
  items[2] = Elsewhere(2);
  if (sizeof(int) == 3) items[3] = __builtin_amdgcn_s_getpc();
}
#endif

int main() {
  hipGraph_t graph;
  return hipGraphCreate(&graph, 0);
}
