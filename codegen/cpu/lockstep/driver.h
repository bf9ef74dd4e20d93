// The loops over a grid's tiles. The runtime cuts the grid into blocks, for the gangs and for the
// caches (HetcWalk in runtime/abi.h).

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_DRIVER_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_DRIVER_H_

#include "codegen/lockstep/plan.h"

namespace hetc::codegen::lockstep {

// At most one of the two pairs is set.
struct Sharing {
  // The gangs share out the tiles.
  llvm::Value* gang = nullptr;
  llvm::Value* gangs = nullptr;
  // This gang has these iterations of the root's one dimension.
  llvm::Value* skipped = nullptr;
  llvm::Value* count = nullptr;
  bool is_uneven = false;
};

// Only the root's `begin` and `end` markers are left of it.
void ReplaceByTiles(Nest& nest, const Plan& plan, const Sharing& sharing);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_DRIVER_H_
