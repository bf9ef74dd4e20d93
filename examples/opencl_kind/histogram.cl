// Counts how often the sine of a value falls in each of 16 bins. Each work-group counts in __local
// memory, and then adds its counts to the total.

#define BINS 16

int bin_of(float value) { return clamp((int)floor((sin(value) + 1) * (BINS / 2)), 0, BINS - 1); }

__kernel void histogram(__global const float* values, int count, __global int* totals) {
  __local int bins[BINS];
  const size_t me = get_local_id(0);
  if (me < BINS) bins[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
    atomic_inc(&bins[bin_of(values[i])]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me < BINS) atomic_add(&totals[me], bins[me]);
}
