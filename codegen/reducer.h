// The arithmetic of one reduction operator on one scalar type.

#ifndef HETC_CODEGEN_REDUCER_H_
#define HETC_CODEGEN_REDUCER_H_

#include <string>

#include "codegen/reduction.h"
#include "llvm/IR/IRBuilder.h"

namespace hetc::codegen {

// How the name of each Reducer::AtomicCombiner starts.
inline constexpr char kCombinerPrefix[] = "hetc_combine_";

struct Reducer {
  ReductionOperator op;
  ScalarKind kind;
  llvm::Type* type;

  static llvm::Type* TypeFor(llvm::LLVMContext& context, ScalarKind kind, unsigned bits);
  // Of a call of kTotalMarker.
  static Reducer OfTotal(const llvm::CallInst& total);

  // Tells the functions that are generated for each reducer apart.
  std::string Name() const;
  llvm::Constant* Identity() const;
  llvm::Value* Combine(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) const;
  // A call of kTotalMarker for the loop that `begin` starts.
  llvm::Value* EmitTotal(llvm::IRBuilderBase& builder, llvm::Value* begin, llvm::Value* partial,
                         llvm::Value* before) const;
  // A function `void (ptr target, T value)` that combines atomically.
  llvm::Function* AtomicCombiner(llvm::Module& module) const;
};

}  // namespace hetc::codegen

#endif  // HETC_CODEGEN_REDUCER_H_
