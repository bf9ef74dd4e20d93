// Gangs cannot wait for one another, so a kernel whose code runs "once" is cut into stages that are
// launched in turn: one for each outermost parallel loop, and one gang for the code between.
//
//   k: { a; parallel loop; b }  =>  k0: one gang { a }  k1: all gangs { loop }  k2: one gang { b }

#ifndef HETC_CODEGEN_SPLIT_STAGES_H_
#define HETC_CODEGEN_SPLIT_STAGES_H_

#include "codegen/analysis/origins.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"

namespace hetc::codegen {

struct Stages {
  // The first one takes over the kernel's users. All have the same parameters.
  llvm::SmallVector<llvm::Function*> functions;
  // If not zero, there is one more parameter: this much memory, for what one stage hands to
  // another.
  uint64_t handover_bytes = 0;
  // Null if each runs once, in order. Otherwise host code with those parameters, which calls each
  // in one place, perhaps with more (host_control.h).
  llvm::Function* control = nullptr;
};

Stages SplitStages(llvm::Function& kernel, llvm::ArrayRef<Origin> origins);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_SPLIT_STAGES_H_
