// The benchmarks on grids. A thread has a column of several cells, and keeps in registers what they
// share.

#include <algorithm>

#include "peer.cuh"

constexpr int kRows = 8;

static dim3 Tiles(int columns, int rows, int each = kRows) {
  return {DivideUp(columns, kThreads), DivideUp(rows, each)};
}

__device__ static int Column() { return blockIdx.x * kThreads + threadIdx.x; }

// Doubles that are not negative are ordered as their bits are.
__global__ void Sweep(int n, const double* __restrict__ from, double* __restrict__ to,
                      unsigned long long* largest) {
  const int j = Column(), top = 1 + blockIdx.y * kRows;
  double change = 0;
  if (j >= 1 && j < n - 1) {
    double column[kRows + 2];
#pragma unroll
    for (int k = 0; k < kRows + 2; k++) column[k] = from[min(top - 1 + k, n - 1) * n + j];
#pragma unroll
    for (int k = 0; k < kRows; k++) {
      if (top + k >= n - 1) break;
      const int at = (top + k) * n + j;
      to[at] = 0.25 * (column[k] + column[k + 2] + from[at - 1] + from[at + 1]);
      change = fmax(change, fabs(to[at] - column[k + 1]));
    }
  }
#pragma unroll
  for (int step = 16; step > 0; step /= 2)
    change = fmax(change, __shfl_down_sync(kWholeWarp, change, step));
  const unsigned long long bits = __double_as_longlong(change);
  if (threadIdx.x % 32 == 0 && bits > *largest) atomicMax(largest, bits);
}

PEER(jacobi) {
  std::vector<double> start(n * n);
  for (int i = 0; i < n * n; i++) start[i] = i % 101;
  const DeviceArray<double> a(start), b(start);
  const DeviceArray<unsigned long long> largest(1);
  const Result<double> change;
  const auto sweep = [&](const double* from, double* to) {
    Check(cudaMemsetAsync(largest.get(), 0, sizeof(double)));
    Sweep<<<Tiles(n, n - 2), kThreads>>>(n, from, to, largest.get());
    Check(cudaMemcpyAsync(change.get(), largest.get(), sizeof(double), cudaMemcpyDeviceToHost));
    return change.Await();
  };
  double checksum = 0;
  Time(run, [&] {
    checksum += sweep(a.get(), b.get());
    checksum += sweep(b.get(), a.get());
  });
  for (const double value : a.Download()) checksum += value / n / n;
  report(&run, checksum, 14.0 * n * n, 32.0 * n * n);
}

__global__ void AdvanceMagnetic(int n, const double* __restrict__ ez, double* __restrict__ hx,
                                double* __restrict__ hy) {
  const int j = Column(), at = blockIdx.y * n + j;
  if (j >= n - 1) return;
  const double x = hx[at], y = hy[at], here = ez[at];
  hx[at] = x - 0.5 * (ez[at + 1] - here);
  hy[at] = y + 0.5 * (ez[at + n] - here);
}

__global__ void AdvanceElectric(int n, double* __restrict__ ez, const double* __restrict__ hx,
                                const double* __restrict__ hy, const double* __restrict__ ce) {
  const int j = Column(), at = (blockIdx.y + 1) * n + j;
  if (j >= 1 && j < n - 1) ez[at] += ce[at] * (hy[at] - hy[at - n] - hx[at] + hx[at - 1]);
}

PEER(maxwell2d) {
  const DeviceArray<double> ez(Uniform(n * n, -1, 1)), hx(Uniform(n * n, -1, 1)),
      hy(Uniform(n * n, -1, 1)), ce(Uniform(n * n, 0.3, 0.5));
  Time(run, [&] {
    AdvanceMagnetic<<<Tiles(n, n - 1, 1), kThreads>>>(n, ez.get(), hx.get(), hy.get());
    AdvanceElectric<<<Tiles(n, n - 2, 1), kThreads>>>(n, ez.get(), hx.get(), hy.get(), ce.get());
  });
  report(&run, ez.Checksum(), 11.0 * n * n, 80.0 * n * n);
}

__global__ void Diffuse(int n, double rate, const double* __restrict__ from,
                        double* __restrict__ to) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  const int top = 1 + blockIdx.z * kRows;
  if (k < 1 || k >= n - 1 || j < 1 || j >= n - 1) return;
  double column[kRows + 2];
#pragma unroll
  for (int i = 0; i < kRows + 2; i++) column[i] = from[(min(top - 1 + i, n - 1) * n + j) * n + k];
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    if (top + i >= n - 1) break;
    const int at = ((top + i) * n + j) * n + k;
    const double around =
        column[i] + column[i + 2] + from[at - n] + from[at + n] + from[at - 1] + from[at + 1];
    to[at] = (1 - 6 * rate) * column[i + 1] + rate * around;
  }
}

PEER(diffusion3d) {
  const std::vector<double> start = Uniform(n * n * n, 0, 1);
  const DeviceArray<double> a(start), b(start);
  const dim3 threads(64, 4), blocks(DivideUp(n, 64), DivideUp(n, 4), DivideUp(n - 2, kRows));
  Time(run, [&] {
    Diffuse<<<blocks, threads>>>(n, 0.1, a.get(), b.get());
    Diffuse<<<blocks, threads>>>(n, 0.1, b.get(), a.get());
  });
  report(&run, a.Checksum(), 16.0 * start.size(), 32.0 * start.size());
}

// As a parameter, the weights are operands of the multiply-adds.
template <int kTaps>
struct Filter {
  double weight[kTaps];
};

template <int kTaps>
__global__ void BlurRows(int m, Filter<kTaps> filter, const double* __restrict__ in,
                         double* __restrict__ out) {
  __shared__ double tile[kRows][kThreads + kTaps - 1];
  const int n = m + kTaps - 1, x = Column(), top = blockIdx.y * kRows;
#pragma unroll
  for (int y = 0; y < kRows; y++) {
    const double* row = in + min(top + y, n - 1) * n;
    tile[y][threadIdx.x] = row[min(x, n - 1)];
    if (threadIdx.x < kTaps - 1) tile[y][kThreads + threadIdx.x] = row[min(x + kThreads, n - 1)];
  }
  __syncthreads();
#pragma unroll
  for (int y = 0; y < kRows; y++) {
    double sum = 0;
#pragma unroll
    for (int k = 0; k < kTaps; k++) sum += filter.weight[k] * tile[y][threadIdx.x + k];
    if (x < m && top + y < n) out[(top + y) * m + x] = sum;
  }
}

template <int kTaps>
__global__ void BlurColumns(int m, Filter<kTaps> filter, const double* __restrict__ in,
                            double* __restrict__ out) {
  const int x = Column(), top = blockIdx.y * kRows;
  if (x >= m) return;
  double column[kRows + kTaps - 1];
#pragma unroll
  for (int y = 0; y < kRows + kTaps - 1; y++) column[y] = in[min(top + y, m + kTaps - 2) * m + x];
#pragma unroll
  for (int y = 0; y < kRows; y++) {
    double sum = 0;
#pragma unroll
    for (int k = 0; k < kTaps; k++) sum += filter.weight[k] * column[y + k];
    if (top + y < m) out[(top + y) * m + x] = sum;
  }
}

template <int kTaps>
static void Blur(Run& run, int m) {
  const int n = m + kTaps - 1;
  Filter<kTaps> filter;
  std::copy_n(Uniform(kTaps, 0, 2.0 / kTaps).begin(), kTaps, filter.weight);
  const DeviceArray<double> in(Uniform(n * n, 0, 1)), rows(n * m), out(m * m);
  Time(run, [&] {
    BlurRows<<<Tiles(m, n), kThreads>>>(m, filter, in.get(), rows.get());
    BlurColumns<<<Tiles(m, m), kThreads>>>(m, filter, rows.get(), out.get());
  });
  report(&run, out.Checksum(), 2.0 * kTaps * m * (n + m), 32.0 * m * m);
}

PEER(blur) { n < 1000 ? Blur<7>(run, n) : Blur<11>(run, n); }

constexpr int kChannels = 8;
constexpr int kPixels = 4;

// A thread has `kPixels` of a column in each of `kChannels` outputs, whose weights are in shared
// memory.
__global__ void __launch_bounds__(kThreads)
    Convolve(int n, int inputs, int outputs, const float* __restrict__ in,
             const float* __restrict__ weight, const float* __restrict__ bias,
             float* __restrict__ out) {
  extern __shared__ __align__(16) float weights[];
  const int padded = n + 2, first = blockIdx.z * kChannels;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < inputs * 9 * kChannels; i += kThreads) {
    weights[i] = weight[min(first + i % kChannels, outputs - 1) * inputs * 9 + i / kChannels];
  }
  __syncthreads();
  const int x = blockIdx.x * blockDim.x + threadIdx.x,
            top = (blockIdx.y * blockDim.y + threadIdx.y) * kPixels;
  if (x >= n || top >= n) return;
  float sums[kPixels][kChannels] = {};
  for (int c = 0; c < inputs; c++) {
    float patch[kPixels + 2][3];
#pragma unroll
    for (int i = 0; i < (kPixels + 2) * 3; i++) {
      patch[i / 3][i % 3] = in[(c * padded + min(top + i / 3, n + 1)) * padded + x + i % 3];
    }
#pragma unroll
    for (int i = 0; i < 9 * kChannels; i++) {
      const int tap = i / kChannels;
#pragma unroll
      for (int y = 0; y < kPixels; y++) {
        sums[y][i % kChannels] += weights[c * 9 * kChannels + i] * patch[y + tap / 3][tap % 3];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kPixels * kChannels; i++) {
    const int o = first + i / kPixels, y = top + i % kPixels;
    if (o < outputs && y < n)
      out[(o * n + y) * n + x] = fmaxf(sums[i % kPixels][i / kPixels] + bias[o], 0);
  }
}

PEER(conv_layer) {
  const int inputs = 10 + n / 8, outputs = 14 + n / 8;
  const int pixels = inputs * (n + 2) * (n + 2), taps = outputs * inputs * 9,
            results = outputs * n * n;
  const DeviceArray<float> in(Uniform<float>(pixels, -0.5, 0.5)),
      weight(Uniform<float>(taps, -0.5, 0.5));
  const DeviceArray<float> bias(Uniform<float>(outputs, -0.5, 0.5)), out(results);
  const dim3 threads(32, kThreads / 32);
  const dim3 blocks(DivideUp(n, 32), DivideUp(n, threads.y * kPixels),
                    DivideUp(outputs, kChannels));
  Time(run, [&] {
    Convolve<<<blocks, threads, inputs * 9 * kChannels * sizeof(float)>>>(
        n, inputs, outputs, in.get(), weight.get(), bias.get(), out.get());
  });
  report(&run, out.Checksum(), 2.0 * taps * n * n, 4.0 * (pixels + results));
}

// It writes neither row k nor column k.
__global__ void Relax(int n, int k, int* path) {
  const int j = Column(), top = blockIdx.y * kRows;
  if (j >= n) return;
  const int onward = path[k * n + j];
  int direct[kRows], through[kRows];
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    const int* row = path + min(top + i, n - 1) * n;
    direct[i] = row[j];
    through[i] = row[k] + onward;
  }
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    if (through[i] < direct[i] && top + i < n) path[(top + i) * n + j] = through[i];
  }
}

PEER(shortest_paths) {
  std::vector<int> edges(n * n);
  for (int i = 0; i < n * n; i++) edges[i] = i / n == i % n ? 0 : 1 + int(10000 * uniform());
  const DeviceArray<int> edge(edges), path(n * n);
  Time(run, [&] {
    Check(cudaMemcpyAsync(path.get(), edge.get(), sizeof(int) * n * n, cudaMemcpyDeviceToDevice));
    for (int k = 0; k < n; k++) Relax<<<Tiles(n, n), kThreads>>>(n, k, path.get());
  });
  report(&run, path.Checksum(), 2.0 * n * n * n, 8.0 * n * n);
}

__global__ void CopyLower(int n, const double* __restrict__ a, double* __restrict__ l) {
  const int i = Column(), j = blockIdx.y;
  if (i >= j && i < n) l[j * n + i] = a[j * n + i];
}

__global__ void ScaleColumn(int n, int k, double* l, double* d) {
  const int i = k + Column();
  const double root = sqrt(l[k * n + k]);
  if (i == k) d[k] = root;
  if (i > k && i < n) l[k * n + i] /= root;
}

__global__ void UpdateTrailing(int n, int k, const double* __restrict__ column,
                               double* __restrict__ l) {
  const int i = k + 1 + Column(), left = k + 1 + blockIdx.y * kRows;
  if (i < left || i >= n) return;
  double values[kRows];
#pragma unroll
  for (int j = 0; j < kRows; j++) {
    if (left + j <= i) values[j] = l[(left + j) * n + i] - column[i] * column[left + j];
  }
#pragma unroll
  for (int j = 0; j < kRows; j++) {
    if (left + j <= i) l[(left + j) * n + i] = values[j];
  }
}

PEER(cholesky) {
  std::vector<double> start = FortranUniform(n * n, -1, 1);
  for (int i = 0; i < n; i++) start[i * n + i] = 3 * sqrt(double(n));
  const DeviceArray<double> a(start), l(n * n), d(n);
  Time(run, [&] {
    CopyLower<<<Tiles(n, n, 1), kThreads>>>(n, a.get(), l.get());
    for (int k = 0; k < n; k++) {
      const int rest = n - k - 1;
      ScaleColumn<<<DivideUp(rest + 1, kThreads), kThreads>>>(n, k, l.get(), d.get());
      if (rest > 0) UpdateTrailing<<<Tiles(rest, rest), kThreads>>>(n, k, l.get() + k * n, l.get());
    }
  });
  report(&run, l.Checksum(1) + d.Checksum(1), 1.0 * n * n * n / 3, 8.0 * n * n);
}
