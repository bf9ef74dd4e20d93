// Runs LLVM's own passes, named as `opt -passes=` names them.

#ifndef HETC_CODEGEN_OPTIMIZE_H_
#define HETC_CODEGEN_OPTIMIZE_H_

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace hetc::codegen {

// Then erases unreachable blocks, which `adce` can leave and no analysis here expects.
void RunPasses(llvm::Function& function, llvm::StringRef pipeline);
void RunPasses(llvm::Module& module, llvm::StringRef pipeline,
               llvm::TargetMachine* machine = nullptr);

// Turns variables into values and drops dead code, by passes that keep the kernel form intact.
void Simplify(llvm::Function& function);

// Gives each cycle of blocks one entry. False if each had only one.
bool MakeReducible(llvm::Function& function);

// Takes apart complex numbers, and the pairs of floats that the calling convention makes of small
// structs, so that loops over them deal in scalars. The function has no variables left that need
// not be.
void SplitSmallAggregates(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_OPTIMIZE_H_
