// The two lines of the roofline: the bandwidth of a copy, and the rate of multiply-adds.

#include "peer.cuh"

constexpr int kChains = 8;
constexpr int kRounds = 4096;

template <typename Real>
__global__ void MultiplyAdd(Real* out, Real factor, Real addend) {
  Real chains[kChains];
#pragma unroll
  for (int k = 0; k < kChains; k++) chains[k] = threadIdx.x + k;
#pragma unroll 32
  for (int round = 0; round < kRounds; round++) {
#pragma unroll
    for (Real& chain : chains) chain = fma(chain, factor, addend);
  }
  Real sum = 0;
#pragma unroll
  for (const Real chain : chains) sum += chain;
  out[blockIdx.x * kThreads + threadIdx.x] = sum;
}

template <typename Real>
static void MeasureMultiplyAdd(Run& run, int blocks) {
  const DeviceArray<Real> out(blocks * kThreads);
  Time(run, [&] { MultiplyAdd<Real><<<blocks, kThreads>>>(out.get(), 0.5, 1); });
  report(&run, out.Checksum(), 2.0 * kChains * kRounds * kThreads * blocks, 0);
}

PEER(multiply_add4) { MeasureMultiplyAdd<float>(run, n); }
PEER(multiply_add8) { MeasureMultiplyAdd<double>(run, n); }

// The quicker of the driver's copy and a kernel's, of `n` elements of 16 bytes.
PEER(copy) {
  const DeviceArray<double2> source(n), target(n);
  const double2* from = source.get();
  double2* to = target.get();
  Run by_driver = run;
  Time(by_driver,
       [&] { Check(cudaMemcpyAsync(to, from, n * sizeof *to, cudaMemcpyDeviceToDevice)); });
  Time(run, [&] { Map<2>(to, 0, n, [=] __device__(int i) { return from[i]; }); });
  report(by_driver.best < run.best ? &by_driver : &run, 0, 0, 32.0 * n);
}
