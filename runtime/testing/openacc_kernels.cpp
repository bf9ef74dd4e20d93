// The kernels of kernels.h in OpenACC, for any target to compile. Here a HetcKernel only says which
// of them is meant.

#include <cstdint>

#include "runtime/testing/kernels.h"

namespace hetc::runtime {

int global_value;
const HetcKernel kScale = {};
const HetcKernel kScaleTwice = {};
const HetcKernel kSum = {};
const HetcKernel kCountGangs = {};

namespace {

void Scale(const Arguments& a, int64_t queue, const HetcSizes& sizes) {
  const auto [in, out, count, factor, addend] = a;
#pragma acc parallel loop gang vector deviceptr(in, out) async(queue) num_gangs(sizes.gangs[0]) \
    num_workers(sizes.workers) vector_length(sizes.lanes)
  for (int64_t i = 0; i < count; ++i) out[i] = in[i] * factor + addend;
}

void ScaleTwice(const Arguments& a, int64_t queue) {
  const auto [in, out, count, factor, addend] = a;
#pragma acc kernels deviceptr(in, out) async(queue)
  {
#pragma acc loop independent
    for (int64_t i = 0; i < count; ++i) out[i] = in[i] * factor + addend;
#pragma acc loop independent
    for (int64_t i = count - 1; i >= 0; --i) out[i] = in[i] * factor + addend;
  }
}

void Sum(const Arguments& a, int64_t queue, const HetcSizes& sizes) {
  const auto [in, out, count, factor, addend] = a;
#pragma acc parallel loop gang vector deviceptr(in, out) reduction(+ : out[0]) async(queue) \
    vector_length(sizes.lanes)
  for (int64_t i = 0; i < count; ++i) out[0] += in[i];
}

#pragma acc routine seq
int GlobalValue() { return global_value; }

void CountGangs(int* out, int64_t queue, const int64_t* gangs) {
  const int64_t x = gangs[0];
  const int64_t y = gangs[1];
  const int64_t z = gangs[2];
  int* scratch = nullptr;
#pragma acc parallel deviceptr(out) private(scratch[0 : x]) async(queue) num_gangs(x, y, z)
#pragma acc loop gang(dim : 3)
  for (int64_t k = 0; k < z; ++k) {
#pragma acc loop gang(dim : 2)
    for (int64_t j = 0; j < y; ++j) {
#pragma acc loop gang(dim : 1)
      for (int64_t i = 0; i < x; ++i) {
        const int64_t gang = (k * y + j) * x + i;
        scratch[i] = GlobalValue() + static_cast<int>(gang);
        out[gang] += scratch[i];
      }
    }
  }
}

}  // namespace

// The compiler has seen to it.
void RegisterTestKernels() {}

void LaunchKernel(const HetcKernel& kernel, const Arguments& arguments, int64_t async,
                  const HetcSizes& sizes) {
  if (&kernel == &kScale) Scale(arguments, async, sizes);
  if (&kernel == &kScaleTwice) ScaleTwice(arguments, async);
  if (&kernel == &kSum) Sum(arguments, async, sizes);
  if (&kernel == &kCountGangs) CountGangs(arguments.out, async, sizes.gangs);
}

}  // namespace hetc::runtime
