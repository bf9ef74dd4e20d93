#include "frontend/flang/read_scalars.h"

#include "frontend/flang/bindings.h"
#include "frontend/flang/callees.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hetc::frontend::flang {
namespace {

using mlir::func::FuncOp;

// The whole variable that an associate name stands for a part of; or else the variable itself.
hlfir::DeclareOp Selector(hlfir::DeclareOp variable) {
  while (hlfir::DeclareOp whole = WholeVariable(variable.getMemref())) variable = whole;
  return variable;
}

// Whether it is a local variable that only the host assigns, and that nothing can make present.
bool IsHostsOwn(hlfir::DeclareOp variable) {
  return variable.getMemref().getDefiningOp<fir::AllocaOp>() &&
         llvm::all_of(variable->getUses(), [](mlir::OpOperand& use) {
           mlir::Operation* user = use.getOwner();
           if (!mlir::isa<hlfir::AssignOp, fir::StoreOp>(user)) return mlir::isa<fir::LoadOp>(user);
           return use.getOperandNumber() == 1 && EnclosingCompute(user) == nullptr;
         });
}

// What the shapes of these variables are computed from.
llvm::SetVector<mlir::Operation*> SourcesOfShapes(llvm::ArrayRef<hlfir::DeclareOp> variables) {
  llvm::SetVector<mlir::Operation*> sources;
  auto add = [&](mlir::Value value) {
    if (value && value.getDefiningOp()) sources.insert(value.getDefiningOp());
  };
  for (hlfir::DeclareOp variable : variables) add(variable.getShape());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!mlir::isa<hlfir::DeclareOp>(sources[i])) llvm::for_each(sources[i]->getOperands(), add);
  }
  return sources;
}

class Chooser {
 public:
  explicit Chooser(const mlir::SymbolTable& symbols) : symbols_(symbols) {}

  void Choose(mlir::Operation* region, Passings& passings) {
    const llvm::SmallVector<hlfir::DeclareOp> variables = OuterVariables(region);
    const Callees callees(region, symbols_);
    const llvm::SetVector<mlir::Operation*> sizes = SourcesOfShapes(variables);
    llvm::DenseSet<mlir::Operation*> assigned;
    bool assigns_targets = false;
    for (hlfir::DeclareOp variable : variables) {
      if (!MayAssign(variable, region)) continue;
      assigned.insert(Selector(variable));
      assigns_targets |= MayReachTargets(variable);
    }
    for (hlfir::DeclareOp scalar : variables) {
      if (!IsPlainScalar(scalar.getOriginalBase())) continue;
      hlfir::DeclareOp whole = Selector(scalar);
      if (assigned.contains(whole) || callees.MayAssign(whole) ||
          fir::FortranVariableOpInterface(scalar).isOptional() ||
          (assigns_targets && MayBeAliased(whole))) {
        continue;
      }
      passings[{region, scalar}] =
          HostHasValue(scalar, sizes.contains(scalar)) ? Passing::kHostValue : Passing::kOperand;
    }
  }

 private:
  // The host has used a size to lay out an array, and dependence tests need to see it again.
  bool HostHasValue(hlfir::DeclareOp scalar, bool is_size) {
    const auto [known, is_new] = host_has_value_.try_emplace({scalar, is_size ? 1 : 0});
    if (is_new) {
      known->second =
          IsHostsOwn(scalar) || (is_size && !MayAssign(scalar, scalar->getParentOfType<FuncOp>()));
    }
    return known->second;
  }

  const mlir::SymbolTable& symbols_;
  llvm::DenseMap<std::pair<mlir::Operation*, int>, bool> host_has_value_;
};

}  // namespace

Passings ChoosePassings(mlir::ModuleOp module, const mlir::SymbolTable& symbols) {
  Chooser chooser(symbols);
  Passings passings;
  for (mlir::Operation* region : Collect<acc::KernelsOp>(module)) chooser.Choose(region, passings);
  return passings;
}

}  // namespace hetc::frontend::flang
