// Decides how a compute region reaches each variable that no private clause names (the standard's
// section 2.6.2), and binds it.

#include <optional>
#include <string>

#include "frontend/flang/bindings.h"
#include "frontend/flang/callees.h"
#include "frontend/flang/clauses.h"
#include "frontend/flang/read_scalars.h"
#include "frontend/flang/serial_scalars.h"
#include "frontend/flang/steps.h"

namespace hetc::frontend::flang {
namespace {

bool Names(ClauseOp clause, hlfir::DeclareOp variable) {
  // The storage is a common block.
  return NamedBy(clause) == variable || clause.getVar() == variable.getStorage();
}

ClauseOp DataClauseFor(hlfir::DeclareOp variable, mlir::Operation* construct) {
  for (ClauseOp clause : ClausesOf(construct)) {
    if (!MakesCopy(clause) && Names(clause, variable)) return clause;
  }
  return {};
}

// The innermost clause that names the variable, on `compute`, around it, or in a `declare`.
ClauseOp VisibleClause(hlfir::DeclareOp variable, mlir::Operation* compute,
                       llvm::ArrayRef<mlir::Operation*> declares) {
  for (mlir::Operation* op = compute; op != nullptr; op = op->getParentOp()) {
    if (!mlir::isa<ACC_COMPUTE_CONSTRUCT_OPS, acc::DataOp>(op)) continue;
    if (ClauseOp clause = DataClauseFor(variable, op)) return clause;
  }
  for (mlir::Operation* declare : declares) {
    if (ClauseOp clause = DataClauseFor(variable, declare)) return clause;
  }
  return {};
}

bool DefaultsTo(acc::ClauseDefaultValue value, mlir::Operation* compute) {
  for (mlir::Operation* op = compute; op != nullptr; op = op->getParentOp()) {
    if (auto given = op->getAttrOfType<acc::ClauseDefaultValueAttr>("defaultAttr")) {
      return given.getValue() == value;
    }
  }
  return false;
}

bool AllAccessesOf(hlfir::DeclareOp variable, mlir::Operation* compute,
                   llvm::function_ref<bool(mlir::OpOperand&)> accepts) {
  return llvm::all_of(variable.getResults(),
                      [&](mlir::Value base) { return AllAccesses(base, compute, accepts); });
}

// False if the region wants only the variable's shape, as for a private copy.
bool UsesData(hlfir::DeclareOp variable, mlir::Operation* compute) {
  return !AllAccessesOf(variable, compute, [](mlir::OpOperand& use) {
    mlir::Operation* user = use.getOwner();
    if (auto clause = mlir::dyn_cast<ClauseOp>(user)) {
      return clause.getDataClause() == DataClause::acc_private;
    }
    return mlir::isa<hlfir::DeclareOp, fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp>(user);
  });
}

bool IsReducedOut(hlfir::DeclareOp variable, mlir::Operation* compute) {
  return !AllAccessesOf(variable, compute, [](mlir::OpOperand& use) {
    return !use.getOwner()->hasAttr(kImpliesCopyAttribute);
  });
}

// Whether a clause on `compute` or around it names the variable or a part of it.
bool IsListed(hlfir::DeclareOp variable, mlir::Operation* compute) {
  auto names_part = [&](ClauseOp clause) {
    mlir::Operation* named = NamedBy(clause);
    return named != nullptr && WholeVariable(named->getResult(0)) == variable;
  };
  for (mlir::Operation* op = compute; op != nullptr; op = op->getParentOp()) {
    if (!mlir::isa<ACC_COMPUTE_CONSTRUCT_OPS, acc::DataOp>(op)) continue;
    if (llvm::any_of(ClausesOf(op), names_part)) return true;
  }
  return false;
}

bool IsSerialWith(llvm::StringRef option, mlir::Operation* compute) {
  return mlir::isa<acc::SerialOp>(compute) &&
         compute->getParentOfType<mlir::ModuleOp>()->hasAttr(option);
}

// Programs that were written for NVIDIA's compiler expect the host to see such a value.
void WarnIfLost(hlfir::DeclareOp scalar, mlir::Operation* compute) {
  if (!IsSerialWith(kWarnsOfLostScalars, compute)) return;
  mlir::Operation* assignment = nullptr;
  const bool is_only_assigned = AllAccessesOf(scalar, compute, [&](mlir::OpOperand& use) {
    assignment = use.getOwner();
    return mlir::isa<hlfir::AssignOp>(assignment) && use.getOperandNumber() == 1;
  });
  if (!is_only_assigned || assignment == nullptr) return;
  mlir::emitWarning(assignment->getLoc())
      << "'" << NameOf(scalar)
      << "' is firstprivate in 'serial', so the value assigned to it is lost; add a 'copy' clause "
         "or -fopenacc-serial-copy";
}

// Whether the host has to see what a `parallel` or `serial` region makes of a scalar with no
// clause.
bool ResultLeaves(hlfir::DeclareOp scalar, mlir::Operation* compute) {
  return IsSerialWith(kCopiesSerialScalars, compute) ? MayAssign(scalar, compute)
                                                     : IsReducedOut(scalar, compute);
}

// Device code has its own copy of each named constant.
void UseConstantDirectly(hlfir::DeclareOp constant, mlir::Operation* compute) {
  fir::FirOpBuilder builder = BuilderInside(compute);
  mlir::Operation* inner = builder.clone(*constant);
  Redirect(UsesInside(constant->getResults(), compute), inner);
}

class Region {
 public:
  // `declares` are those of the construct's procedure.
  Region(mlir::Operation* compute, llvm::ArrayRef<mlir::Operation*> declares,
         const SourceFacts& facts, const Passings& passings)
      : compute_(compute), declares_(declares), facts_(facts), passings_(passings) {}

  void BindVariable(hlfir::DeclareOp variable) {
    if (fir::FortranVariableOpInterface(variable).isParameter()) {
      return UseConstantDirectly(variable, compute_);
    }
    ClauseOp visible = VisibleClause(variable, compute_, declares_);
    if (visible && NamedBy(visible) == variable &&
        llvm::is_contained(ClausesOf(compute_), visible)) {
      Bind(visible, compute_);
      return;
    }
    const std::optional<DataClause> kind = ImpliedClause(variable, visible);
    if (!visible && kind != DataClause::acc_deviceptr) CheckListed(variable);
    if (!kind) {
      WarnIfLost(variable, compute_);
      return PassByValue(variable, compute_);
    }
    // Only a clause can say how long an assumed-size array is.
    const bool assumed_size = IsAssumedSize(variable.getShape());
    const mlir::ValueRange bounds =
        assumed_size && visible ? mlir::ValueRange(visible.getBounds()) : mlir::ValueRange();
    const bool unknown_size = assumed_size && bounds.empty() && kind != DataClause::acc_deviceptr;
    fir::FirOpBuilder builder = BuilderBefore(compute_);
    ClauseOp clause =
        BuildClause(builder, compute_->getLoc(), unknown_size ? DataClause::acc_present : *kind,
                    variable.getBase(), NameOf(variable), bounds);
    clause.setImplicit(true);
    AddClause(compute_, clause);
    Bind(clause, compute_);
  }

 private:
  void CheckListed(hlfir::DeclareOp variable) const {
    if (!DefaultsTo(acc::ClauseDefaultValue::None, compute_) || IsListed(variable, compute_) ||
        IsReducedOut(variable, compute_) ||
        facts_.variables.contains(std::string_view(variable.getUniqName().getValue()))) {
      return;
    }
    mlir::emitError(compute_->getLoc())
        << "'" << NameOf(variable) << "' needs a clause, because of default(none)";
  }

  // None for a scalar that goes by value. `deviceptr` passes an address as it is.
  std::optional<DataClause> ImpliedClause(hlfir::DeclareOp variable, ClauseOp visible) const {
    const auto declared =
        facts_.variables.find(std::string_view(variable.getUniqName().getValue()));
    const bool is_declared = declared != facts_.variables.end();
    // Around a compute construct, only `host_data` binds variables.
    if (variable->hasAttr(kBindingAttribute) || !UsesData(variable, compute_) ||
        (is_declared && declared->second == Declared::kDevicePointer) ||
        mlir::isa<fir::BoxProcType>(fir::unwrapRefType(variable.getMemref().getType()))) {
      return DataClause::acc_deviceptr;
    }
    if (visible && (visible.getDataClause() == DataClause::acc_deviceptr ||
                    visible.getDataClause() == DataClause::acc_no_create)) {
      return visible.getDataClause();
    }
    if (IsPlainScalar(variable.getOriginalBase())) {
      const Passing passing = visible || is_declared ? Passing::kAddress : PassingOf(variable);
      if (passing == Passing::kHostValue) return std::nullopt;
      if (passing == Passing::kOperand) return DataClause::acc_firstprivate;
    } else if (DefaultsTo(acc::ClauseDefaultValue::Present, compute_)) {
      return DataClause::acc_present;
    }
    return IsUnchanging(variable) ? DataClause::acc_copyin : DataClause::acc_copy;
  }

  Passing PassingOf(hlfir::DeclareOp scalar) const {
    if (mlir::isa<acc::KernelsOp>(compute_)) return passings_.lookup({compute_, scalar});
    return ResultLeaves(scalar, compute_) ? Passing::kAddress : Passing::kHostValue;
  }

  mlir::Operation* compute_;
  llvm::ArrayRef<mlir::Operation*> declares_;
  const SourceFacts& facts_;
  const Passings& passings_;
};

// A procedure reaches a COMMON block by one address, so the region's own members lie in that copy.
void MapSharedBlocks(mlir::Operation* compute, const mlir::SymbolTable& symbols) {
  std::optional<Callees> callees;
  llvm::DenseSet<mlir::Value> blocks;
  for (ClauseOp clause : ClausesOf(compute)) {
    auto member = mlir::dyn_cast_or_null<hlfir::DeclareOp>(NamedBy(clause));
    if (!member || !member.getStorage() || MakesCopy(clause)) continue;
    if (!callees) callees.emplace(compute, symbols);
    if (!callees->UseBlockOf(member) || !blocks.insert(member.getStorage()).second) continue;
    fir::FirOpBuilder builder = BuilderBefore(compute);
    ClauseOp block = BuildClause(builder, compute->getLoc(), DataClause::acc_copyin,
                                 member.getStorage(), "the block of " + NameOf(member));
    block.setImplicit(true);
    AddClause(compute, block);
  }
}

mlir::LogicalResult CheckClause(ClauseOp clause) {
  const llvm::StringRef name = clause.getName().value_or("");
  const auto box = mlir::dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(clause.getVar().getType()));
  if (box && box.isAssumedRank()) {
    return mlir::emitError(clause.getLoc())
           << "the assumed-rank array '" << name << "' cannot be used on a device";
  }
  auto variable = mlir::dyn_cast_or_null<hlfir::DeclareOp>(NamedBy(clause));
  if (!variable || !IsAssumedSize(variable.getShape()) || !clause.getBounds().empty()) {
    return mlir::success();
  }
  if (llvm::is_contained({DataClause::acc_present, DataClause::acc_no_create,
                          DataClause::acc_deviceptr, DataClause::acc_use_device},
                         clause.getDataClause())) {
    clause.setImplicit(true);
    return mlir::success();
  }
  return mlir::emitError(clause.getLoc())
         << "the assumed-size array '" << name << "' needs an upper bound in its last dimension";
}

}  // namespace

mlir::LogicalResult BindSharedVariables(mlir::ModuleOp module, const SourceFacts& facts) {
  llvm::DenseMap<mlir::Operation*, llvm::SmallVector<mlir::Operation*>> declares;
  for (mlir::Operation* declare : Collect<acc::DeclareEnterOp>(module)) {
    declares[declare->getParentOp()].push_back(declare);
  }
  const mlir::SymbolTable symbols(module);
  const Passings passings = ChoosePassings(module, symbols);
  for (mlir::Operation* compute : Collect<ACC_COMPUTE_CONSTRUCT_OPS>(module)) {
    Region region(compute, declares[compute->getParentOfType<mlir::func::FuncOp>()], facts,
                  passings);
    for (hlfir::DeclareOp variable : OuterVariables(compute)) region.BindVariable(variable);
    MapSharedBlocks(compute, symbols);
  }
  bool valid = true;
  for (ClauseOp clause : All<ClauseOp>(module)) valid &= succeeded(CheckClause(clause));
  return mlir::success(valid);
}

}  // namespace hetc::frontend::flang
