// Runs a tile of independent iterations in lockstep: side by side in the lanes of vectors, and
// jammed row under row. Loops and branches inside them do not hinder that, and each iteration's
// operations keep their order. Where rows and lanes share operands, this is register tiling.
//
//   loop (i, j) { s = 0; for k: s += a[i][k] * b[k][j]; c[i][j] = s }
//     =>   for blocks of k: pack b; for i by 6: for j by 32:
//            { s[6][32] = saved; for k: s += a[i..][k] * packed b[k]; save s, or store it in c }
//
// nest.h reads a loop, grid.h and plan.h decide, body.h rewrites it, widen.h makes it a tile's,
// and driver.h puts loops around that.

#ifndef HETC_CODEGEN_CPU_LOCKSTEP_LOCKSTEP_H_
#define HETC_CODEGEN_CPU_LOCKSTEP_LOCKSTEP_H_

#include "codegen/lockstep/vector_unit.h"

namespace hetc::codegen::lockstep {

// The kernel's loops have their levels and counters, and `gang` is its HetcGang. A loop that is
// replaced leaves a marker loop with no iterations of its own and no request.
void RunInLockstep(llvm::Function& kernel, const VectorUnit& unit, llvm::Value* gang);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_CPU_LOCKSTEP_LOCKSTEP_H_
