// The language in kernels: grids, shared memory, barriers, atomics, arguments, C++ and math.

#include <limits.h>
#include <math.h>

#include "gpu.h"

#ifdef __HIP__
#include <hip/hip_fp16.h>
#endif

__device__ __noinline__ int RankInBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <bool kWaits>
__global__ void Number(int* counts) {
  if (kWaits) __syncthreads();
  const dim3 grid = gridDim;
  const int block = blockIdx.x + grid.x * (blockIdx.y + grid.y * blockIdx.z);
  const int i = block * blockDim.x * blockDim.y * blockDim.z + RankInBlock();
  counts[i] += i + 1;
}

void TestGrids() {
  constexpr int kCount = 2 * 3 * 5 * 7 * 2 * 3;
  Array<int> counts(kCount);
  Number<false><<<dim3(2, 3, 5), dim3(7, 2, 3)>>>(counts);
  Number<true><<<dim3(5, 2, 3), dim3(3, 7, 2)>>>(counts);
  FINISH();
  for (int i = 0; i < kCount; ++i) CHECK_EQ(counts[i], 2 * (i + 1));
}

template <int kTile>
__global__ void Multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int k = 0; k < n; k += kTile) {
    left[y][x] = row < n && k + x < n ? a[row * n + k + x] : 0;
    right[y][x] = column < n && k + y < n ? b[(k + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

void TestTiledProduct() {
  constexpr int n = 37;
  Array<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; ++i) a[i] = i % 7, b[i] = i % 5 - 2;
  Multiply<16><<<dim3(3, 3), dim3(16, 16)>>>(a, b, c, n);
  FINISH();
  for (int i = 0; i < n * n; ++i) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
    CHECK_EQ(c[i], sum);
  }
}

// Static and dynamic shared memory together, in a block whose last threads leave at once.
__global__ void Scan(int* sums, int count) {
  extern __shared__ int partial[];
  __shared__ int first;
  const int i = threadIdx.x;
  if (i >= count) return;
  if (i == 0) first = 1000 * blockIdx.x;
  partial[i] = i;
  for (int step = 1; step < count; step *= 2) {
    __syncthreads();
    const int earlier = i >= step ? partial[i - step] : 0;
    __syncthreads();
    partial[i] += earlier;
  }
  sums[blockIdx.x * count + i] = first + partial[i];
}

void TestScan() {
  constexpr int kCount = 777;
  Array<int> sums(3 * kCount);
  Scan<<<3, 1024, kCount * sizeof(int)>>>(sums, kCount);
  FINISH();
  for (int i = 0; i < 3 * kCount; ++i) {
    CHECK_EQ(sums[i], i / kCount * 1000 + i % kCount * (i % kCount + 1) / 2);
  }
}

__global__ void CountAtBarriers(int* wrong) {
  EXPECT(__syncthreads_count(threadIdx.x % 3 == 0) == (blockDim.x + 2) / 3);
  EXPECT(__syncthreads_and(threadIdx.x < blockDim.x) && !__syncthreads_and(threadIdx.x != 0));
  EXPECT(__syncthreads_or(threadIdx.x == 0) && !__syncthreads_or(0));
}

struct Totals {
  unsigned bins[8];
  float half;
  double quarter;
  unsigned long long wide;
  int least, most, swapped;
  unsigned bits, wrapped;
};

__global__ void Accumulate(Totals* totals, int count) {
  __shared__ unsigned bins[8];
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[i % 8], 1U);
    atomicAdd(&totals->half, 0.5F);
    atomicAdd(&totals->quarter, 0.25);
    atomicAdd_system(&totals->wide, 1ULL << 32);
    atomicMin(&totals->least, -i);
    atomicMax(&totals->most, i);
    atomicOr(&totals->bits, 1U << i % 20);
    atomicInc(&totals->wrapped, 6);
    for (int old = 0, seen; (seen = atomicCAS(&totals->swapped, old, old + 2)) != old;) old = seen;
  }
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&totals->bins[threadIdx.x], bins[threadIdx.x]);
}

void TestAtomics() {
  constexpr int kCount = 40000;
  Array<Totals> totals(1);
  Accumulate<<<13, 64>>>(totals, kCount);
  FINISH();
  const Totals& all = totals[0];
  for (const unsigned bin : all.bins) CHECK_EQ(bin, kCount / 8);
  CHECK(all.half == kCount / 2 && all.quarter == kCount / 4 && all.wide >> 32 == kCount);
  CHECK(all.least == 1 - kCount && all.most == kCount - 1 && all.bits == (1 << 20) - 1);
  CHECK_EQ(all.wrapped, kCount % 7);
  CHECK_EQ(all.swapped, 2 * kCount);
}

struct Large {
  char tag;
  double items[9];
};
struct Small {
  short a;
  float b;
};
struct Empty {};
struct Wrapped {
  const int* pointer;
};

__global__ void TakeArguments(int* wrong, char letter, Large large, Empty, bool flag, Small small,
                              Wrapped wrapped, float4 vector, __int128 huge) {
  EXPECT(letter == 'x' && flag && small.a == -5 && small.b == 1.5F && *wrapped.pointer == 42);
  EXPECT(vector.w == 4 && huge >> 100 == 3);
  // Each thread has a copy.
  large.items[threadIdx.x] += 1;
  EXPECT(large.tag == 't' && large.items[threadIdx.x] == threadIdx.x + 1);
  EXPECT(threadIdx.x == 0 || large.items[0] == 0);
}

template <typename Body>
__global__ void ForEach(int count, Body body) {
  if (threadIdx.x < count) body(threadIdx.x);
}

void TestArguments() {
  Array<int> items(4);
  items[0] = 42;
  RUN(TakeArguments, 2, 4, 'x', Large{'t', {0, 1, 2, 3}}, Empty{}, true, Small{-5, 1.5F},
      Wrapped{items}, make_float4(1, 2, 3, 4), __int128{3} << 100);
  int* pointer = items;
  ForEach<<<1, 32>>>(3, [pointer, scale = 1.5] __device__(int i) { pointer[i] = i * 2 * scale; });
  FINISH();
  CHECK(items[0] == 0 && items[1] == 3 && items[2] == 6 && items[3] == 0);
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int Area() const = 0;
};
struct Square : Shape {
  __device__ explicit Square(int side) : side(side) {}
  __device__ int Area() const override { return side * side; }
  int side;
};
struct Line : Shape {
  __device__ int Area() const override { return threadIdx.x; }
};

__device__ int Fibonacci(int n) { return n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2); }
__device__ int FromNeighbour(int value) {
  __shared__ int values[8];
  values[threadIdx.x] = value;
  __syncthreads();
  return values[threadIdx.x ^ 1];
}
__device__ int (*functions[2])(int) = {Fibonacci, FromNeighbour};

__global__ void MakeShapes(Shape** shapes) {
  shapes[threadIdx.x] = threadIdx.x % 2 == 0 ? static_cast<Shape*>(new Square(3)) : new Line;
}

__global__ void CallIndirectly(int* wrong, Shape** shapes, int (*function)(int)) {
  __shared__ int own[8];
  const int i = threadIdx.x;
  own[i] = -i;
  EXPECT(shapes[i]->Area() == (i % 2 == 0 ? 9 : i));
  delete shapes[i];
  EXPECT(functions[0](10) == 55 && function(i + 10) == (i ^ 1) + 10 && own[7 - i] == i - 7);
}

void TestIndirectCalls() {
  Array<Shape*> shapes(8);
  MakeShapes<<<1, 8>>>(shapes);
  int (*function)(int) = nullptr;
  OK(MemcpyFromSymbol(&function, functions, sizeof function, sizeof function));
  RUN(CallIndirectly, 1, 8, shapes, function);
}

__device__ bool Near(double a, double b, double error) { return fabs(a - b) <= error * fabs(b); }

// `one` keeps the compiler from working out the answers.
__global__ void Calculate(int* wrong, int one) {
  const float f = one;
  const double d = one;
  EXPECT(sqrtf(16 * f) == 4 && rsqrt(4 * d) == 0.5 && cbrt(8 * d) == 2 && powf(2 * f, 10) == 1024);
  EXPECT(Near(exp(d), M_E, 1e-15) && Near(logf(2 * f), M_LN2, 1e-6) &&
         Near(4 * atan(d), M_PI, 1e-15));
  EXPECT(Near(__expf(f), M_E, 1e-5) && Near(__sinf(f), 0.84147098, 1e-5) &&
         __fdividef(f, 4) == 0.25F);
  EXPECT(Near(erf(erfinv(0.3 * d)), 0.3, 1e-14) && Near(erfc(erfcinv(1e-40 * d)), 1e-40, 1e-12));
  EXPECT(Near(normcdfinv(0.975 * d), 1.959963984540054, 1e-14) && normcdff(0 * f) == 0.5F);
  EXPECT(Near(erfcx(30 * d), 0.018795888861416751, 1e-14));
  EXPECT(Near(cyl_bessel_i0(d), 1.2660658777520084, 1e-14) && Near(j0(d), 0.76519768655797, 1e-13));
  EXPECT(sinpi(3 * d) == 0 && cospif(f) == -1 && norm3d(2 * d, 3, 6) == 7 &&
         __saturatef(3 * f) == 1);
  float sine, cosine;
  sincosf(0 * f, &sine, &cosine);
  int exponent;
  EXPECT(sine == 0 && cosine == 1 && frexp(8 * d, &exponent) == 0.5 && exponent == 4);
  EXPECT(isnan(sqrtf(-f)) && isinf(d / 0.0) && !isfinite(f / 0.0F) && signbit(-d));
  EXPECT(fminf(f, NAN) == 1 && floor(-d / 2) == -1 && lrintf(2.5F * f) == 2 && round(2.5 * d) == 3);
  EXPECT(__float2int_rn(2.5F * f) == 2 && __float2int_rd(-f / 2) == -1 &&
         __float_as_int(f) == 127 << 23);
  EXPECT(__popc(255 * one) == 8 && __clz(one) == 31 && __ffs(8 * one) == 4 &&
         __brev(one) == 1U << 31);
  EXPECT(__mul24(-3 * one, 5) == -15 && __umulhi(1U << 31, 6 * one) == 3 && min(one, -1) == -1);
  EXPECT(__byte_perm(0x33221100 * one, 0x77665544, 0x7610) == 0x77661100 && abs(-one) == 1);
  EXPECT(static_cast<int>(1e20F * f) == INT_MAX && static_cast<unsigned>(-f) == 0);
  // Whatever it gives, it does not trap.
  wrong[0] += 7 / (one - 1) == 123456;
#ifdef __HIP__
  const __half2 pair = h2rcp(h2sqrt(__floats2half2_rn(f, 16 * f)));
  EXPECT(__high2float(pair) == 0.25F && __half2float(hexp2(hrcp(__float2half(f / 2)))) == 4);
#else
  EXPECT(__fadd_ru(f, 1e-20F) > 1 && __fadd_rz(f, 1e-20F) == 1 &&
         __ddiv_rd(d, 3) < __ddiv_ru(d, 3));
  EXPECT(__int2float_rz(INT_MAX * one) < __int2float_rn(INT_MAX * one) && 1U << 32 * one == 0);
#endif
}

int main() {
  TestGrids();
  TestTiledProduct();
  TestScan();
  RUN(CountAtBarriers, 2, 100);
  RUN(CountAtBarriers, 2, 1);
  TestAtomics();
  TestArguments();
  TestIndirectCalls();
  RUN(Calculate, 1, 1, 1);
  return failures != 0;
}
