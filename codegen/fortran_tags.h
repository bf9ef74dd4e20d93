// Flang states as types that a procedure's arguments and variables do not overlap. That holds
// within one call, but once the procedure is inlined, LLVM takes it to hold across all its calls.

#ifndef HETC_CODEGEN_FORTRAN_TAGS_H_
#define HETC_CODEGEN_FORTRAN_TAGS_H_

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Function.h"

namespace hetc::codegen {

// C's tags promise less: allocated memory may be read as one type and then written as another.
bool IsFortranTag(llvm::MDNode* tag);

// For the accesses that came from these callees, leaves only that data is no descriptor.
void ForgetPromisesOfCalls(llvm::Function& function, const llvm::StringSet<>& callees);

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_FORTRAN_TAGS_H_
