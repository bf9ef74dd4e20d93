// The benchmarks with reductions, on CUB.

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "peer.cuh"

// Times `call(storage, bytes)`, an algorithm of CUB, and `read`, which takes its result.
template <typename Call, typename Read>
static void TimeAlgorithm(Run& run, Call call, Read read) {
  size_t bytes = 0;
  Check(call(nullptr, bytes));
  const DeviceArray<char> storage(bytes);
  Time(run, [&] {
    Check(call(storage.get(), bytes));
    read();
  });
}

PEER(sum) {
  const DeviceArray<double> x(Uniform(n, 0, 1));
  const Result<double> total;
  double checksum = 0;
  TimeAlgorithm(
      run,
      [&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::Sum(storage, bytes, x.get(), total.get(), n);
      },
      [&] { checksum += total.Await(); });
  report(&run, checksum, n, 8.0 * n);
}

struct Moments {
  double sum, squares, low, high;
};

struct MomentsOf {
  __host__ __device__ Moments operator()(double x) const { return {x, x * x, x, x}; }
  __host__ __device__ Moments operator()(const Moments& a, const Moments& b) const {
    return {a.sum + b.sum, a.squares + b.squares, b.low < a.low ? b.low : a.low,
            b.high > a.high ? b.high : a.high};
  }
};

PEER(moments) {
  const DeviceArray<double> x(Uniform(n, -1, 3));
  const Result<Moments> result;
  double checksum = 0;
  TimeAlgorithm(
      run,
      [&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::TransformReduce(storage, bytes, x.get(), result.get(), n,
                                                  MomentsOf(), MomentsOf(),
                                                  Moments{0, 0, 1e300, -1e300});
      },
      [&] {
        const Moments all = result.Await();
        const double mean = all.sum / n;
        checksum += mean + (all.squares / n - mean * mean) + (all.high - all.low);
      });
  report(&run, checksum, 5.0 * n, 8.0 * n);
}

PEER(histogram) {
  constexpr int kBins = 200;
  const DeviceArray<double> x(Uniform(n, -2, 2));
  const DeviceArray<int> bins(kBins);
  std::vector<int> counts(kBins);
  TimeAlgorithm(
      run,
      [&](void* storage, size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, x.get(), bins.get(), kBins + 1,
                                                   -2.0, 2.0, n);
      },
      [&] {
        const std::vector<int> more = bins.Download();
        for (int bin = 0; bin < kBins; bin++) counts[bin] += more[bin];
      });
  double checksum = 0;
  for (int bin = 0; bin < kBins; bin++) checksum += weighted(counts[bin], bin);
  report(&run, checksum, 3.0 * n, 8.0 * n);
}

constexpr int kWide = 512;
constexpr int kKept = 12;

// Every thread of a block of `kWide` gets it.
__device__ static double BlockSum(double value) {
  __shared__ cub::BlockReduce<double, kWide>::TempStorage storage;
  __shared__ double sum;
  value = cub::BlockReduce<double, kWide>(storage).Sum(value);
  if (threadIdx.x == 0) sum = value;
  __syncthreads();
  return sum;
}

// The row stays in registers.
__global__ void __launch_bounds__(kWide)
    Standardize(int columns, const double* __restrict__ in, double* __restrict__ out) {
  const size_t first = size_t(blockIdx.x) * columns + threadIdx.x;
  const int left = columns - int(threadIdx.x);
  double values[kKept], sum = 0, squares = 0;
#pragma unroll
  for (int k = 0; k < kKept; k++) sum += values[k] = k * kWide < left ? in[first + k * kWide] : 0;
  const double mean = BlockSum(sum) / columns;
#pragma unroll
  for (int k = 0; k < kKept; k++)
    squares += k * kWide < left ? (values[k] - mean) * (values[k] - mean) : 0;
  const double scale = rsqrt(BlockSum(squares) / columns);
#pragma unroll
  for (int k = 0; k < kKept; k++) {
    if (k * kWide < left) out[first + k * kWide] = (values[k] - mean) * scale;
  }
}

PEER(standardize) {
  const int columns = n / 2 + 100, cells = n * columns;
  if (columns > kKept * kWide) Check(cudaErrorInvalidValue);
  const DeviceArray<double> in(Uniform(cells, 0, 1)), out(cells);
  Time(run, [&] { Standardize<<<n, kWide>>>(columns, in.get(), out.get()); });
  report(&run, out.Checksum(), 6.0 * cells, 16.0 * cells);
}

// One block is the quickest for vectors this short.
__global__ void __launch_bounds__(kWide)
    Dot(int n, const double* __restrict__ x, const double* __restrict__ y, double* result) {
  double sum = 0;
#pragma unroll 8
  for (int i = threadIdx.x; i < n; i += kWide) sum += x[i] * y[i];
  sum = BlockSum(sum);
  if (threadIdx.x == 0) *result = sum;
}

void Combine(int n, double a, const double* x, double b, double* y) {
  Map<1>(y, 0, n, [=] __device__(int i) { return a * x[i] + b * y[i]; });
}

PEER(conjugate_gradient) {
  constexpr int kIterations = 25;
  std::vector<double> right = Uniform(n, 0, 1);
  right.front() = right.back() = 0;
  const DeviceArray<double> given(right), solution(n), work(3 * n);
  double *b = given.get(), *x = solution.get(), *r = work.get(), *p = r + n, *q = p + n;
  const Result<double> result;
  const auto dot = [&](const double* first, const double* second) {
    Dot<<<1, kWide>>>(n, first, second, result.get());
    return result.Await();
  };
  Time(run, [&] {
    Map<1>(r, 0, n, [=] __device__(int i) {
      x[i] = q[i] = 0;
      return p[i] = b[i];
    });
    double residual = dot(r, r);
    for (int iteration = 0; iteration < kIterations; iteration++) {
      Map<1>(q, 1, n - 1, [=] __device__(int i) { return 2.1 * p[i] - p[i - 1] - p[i + 1]; });
      const double alpha = residual / dot(p, q), previous = residual;
      Combine(n, alpha, p, 1, x);
      Combine(n, -alpha, q, 1, r);
      residual = dot(r, r);
      Combine(n, 1, r, residual / previous, p);
    }
  });
  report(&run, solution.Checksum(), 17.0 * n * kIterations, 112.0 * n * kIterations);
}
