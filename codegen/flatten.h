// Inlining ahead of mapping. A loop's levels depend on the loops around it, and a variable that is
// a value needs no memory, so the mapper wants to see a kernel whole.

#ifndef HETC_CODEGEN_FLATTEN_H_
#define HETC_CODEGEN_FLATTEN_H_

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {

// Front ends may hand over loop bodies as `alwaysinline` functions. This puts them back, so that
// each function holds the loops that its source holds, and then keeps the loops of routines below
// gang level from becoming gang loops.
void InlineLoopBodies(llvm::Module& module);

// Makes `function` call the targets of `bind` clauses.
void ApplyBindings(llvm::Function& function);

// Inlines the calls that `wanted` accepts, breadth first, and never a function into itself.
void InlineCalls(llvm::Function& function, llvm::function_ref<bool(llvm::CallBase&)> wanted);

// Whether the user, and the processor features of the two, allow `callee` inside `caller`.
bool MayInline(const llvm::Function& callee, const llvm::Function& caller);

// Moves allocas of constant size to the entry block.
void HoistAllocas(llvm::Function& function);

// Inlines all callees that hold loops, and the others until the function is large; then simplifies.
// Afterwards only allocas of run-time size are outside the entry block.
void Flatten(llvm::Function& function);

// Likewise, for a kernel whose allocas are still where its variables are declared. An
// `llvm.lifetime.start` keeps each place, until it is erased.
void FlattenWithLifetimes(llvm::Function& function);
// Returns false if there were none.
bool EraseLifetimes(llvm::Function& function);

bool HasLoops(llvm::Function& function);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_FLATTEN_H_
