// Queues on an NVIDIA GPU. The synchronous one is CUDA's default stream, so that it is in order
// with libraries' calls; each numbered one is a stream that runs beside it.

#ifndef HETC_RUNTIME_NVIDIA_CUDA_STREAM_H_
#define HETC_RUNTIME_NVIDIA_CUDA_STREAM_H_

#include <memory>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/gpu/pinned_buffers.h"
#include "runtime/nvidia/cuda_driver.h"

namespace hetc::runtime::cuda {

// Makes `context` current. Other libraries change that too, so no call may assume it.
void Bind(const HetcSite* site, Handle context);

std::unique_ptr<Stream> NewStream(const HetcSite* site, Handle context, PinnedBuffers& buffers,
                                  bool asynchronous);

}  // namespace hetc::runtime::cuda

#endif  // HETC_RUNTIME_NVIDIA_CUDA_STREAM_H_
