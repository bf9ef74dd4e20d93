typedef struct {
  char tag;
  double weight;
  float4 shift;
} Settings;

int twice(int x);  // In other.cl.
inline int next(int x) { return x + 1; }
__constant int kTable[3] = {5, 6, 7};

__kernel void places(__global ulong* out) {
  const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1), z = get_global_id(2);
  out[(z * get_global_size(1) + y) * get_global_size(0) + x] =
      get_work_dim() + 10 * (get_local_id(2) + 10 * (get_group_id(1) + 10 * get_global_id(0))) +
      get_global_id(3) + get_num_groups(3) - 1;
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void reverse_and_sum(
    __global int* data, __local int* scratch, __global long* total) {
  __local int copy[64] __attribute__((annotate("a user that is no instruction")));
  const size_t me = get_local_id(0);
  scratch[me] = copy[me] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = copy[63 - me];
  for (size_t half_size = 32; half_size > 0; half_size /= 2) {
    if (me < half_size) scratch[me] += scratch[me + half_size];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (me == 0) atom_add(total, (long)scratch[0]);
}

#define CHECK(condition) \
  if (!(condition)) printf("wrong: line %d\n", __LINE__), atomic_inc(faults)

__kernel void built_ins(Settings s, short small, float2 pair, __global int* faults) {
  CHECK(s.tag == 'x' && s.weight == 2.5 && s.shift.w == 4 && small == -3 && pair.y == 8);
  CHECK(twice(next(kTable[2])) == 16);
  CHECK(all(sqrt((float4)(1, 4, 9, 16)) == s.shift) && !any(isnan(s.shift)));
  CHECK(fabs(exp(log(s.weight)) - 2.5) < 1e-14 && pown(2.0f, -2) == 0.25f && rsqrt(4.0) == 0.5);
  CHECK(dot(s.shift, s.shift) == 30 && length((double2)(3, 4)) == 5);
  CHECK(all(cross((float3)(1, 0, 0), (float3)(0, 1, 0)) == (float3)(0, 0, 1)));
  CHECK(all(clamp(s.shift, 2.0f, 3.0f) == (float4)(2, 2, 3, 3)) && mix(2.0f, 4.0f, 0.5f) == 3);
  CHECK(smoothstep(0.0f, 2.0f, 1.0f) == 0.5f && sign(-2.0) == -1 && step(1.0f, 0.0f) == 0);
  float whole;
  CHECK(fract(-1.25f, &whole) == 0.75f && whole == -2 && modf(-1.25f, &whole) == -0.25f);
  CHECK(convert_uchar_sat(300) == 255 && convert_uint_sat(-1) == 0 && convert_int_sat(1e20f) == INT_MAX);
  CHECK(convert_long_sat(ULONG_MAX) == LONG_MAX && convert_char_sat(-200L) == -128);
  CHECK(all(convert_int2_rte((float2)(2.5f, 3.5f)) == (int2)(2, 4)) && convert_int_rtn(-0.5) == -1);
  CHECK(abs(INT_MIN) == 0x80000000u && abs_diff((char)-128, (char)127) == 255);
  CHECK(add_sat((uchar)200, (uchar)100) == 255 && sub_sat((short)-32000, (short)1000) == SHRT_MIN);
  CHECK(mul_hi(1UL << 63, 4UL) == 2 && hadd(INT_MAX, INT_MAX) == INT_MAX && clz((short)1) == 15);
  CHECK(rotate(0x80000001u, 1u) == 3 && popcount(-1) == 32 && mad24(3, 4, 5) == 17);
  CHECK(all(select((int2)(1), (int2)(2), (uint2)(1, 0x80000000u)) == (int2)(1, 2)));
  CHECK(select(1.0f, 2.0f, 1) == 2 && bitselect(0xf0, 0x0f, 0x3c) == 0xcc);
  int numbers[6] = {0, 1, 2, 3, 4, 5};
  vstore2(vload3(1, numbers).zx, 0, numbers);
  CHECK(numbers[0] == 5 && numbers[1] == 3 && (double8)(2).s7 * floor((double8)(1.5)).s5 == 2);
  __local uint shared;
  shared = 3;
  CHECK(atomic_max(&shared, 0xffffffffu) == 3 && atomic_cmpxchg(&shared, 0xffffffffu, 1u) > 3);
  CHECK(atomic_dec(&shared) == 1 && shared == 0);
}
