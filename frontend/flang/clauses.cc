#include "frontend/flang/clauses.h"

#include "flang/Optimizer/Builder/HLFIRTools.h"
#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace hetc::frontend::flang {
namespace {

// The form that a ClauseOp wants `variable` in.
mlir::Value Canonical(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value variable) {
  auto declared = variable.getDefiningOp<hlfir::DeclareOp>();
  if (declared) variable = declared.getOriginalBase();
  if (mlir::isa<fir::BoxCharType>(variable.getType())) {
    return hlfir::genVariableBox(location, builder, hlfir::Entity(variable));
  }
  const mlir::Type stored = fir::unwrapRefType(variable.getType());
  if (!declared || mlir::isa<fir::BaseBoxType>(stored) || !fir::hasDynamicSize(stored)) {
    return variable;
  }
  const bool has_length = fir::characterWithDynamicLen(fir::unwrapSequenceType(stored));
  return fir::EmboxOp::create(
      builder, location, fir::BoxType::get(stored, fir::isa_volatile_type(variable.getType())),
      variable, declared.getShape(), /*slice=*/mlir::Value(),
      has_length ? mlir::ValueRange(declared.getTypeparams()) : mlir::ValueRange());
}

template <typename Op>
mlir::Value BuildClauseAs(mlir::Operation* construct, ClauseOp clause, DataClause kind) {
  mlir::OpBuilder builder(construct);
  return Op::create(builder, clause.getLoc(), clause.getType(), clause, builder.getI8Type(),
                    /*varPtrPtr=*/mlir::Value(), mlir::ValueRange(), mlir::ValueRange(),
                    mlir::ArrayAttr(), mlir::ArrayAttr(), kind, /*structured=*/true,
                    /*implicit=*/false, acc::DataClauseModifier::none, clause.getNameAttr());
}

bool DerivesAddress(mlir::Operation* op) {
  if (op->getNumResults() == 0 || op->getNumRegions() != 0) return false;
  const mlir::Type type = op->getResult(0).getType();
  if (mlir::isa<fir::LoadOp>(op)) return mlir::isa<fir::BaseBoxType>(type);
  if (mlir::isa<fir::DeclareOp, hlfir::DeclareOp>(op)) return !op->hasAttr(kBindingAttribute);
  return mlir::isMemoryEffectFree(op) &&
         (fir::isa_ref_type(type) || mlir::isa<fir::BaseBoxType, fir::BoxCharType>(type));
}

}  // namespace

fir::FirOpBuilder BuilderBefore(mlir::Operation* op) {
  return fir::FirOpBuilder(op, fir::getKindMapping(op));
}

fir::FirOpBuilder BuilderInside(mlir::Operation* construct) {
  return BuilderBefore(&construct->getRegion(0).front().front());
}

ClauseOp BuildClause(fir::FirOpBuilder& builder, mlir::Location location, DataClause kind,
                     mlir::Value variable, llvm::StringRef name, mlir::ValueRange bounds) {
  hlfir::DeclareOp whole = WholeVariable(variable);
  const bool optional = whole && fir::FortranVariableOpInterface(whole).isOptional();
  mlir::Value canonical = Canonical(builder, location, variable);
  if (optional && variable.getDefiningOp() != whole) {
    const mlir::Value present =
        fir::IsPresentOp::create(builder, location, builder.getI1Type(), whole.getOriginalBase());
    canonical = mlir::arith::SelectOp::create(
        builder, location, present, canonical,
        fir::AbsentOp::create(builder, location, canonical.getType()));
  }
  auto clause = ClauseOp::create(builder, location, builder.getType<mlir::LLVM::LLVMPointerType>(),
                                 canonical, builder.getI8Type(), /*varPtrPtr=*/mlir::Value(),
                                 bounds, mlir::ValueRange(), mlir::ArrayAttr(), mlir::ArrayAttr(),
                                 kind, /*structured=*/true, /*implicit=*/false,
                                 acc::DataClauseModifier::none, builder.getStringAttr(name));
  if (optional) clause->setAttr(kOptionalAttribute, builder.getUnitAttr());
  return clause;
}

mlir::MutableOperandRange ClauseOperands(mlir::Operation* construct) {
  // The one list of a loop that takes any operand.
  if (auto loop = mlir::dyn_cast<acc::LoopOp>(construct)) return loop.getCacheOperandsMutable();
  return acc::getMutableDataOperands(construct);
}

void AddClause(mlir::Operation* construct, ClauseOp clause) {
  mlir::Value operand = clause;
  // These two constructs take only certain ops.
  if (mlir::isa<acc::HostDataOp>(construct)) {
    operand = BuildClauseAs<acc::UseDeviceOp>(construct, clause, DataClause::acc_use_device);
  } else if (mlir::isa<acc::EnterDataOp>(construct)) {
    operand = BuildClauseAs<acc::CreateOp>(construct, clause, DataClause::acc_create);
  }
  ClauseOperands(construct).append(operand);
}

void RemoveClause(mlir::Operation* construct, ClauseOp clause) {
  const llvm::SmallVector<ClauseOp> clauses = ClausesOf(construct);
  ClauseOperands(construct).erase(llvm::find(clauses, clause) - clauses.begin());
  if (clause->use_empty()) clause.erase();
}

llvm::SmallVector<ClauseOp> ClausesOf(mlir::Operation* construct) {
  llvm::SmallVector<ClauseOp> clauses;
  for (mlir::Value operand : mlir::OperandRange(ClauseOperands(construct))) {
    if (!operand.getDefiningOp<ClauseOp>()) operand = acc::getVar(operand.getDefiningOp());
    clauses.push_back(operand.getDefiningOp<ClauseOp>());
  }
  return clauses;
}

void Tie(ClauseOp clause, mlir::Operation* declaration) {
  const auto binding = mlir::DistinctAttr::create(mlir::UnitAttr::get(clause.getContext()));
  clause->setAttr(kBindingAttribute, binding);
  declaration->setAttr(kBindingAttribute, binding);
}

bool MakesCopy(ClauseOp clause) {
  return llvm::is_contained(
      {DataClause::acc_private, DataClause::acc_firstprivate, DataClause::acc_reduction},
      clause.getDataClause());
}

mlir::Operation* NamedBy(ClauseOp clause) {
  mlir::Value variable = clause.getVar();
  if (auto guard = variable.getDefiningOp<mlir::arith::SelectOp>()) variable = guard.getTrueValue();
  if (auto box = variable.getDefiningOp<fir::EmboxOp>()) variable = box.getMemref();
  mlir::Operation* op = variable.getDefiningOp();
  return mlir::isa_and_nonnull<hlfir::DeclareOp, hlfir::DesignateOp>(op) ? op : nullptr;
}

hlfir::DeclareOp WholeVariable(mlir::Value value) {
  while (mlir::isa_and_nonnull<hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp>(
      value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  return value.getDefiningOp<hlfir::DeclareOp>();
}

std::string NameOf(hlfir::DeclareOp variable) {
  return fir::NameUniquer::deconstruct(variable.getUniqName()).second.name;
}

bool IsPlainScalar(mlir::Value variable) {
  auto reference = mlir::dyn_cast<fir::ReferenceType>(variable.getType());
  return reference && fir::isa_trivial(reference.getEleTy());
}

bool IsUnchanging(fir::FortranVariableOpInterface variable) {
  return variable.isIntentIn() && !variable.isPointer();
}

bool IsAssumedSize(mlir::Value shape) {
  if (!shape || !mlir::isa<fir::ShapeOp, fir::ShapeShiftOp>(shape.getDefiningOp())) return false;
  return shape.getDefiningOp()->getOperands().back().getDefiningOp<fir::AssumedSizeExtentOp>();
}

bool IsInside(mlir::Operation* op, mlir::Operation* construct) {
  return construct->isProperAncestor(op);
}

mlir::Operation* EnclosingCompute(mlir::Operation* op) {
  do {
    op = op->getParentOp();
  } while (op != nullptr && !mlir::isa<ACC_COMPUTE_CONSTRUCT_OPS>(op));
  return op;
}

llvm::SmallVector<mlir::OpOperand*> UsesInside(mlir::ValueRange values,
                                               mlir::Operation* construct) {
  constexpr unsigned kManyUses = 64;
  llvm::SmallVector<mlir::OpOperand*> uses;
  for (const mlir::Value value : values) {
    if (!value.hasNUsesOrMore(kManyUses)) {
      for (mlir::OpOperand& use : value.getUses()) {
        if (IsInside(use.getOwner(), construct)) uses.push_back(&use);
      }
      continue;
    }
    construct->getRegion(0).walk([&](mlir::Operation* op) {
      for (mlir::OpOperand& use : op->getOpOperands()) {
        if (use.get() == value) uses.push_back(&use);
      }
    });
  }
  return uses;
}

bool AllAccesses(mlir::Value address, mlir::Operation* construct,
                 llvm::function_ref<bool(mlir::OpOperand&)> accepts) {
  return llvm::all_of(UsesInside(address, construct), [&](mlir::OpOperand* use) {
    mlir::Operation* user = use->getOwner();
    if (!DerivesAddress(user)) return accepts(*use);
    return llvm::all_of(user->getResults(),
                        [&](mlir::Value part) { return AllAccesses(part, construct, accepts); });
  });
}

bool IsOnlyRead(mlir::Value address, mlir::Operation* construct) {
  return AllAccesses(address, construct, [](mlir::OpOperand& use) {
    if (mlir::isa<hlfir::AssignOp>(use.getOwner())) return use.getOperandNumber() == 0;
    return mlir::isa<fir::LoadOp, fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp>(
        use.getOwner());
  });
}

bool MayAssign(hlfir::DeclareOp variable, mlir::Operation* scope) {
  return !IsUnchanging(variable) && !llvm::all_of(variable.getResults(), [&](mlir::Value base) {
    return IsOnlyRead(base, scope);
  });
}

}  // namespace hetc::frontend::flang
