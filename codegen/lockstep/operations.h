// Which operations have a vector form, and the vector forms of calls. Math functions are those of
// the GNU C library's libmvec, which is linked with libm.

#ifndef HETC_CODEGEN_LOCKSTEP_OPERATIONS_H_
#define HETC_CODEGEN_LOCKSTEP_OPERATIONS_H_

#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen::lockstep {

// Whether values of the type can be the elements of a vector.
bool HasLanes(const llvm::Type* type);
bool HasVectorForm(const llvm::Instruction& instruction);
// It only tells the optimiser something, and may be left out.
bool IsHint(const llvm::Instruction& instruction);

enum class CallForm : uint8_t { kInstruction, kLibrary, kLaneByLane };
CallForm FormOf(const llvm::CallInst& call);

bool IsLibraryCall(const llvm::Instruction& instruction);
// On a GPU, each of these is a long series of instructions.
bool IsDivisionOrRoot(const llvm::Instruction& instruction);

// The call on `arguments`, which are all vectors.
llvm::Value* EmitVectorCall(llvm::IRBuilderBase& builder, llvm::CallInst& call,
                            llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace hetc::codegen::lockstep

#endif  // HETC_CODEGEN_LOCKSTEP_OPERATIONS_H_
