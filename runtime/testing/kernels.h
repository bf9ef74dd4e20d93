// Kernels for tests. kernels.cc has them by hand for the runtime's own back ends: CPU code, an
// emulated thread, and PTX. openacc_kernels.cpp has them for an outside target to compile.

#ifndef HETC_RUNTIME_TESTING_KERNELS_H_
#define HETC_RUNTIME_TESTING_KERNELS_H_

#include <cstdint>

#include "runtime/abi.h"

namespace hetc::runtime {

struct Arguments {
  const int* in;
  int* out;
  int64_t count;
  int factor = 1;
  int addend = 0;
};

// out[i] = in[i] * factor + addend
extern const HetcKernel kScale;
// kScale twice, as two stages.
extern const HetcKernel kScaleTwice;
// *out += the sum of in[i], with shuffles, shared memory and a barrier.
extern const HetcKernel kSum;
// out[g] += global_value + g for each gang g, counted with dimension 0 fastest; it goes through
// scratch.
extern const HetcKernel kCountGangs;
extern int global_value;

extern const HetcImage kEmuImage;
extern const HetcImage kPtxImage;

// Makes this a program built for cpu, emu and NVIDIA GPUs.
extern "C" void RegisterTestKernels();

void LaunchKernel(const HetcKernel& kernel, const Arguments& arguments,
                  int64_t async = kHetcAsyncSync, const HetcSizes& sizes = {});

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_TESTING_KERNELS_H_
