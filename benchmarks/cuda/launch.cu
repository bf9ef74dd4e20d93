// A bare cuLaunchKernel.

#include <cuda.h>

#include "peer.cuh"

__global__ void Tiny(int n, double* a, const double* b, const double* c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += b[i] * c[i];
}

PEER(launch) {
  const DeviceArray<double> a(Uniform(n, 0, 1)), b(Uniform(n, 0, 1)), c(Uniform(n, 0, 1));
  double* arrays[] = {a.get(), b.get(), c.get()};
  void* parameters[] = {&n, &arrays[0], &arrays[1], &arrays[2]};
  cudaFunction_t function = nullptr;
  cudaStream_t stream = nullptr;
  Check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(Tiny)));
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  Time(run, [&] {
    const CUresult result =
        cuLaunchKernel(function, DivideUp(n, 128), 1, 1, 128, 1, 1, 0, stream, parameters, nullptr);
    Check(static_cast<cudaError_t>(result));
  });
  report(&run, a.Checksum(), 2.0 * n, 32.0 * n);
}
