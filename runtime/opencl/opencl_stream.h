// An in-order command queue, with the channel through which its kernels print and trap.

#ifndef HETC_RUNTIME_OPENCL_OPENCL_STREAM_H_
#define HETC_RUNTIME_OPENCL_OPENCL_STREAM_H_

#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/device.h"
#include "runtime/opencl/svm.h"

namespace hetc::runtime::opencl {

// What LoadedKernel::function points to.
struct Kernel {
  cl_kernel handle = nullptr;
  void* data = nullptr;  // Its image's.
  bool reports = false;  // It may print or trap.
  std::mutex mutex;      // Arguments are set on the handle, one by one.
  uint64_t svm_version = 0;
};

std::unique_ptr<Stream> NewStream(const HetcSite* site, Svm& svm, bool asynchronous);

}  // namespace hetc::runtime::opencl

#endif  // HETC_RUNTIME_OPENCL_OPENCL_STREAM_H_
