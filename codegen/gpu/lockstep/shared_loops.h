// The two ways in which the threads of a gang run a nest's innermost loop together.

#ifndef HETC_CODEGEN_GPU_LOCKSTEP_SHARED_LOOPS_H_
#define HETC_CODEGEN_GPU_LOCKSTEP_SHARED_LOOPS_H_

#include "codegen/gpu/gpu_target.h"
#include "codegen/gpu/lockstep/scheme.h"
#include "codegen/lockstep/widen.h"

namespace hetc::codegen::lockstep::gpu {

// The gang's part of the grid, and one thread's place in the gang.
struct GangTile {
  const Tile& tile;
  const GpuTarget& target;
  Nest& nest;
  const Scheme& scheme;
  llvm::Value* thread;  // An i32.
  Range rows;           // Within the grid, and not empty.
  Range lanes;
  llvm::Value* shared;  // SharedBytes of memory.
  // Of the other coordinates, the loops around the innermost, and the space's other symbols.
  llvm::function_ref<llvm::Value*(unsigned)> value_of;
};

int64_t SharedBytes(const Scheme& scheme);

// A few steps at a time, the threads copy the operands of all their points to shared memory. Each
// has the next stage's on their way while it computes. `loads` are those of the staged operands.
Values EmitStages(const GangTile& gang, const SharedLoop& loop, llvm::ArrayRef<llvm::WeakVH> loads);

// Each row of threads takes every 16th step, and then all combine their results.
Values EmitSlices(const GangTile& gang, const SharedLoop& loop);

}  // namespace hetc::codegen::lockstep::gpu

#endif  // HETC_CODEGEN_GPU_LOCKSTEP_SHARED_LOOPS_H_
