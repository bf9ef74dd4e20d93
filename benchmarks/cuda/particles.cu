// The benchmarks in which particles act on each other.

#include <cmath>

#include "peer.cuh"

// Those past the end have no mass.
__global__ void __launch_bounds__(kThreads)
    Attract(int n, const float4* __restrict__ bodies, float4* __restrict__ velocity, float dt) {
  __shared__ float4 tile[kThreads];
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float4 here = bodies[i];
  float3 pull = {0, 0, 0};
  for (int first = 0; first < n; first += kThreads) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 32
    for (int j = 0; j < kThreads; j++) {
      const float4 other = tile[j];
      const float dx = other.x - here.x, dy = other.y - here.y, dz = other.z - here.z;
      const float inverse = rsqrtf(fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, 0.01f))));
      const float scale = other.w * inverse * inverse * inverse;
      pull = {pull.x + dx * scale, pull.y + dy * scale, pull.z + dz * scale};
    }
    __syncthreads();
  }
  const float4 v = velocity[i];
  if (i < n) velocity[i] = {v.x + dt * pull.x, v.y + dt * pull.y, v.z + dt * pull.z, 0};
}

PEER(nbody) {
  const int blocks = DivideUp(n, kThreads);
  std::vector<float4> start(blocks * kThreads);
  for (int i = 0; i < n; i++)
    start[i] = {float(std::sin(i)), float(std::cos(3.0 * i)), float(i) / float(n), 1 / float(n)};
  const DeviceArray<float4> bodies(start), velocity(start.size());
  float4 *p = bodies.get(), *v = velocity.get();
  const float dt = 0.001f;
  Time(run, [&] {
    Attract<<<blocks, kThreads>>>(n, p, v, dt);
    Map<1>(p, 0, n, [=] __device__(int i) {
      return float4{p[i].x + dt * v[i].x, p[i].y + dt * v[i].y, p[i].z + dt * v[i].z, p[i].w};
    });
  });
  double checksum = 0;
  for (const float4 each : velocity.Download())
    checksum += std::abs(each.x) + std::abs(each.y) + std::abs(each.z);
  report(&run, checksum, 20.0 * n * n, 64.0 * n);
}

constexpr int kSlices = kThreads / 32;

// A block has 32 atoms, and each of its warps a slice of their partners.
__global__ void __launch_bounds__(kThreads)
    Repel(int n, double box, double inverse_box, double cutoff, const double* __restrict__ x,
          double* __restrict__ f) {
  __shared__ double forces[kSlices][32][3];
  const int i = min(int(blockIdx.x * 32 + threadIdx.x), n - 1);
  const double here[] = {x[3 * i], x[3 * i + 1], x[3 * i + 2]};
  double force[3] = {};
#pragma unroll 4
  for (int j = threadIdx.y; j < n; j += kSlices) {
    double d[3], r2 = 0;
#pragma unroll
    for (int k = 0; k < 3; k++) {
      d[k] = here[k] - x[3 * j + k];
      d[k] -= box * rint(d[k] * inverse_box);
      r2 += d[k] * d[k];
    }
    if (j == i || r2 >= cutoff * cutoff) continue;
    const double s2 = 1 / r2, s6 = s2 * s2 * s2, scale = 24 * s6 * (2 * s6 - 1) * s2;
#pragma unroll
    for (int k = 0; k < 3; k++) force[k] += scale * d[k];
  }
#pragma unroll
  for (int k = 0; k < 3; k++) forces[threadIdx.y][threadIdx.x][k] = force[k];
  __syncthreads();
  if (threadIdx.y >= 3 || i != blockIdx.x * 32 + threadIdx.x) return;
  double total = 0;
  for (const auto& slice : forces) total += slice[threadIdx.x][threadIdx.y];
  f[3 * i + threadIdx.y] = total;
}

PEER(lennard_jones) {
  const int side = int(std::ceil(std::pow(n, 1.0 / 3)));
  std::vector<double> start = FortranUniform(3 * n, 0, 0.2);
  for (int i = 0; i < n; i++) {
    start[3 * i] += 1.1 * (i % side);
    start[3 * i + 1] += 1.1 * (i / side % side);
    start[3 * i + 2] += 1.1 * (i / (side * side));
  }
  const DeviceArray<double> x(start), f(3 * n);
  const double box = 1.1 * side;
  Time(run, [&] {
    Repel<<<DivideUp(n, 32), dim3(32, kSlices)>>>(n, box, 1 / box, 2.5, x.get(), f.get());
  });
  report(&run, f.Checksum(1), 17.0 * n * n, 48.0 * n);
}

__global__ void KickAndDrift(int n, double dt, double* __restrict__ x, double* __restrict__ v,
                             const double* __restrict__ f) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= n) return;
  v[i] += dt / 2 * f[i];
  x[i + 1] += dt * v[i];
}

PEER(oscillators) {
  const DeviceArray<double> places(FortranUniform(n + 2, -0.1, 0.1)),
      speeds(FortranUniform(n, -0.1, 0.1)), forces(n);
  double *x = places.get(), *v = speeds.get(), *f = forces.get();
  const double dt = 0.001;
  Time(run, [&] {
    KickAndDrift<<<DivideUp(n, kThreads), kThreads>>>(n, dt, x, v, f);
    Map<1>(f, 0, n, [=] __device__(int i) {
      const double left = x[i + 1] - x[i], right = x[i + 2] - x[i + 1];
      return right - left + 0.25 * (right * right - left * left);
    });
    Map<1>(v, 0, n, [=] __device__(int i) { return v[i] + dt / 2 * f[i]; });
  });
  report(&run, places.Checksum(1), 15.0 * n, 80.0 * n);
}
