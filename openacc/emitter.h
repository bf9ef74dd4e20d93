// Builds the LLVM-dialect code that every lowering needs: constants, sizes, stack slots and calls.

#ifndef HETC_OPENACC_EMITTER_H_
#define HETC_OPENACC_EMITTER_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace hetc::openacc {

std::optional<int64_t> ConstantOf(mlir::Value value);

class Emitter : public mlir::ImplicitLocOpBuilder {
 public:
  explicit Emitter(mlir::ModuleOp module);

  // Builds before `op`, with its location.
  void MoveBefore(mlir::Operation* op);
  void MoveAfter(mlir::Operation* op);

  mlir::Type Pointer() { return getType<mlir::LLVM::LLVMPointerType>(); }
  mlir::Value Integer(int64_t value, unsigned bits = 64);
  mlir::Value Null();
  // Sign-extends or truncates; a condition is zero-extended.
  mlir::Value Resize(mlir::Value integer, unsigned bits = 64);

  // Arithmetic on i64 that folds constants, since constant sizes get cheaper code.
  mlir::Value Add(mlir::Value a, mlir::Value b);
  mlir::Value Subtract(mlir::Value a, mlir::Value b);
  mlir::Value Multiply(mlir::Value a, mlir::Value b);
  mlir::Value Min(mlir::Value a, mlir::Value b);
  mlir::Value Max(mlir::Value a, mlir::Value b);

  mlir::Value Offset(mlir::Value address, mlir::Value bytes);
  mlir::Value Offset(mlir::Value address, int64_t bytes) { return Offset(address, Integer(bytes)); }
  mlir::Value Load(mlir::Type type, mlir::Value address, unsigned alignment = 0);
  void Store(mlir::Value value, mlir::Value address, unsigned alignment = 0);
  // Allocated once for the enclosing function, even when built in a loop.
  mlir::Value StackSlot(int64_t bytes, unsigned alignment = 8);

  mlir::Value String(llvm::StringRef text);
  // The address of a HetcSite for the current location.
  mlir::Value Site();
  // Leaves a remark on the current location, for code generation to report.
  void Remark(llvm::StringRef text);

  // Declares the function on first use. `result` is null for none. With `fixed`, the arguments
  // after that many are variadic.
  mlir::Value Call(llvm::StringRef name, mlir::Type result, mlir::ValueRange arguments,
                   std::optional<size_t> fixed = std::nullopt);

  // Adds `op` to the module, renaming it if its name is taken.
  void AddSymbol(mlir::Operation* op) { symbols_.insert(op); }

  // Moves the blocks of `region` to the insertion point, and leaves that after them. The region's
  // `acc` terminators lead there.
  void Inline(mlir::Region& region);

 private:
  template <typename Op, typename Fold>
  mlir::Value Arithmetic(mlir::Value a, mlir::Value b, Fold fold);

  mlir::SymbolTable symbols_;
  llvm::DenseMap<mlir::Attribute, mlir::LLVM::GlobalOp> constants_;
};

}  // namespace hetc::openacc

#endif  // HETC_OPENACC_EMITTER_H_
