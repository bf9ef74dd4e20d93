// Inline PTX, as CUDA's headers and users write it.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "gpu.h"

// The host's conversions are written in C++, so they are a reference.
__global__ void Convert(const float* items, unsigned short* halves, float* back) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned short* out = &halves[6 * i];
  *out++ = __half_as_ushort(__float2half(items[i]));
  *out++ = __half_as_ushort(__float2half_rz(items[i]));
  *out++ = __half_as_ushort(__float2half_ru(items[i]));
  *out++ = __half_as_ushort(__float2half_rd(items[i]));
  *out++ = __bfloat16_as_ushort(__float2bfloat16(items[i]));
  *out++ = __bfloat16_as_ushort(__float2bfloat16_rz(items[i]));
  back[i] = __half2float(__ushort_as_half(i));
}

void TestConversions() {
  constexpr int kCount = 1 << 16;
  Array<float> items(kCount), back(kCount);
  Array<unsigned short> halves(6 * kCount);
  for (unsigned i = 0; i < kCount; ++i) {
    const unsigned bits = i << 16 | (i * 40503 & (i % 2 == 0 ? 0xffff : 0xf000));
    memcpy(&items[i], &bits, sizeof bits);
    if (items[i] != items[i]) items[i] = 0;
  }
  Convert<<<kCount / 256, 256>>>(items, halves, back);
  FINISH();
  for (int i = 0; i < kCount; ++i) {
    const unsigned short* out = &halves[6 * i];
    CHECK_EQ(*out++, __half_as_ushort(__float2half(items[i])));
    CHECK_EQ(*out++, __half_as_ushort(__float2half_rz(items[i])));
    CHECK_EQ(*out++, __half_as_ushort(__float2half_ru(items[i])));
    CHECK_EQ(*out++, __half_as_ushort(__float2half_rd(items[i])));
    CHECK_EQ(*out++, __bfloat16_as_ushort(__float2bfloat16(items[i])));
    CHECK_EQ(*out++, __bfloat16_as_ushort(__float2bfloat16_rz(items[i])));
    const float expected = __half2float(__ushort_as_half(i));
    CHECK(back[i] == expected || (back[i] != back[i] && expected != expected));
  }
}

__global__ void UseHalves(int* wrong, float one, __half* total) {
  const __half a = 1.5F * one, b = -2 * one;
  EXPECT(float(a * b + a) == -1.5F && float(a / b) == -0.75F && a > b &&
         __half2int_rd(b - a) == -4);
  EXPECT(float(hsqrt(b * b)) == 2 && float(hexp2(b)) == 0.25F && float(__hmax(a, b)) == 1.5F);
  const __half2 pair = __hfma2(__halves2half2(a, b), __floats2half2_rn(2, 3), __half2half2(a));
  EXPECT(__low2float(pair) == 4.5F && __high2float(pair) == -4.5F &&
         __hbgt2(pair, pair - __habs2(pair + pair)));
  const __nv_bfloat16 c = 3 * one;
  EXPECT(float(c * c - c) == 6 &&
         float(__shfl_xor_sync(~0U, __int2half_rn(threadIdx.x), 1)) == (threadIdx.x ^ 1));
  atomicAdd(total, a);
}

__global__ void UseInstructions(int* wrong, int one, int4* memory) {
  unsigned lane, field, sum = threadIdx.x;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("bfe.u32 %0, %1, 4, 8; // A comment; with a semicolon." : "=r"(field) : "r"(0xabcde * one));
  asm volatile(
      "{ .reg .u32 t<2>; .reg .pred p;\n"
      "  shfl.sync.up.b32 t1|p, %0, 1, 0, 0xffffffff;\n"
      "  @p add.u32 %0, %0, t1;\n"
      "  @!p mov.u32 %0, %1; }"
      : "+r"(sum)
      : "n"(77));
  EXPECT(lane == threadIdx.x && field == 0xcd && sum == (lane == 0 ? 77 : 2 * lane - 1));
  float fused;
  asm("fma.rn.f32 %0, %1, 0f40000000, 0.5;" : "=f"(fused) : "f"(3.0F * one));
  EXPECT(fused == 6.5F && __funnelshift_l(1U << 31, one, 4) == 24 &&
         __dp4a(0x01ff0203 * one, 0x01010101, 10) == 15);
  asm volatile("st.global.v4.s32 [%0], {%1, -1, 2, 3};" ::"l"(&memory[lane]), "r"(lane) : "memory");
  __syncwarp();
  EXPECT(__ldcg(&memory[31 - lane]).x == 31 - lane && __ldg(&memory[0].y) == -1);
  __shared__ int items[32];
  const unsigned address = __cvta_generic_to_shared(&items[lane]);
  asm volatile("st.shared.s32 [%0], %1;" ::"r"(address), "r"(one) : "memory");
  EXPECT(items[lane] == 1);
}

int main() {
  TestConversions();
  Array<__half> total(1);
  RUN(UseHalves, 2, 32, 1, total);
  CHECK_EQ(__half2float(total[0]), 96);
  Array<int4> memory(32);
  RUN(UseInstructions, 1, 32, 1, memory);
  return failures != 0;
}
