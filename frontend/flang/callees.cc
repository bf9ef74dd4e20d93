#include "frontend/flang/callees.h"

#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hetc::frontend::flang {
namespace {

using mlir::func::FuncOp;

// The global or COMMON block that holds the variable, or null.
mlir::Attribute GlobalOf(hlfir::DeclareOp variable) {
  const mlir::Value storage = variable.getStorage() ? variable.getStorage() : variable.getMemref();
  auto address = storage.getDefiningOp<fir::AddrOfOp>();
  return address ? address.getSymbol() : mlir::Attribute();
}

bool IsPure(fir::CallOp call) {
  using Flags = fir::FortranProcedureFlagsEnum;
  return fir::bitEnumContainsAny(call.getProcedureAttrs().value_or(Flags::none), Flags::pure);
}

}  // namespace

bool MayBeAliased(fir::FortranVariableOpInterface variable) {
  return variable.isTarget() || variable.isPointer();
}

bool MayReachTargets(fir::FortranVariableOpInterface variable) {
  return MayBeAliased(variable) || fir::isRecordWithDescriptorMember(variable.getElementType());
}

Callees::Callees(mlir::Operation* region, const mlir::SymbolTable& symbols) {
  llvm::SetVector<mlir::Operation*> scopes;
  scopes.insert(region);
  for (size_t i = 0; i < scopes.size(); ++i) {
    for (fir::CallOp call : All<fir::CallOp>(scopes[i])) {
      const mlir::SymbolRefAttr name = call.getCalleeAttr();
      FuncOp callee = name ? symbols.lookup<FuncOp>(name.getLeafReference()) : FuncOp();
      if (callee && callee->hasAttr(fir::FIROpsDialect::getFirRuntimeAttrName())) continue;
      if (!callee || callee.empty()) {
        are_unknown_ |= !IsPure(call);
      } else if (scopes.insert(callee)) {
        AddVariablesOf(callee);
      }
    }
  }
}

void Callees::AddVariablesOf(mlir::Operation* callee) {
  for (hlfir::DeclareOp variable : All<hlfir::DeclareOp>(callee)) {
    if (variable->use_empty()) continue;
    const bool is_assigned = flang::MayAssign(variable, callee);
    assign_targets_ |= is_assigned && MayReachTargets(variable);
    const mlir::Attribute global = GlobalOf(variable);
    if (global) used_.insert(global);
    if (global && is_assigned) assigned_.insert(global);
  }
}

bool Callees::MayAssign(hlfir::DeclareOp variable) const {
  const mlir::Attribute global = GlobalOf(variable);
  if (global && assigned_.contains(global)) return true;
  // A device copy of one member would stand for the whole COMMON block in the other file.
  if (are_unknown_) return (global && !variable.getStorage()) || MayBeAliased(variable);
  return assign_targets_ && MayBeAliased(variable);
}

bool Callees::UseBlockOf(hlfir::DeclareOp variable) const {
  return variable.getStorage() && used_.contains(GlobalOf(variable));
}

}  // namespace hetc::frontend::flang
