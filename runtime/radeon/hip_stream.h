// Queues on an AMD GPU. The synchronous one is HIP's null stream, so that it is in order with
// libraries' calls; each numbered one is a stream that runs beside it.

#ifndef HETC_RUNTIME_RADEON_HIP_STREAM_H_
#define HETC_RUNTIME_RADEON_HIP_STREAM_H_

#include <memory>

#include "runtime/abi.h"
#include "runtime/device.h"
#include "runtime/gpu/pinned_buffers.h"

namespace hetc::runtime::hip {

std::unique_ptr<Stream> NewStream(const HetcSite* site, int ordinal, PinnedBuffers& buffers,
                                  bool asynchronous);

}  // namespace hetc::runtime::hip

#endif  // HETC_RUNTIME_RADEON_HIP_STREAM_H_
