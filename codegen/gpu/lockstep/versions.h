// Gives a loop a version whose iterations are the threads' tiles, and keeps the loop itself for the
// launches that the scheme does not suit.
//
//   loop (i, j) { body }  =>  if (suits) loop (t) { bodies of tile t } else loop (i, j) { body }

#ifndef HETC_CODEGEN_GPU_LOCKSTEP_VERSIONS_H_
#define HETC_CODEGEN_GPU_LOCKSTEP_VERSIONS_H_

#include "codegen/gpu/gpu_target.h"
#include "codegen/gpu/lockstep/scheme.h"

namespace hetc::codegen::lockstep::gpu {

// Returns the new loop, which has no marker loops inside. It may use shared memory from
// `shared_start` on. The nest is out of date afterwards.
Loop AddVersion(Nest& nest, const Scheme& scheme, const GpuTarget& target, uint64_t shared_start);

}  // namespace hetc::codegen::lockstep::gpu

#endif  // HETC_CODEGEN_GPU_LOCKSTEP_VERSIONS_H_
