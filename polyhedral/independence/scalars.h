// Turns the scalars that a kernel shares with the host into values, so that counters, temporaries
// and accumulators look the same wherever they are declared.

#ifndef HETC_POLYHEDRAL_INDEPENDENCE_SCALARS_H_
#define HETC_POLYHEDRAL_INDEPENDENCE_SCALARS_H_

#include "codegen/analysis/origins.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Function.h"

namespace hetc::polyhedral {

// Each is read at the start, and written at the end if anything reads it later. Its values get its
// name. One that an independent loop writes stays in memory.
void PromoteScalars(llvm::Function& kernel, llvm::ArrayRef<codegen::Origin> origins);

// Whether it writes a whole promoted scalar back. The kernel reads that only at its start.
bool IsWriteBack(const llvm::StoreInst& store);

// The name of the variable that a value of a loop's header stands for; empty if it is not known.
std::string VariableOf(const llvm::PHINode& value);

}  // namespace hetc::polyhedral

#endif  // HETC_POLYHEDRAL_INDEPENDENCE_SCALARS_H_
