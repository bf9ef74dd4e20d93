// Keeps Polly's regions away from what hetc cannot transform, and small enough to model quickly. A
// border is a call that Polly does not know, so no region holds one.

#ifndef HETC_POLYHEDRAL_BORDERS_H_
#define HETC_POLYHEDRAL_BORDERS_H_

#include <string>

#include "llvm/Analysis/LoopInfo.h"

namespace hetc::polyhedral {

// The caller erases them.
llvm::SmallVector<llvm::Instruction*> AddBorders(llvm::Function& function,
                                                 const llvm::LoopInfo& loops);

// What the loop has too many of to be in a region, or nothing.
std::string ExcessIn(const llvm::Loop& loop);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_BORDERS_H_
