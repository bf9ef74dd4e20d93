// Turns the prepared form (clauses.h) into the flat form (openacc/flat_form.h). It runs after Flang
// has optimised the code and given it alias tags, so nothing moves across a border afterwards.

#include <functional>
#include <map>
#include <string>

#include "frontend/flang/clauses.h"
#include "frontend/flang/steps.h"
#include "frontend/flang/storage.h"
#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

namespace hetc::frontend::flang {
namespace {

// On the version of a compute construct that runs if no array has gaps in its first dimension.
constexpr char kAdjacentAttribute[] = "hetc.adjacent";

// Null if the clause has none.
fir::DeclareOp BoundDeclaration(ClauseOp clause, mlir::Operation* construct) {
  const mlir::Attribute binding = clause->getAttr(kBindingAttribute);
  fir::DeclareOp found;
  if (!binding) return found;
  construct->walk<mlir::WalkOrder::PreOrder>([&](fir::DeclareOp declaration) {
    if (declaration->getAttr(kBindingAttribute) == binding) found = declaration;
    return found ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return found;
}

// Erases the ops without effects that only lead from `value` to nothing.
void EraseDeadUsers(mlir::Value value) {
  const llvm::SmallSetVector<mlir::Operation*, 4> users(value.user_begin(), value.user_end());
  for (mlir::Operation* user : users) {
    if (!mlir::isa<fir::ReboxOp, fir::CoordinateOp>(user)) continue;
    EraseDeadUsers(user->getResult(0));
    if (user->use_empty()) user->erase();
  }
}

// Gives a clause to each allocatable or pointer component that a compute region reaches from a
// variable by names alone. Thus its data is attached, and an allocatable's descriptor goes by
// value.
class ComponentBinder {
 public:
  ComponentBinder(mlir::Operation* compute, ClauseOp parent) : compute_(compute), parent_(parent) {}

  void BindAll(fir::DeclareOp variable) {
    Follow(variable, parent_.getVar(), parent_.getName().value_or("").str());
    EraseDeadUsers(variable);
  }

 private:
  // `outer` is what `inner` is before the construct.
  void Follow(mlir::Value inner, mlir::Value outer, const std::string& name) {
    for (mlir::Operation* user : llvm::to_vector(inner.getUsers())) {
      if (!mlir::isa<fir::ReboxOp, fir::CoordinateOp>(user) || user->getNumOperands() != 1)
        continue;
      fir::FirOpBuilder before = BuilderBefore(compute_);
      mlir::Operation* step = before.clone(*user);
      step->setOperand(0, outer);
      const std::string path = name + ComponentNames(user);
      if (fir::isBoxAddress(user->getResult(0).getType())) {
        BindDescriptor(user->getResult(0), step->getResult(0), path);
      } else {
        Follow(user->getResult(0), step->getResult(0), path);
      }
      if (step->use_empty()) step->erase();
    }
  }

  static std::string ComponentNames(mlir::Operation* op) {
    auto coordinate = mlir::dyn_cast<fir::CoordinateOp>(op);
    if (!coordinate) return "";
    std::string names;
    mlir::Type type = fir::getFortranElementType(coordinate.getRef().getType());
    for (const int32_t index : coordinate.getFieldIndices().value_or(llvm::ArrayRef<int32_t>())) {
      auto record = mlir::dyn_cast<fir::RecordType>(type);
      if (!record) break;
      names += "%" + record.getTypeList()[index].first;
      type = record.getType(index);
    }
    return names;
  }

  void BindDescriptor(mlir::Value inner, mlir::Value outer, const std::string& name) {
    // The device's pointer may be attached to something else than the host's is.
    const bool by_value = fir::isAllocatableType(inner.getType());
    auto [entry, is_new] = declarations_.try_emplace(name);
    if (is_new) {
      const bool copies = by_value && parent_.getImplicit() &&
                          (parent_.getDataClause() == DataClause::acc_copy ||
                           parent_.getDataClause() == DataClause::acc_copyin);
      fir::FirOpBuilder before = BuilderBefore(compute_);
      ClauseOp clause =
          BuildClause(before, parent_.getLoc(),
                      copies ? DataClause::acc_copy : DataClause::acc_no_create, outer, name);
      clause.setImplicit(true);
      AddClause(compute_, clause);
      if (by_value) entry->second = Declare(clause);
    }
    if (by_value) inner.replaceAllUsesWith(entry->second);
  }

  fir::DeclareOp Declare(ClauseOp clause) {
    fir::FirOpBuilder inside = BuilderInside(compute_);
    const mlir::Value outer = clause.getVar();
    fir::DeclareOp::Properties properties;
    properties.setUniqName(clause.getNameAttr());
    properties.operandSegmentSizes[0] = 1;
    auto inner = fir::DeclareOp::create(inside, clause.getLoc(), mlir::TypeRange(outer.getType()),
                                        mlir::ValueRange(outer), properties);
    Tie(clause, inner);
    return inner;
  }

  mlir::Operation* compute_;
  ClauseOp parent_;
  std::map<std::string, fir::DeclareOp> declarations_;
};

void BindComponents(mlir::Operation* compute) {
  for (ClauseOp clause : ClausesOf(compute)) {
    fir::DeclareOp variable = BoundDeclaration(clause, compute);
    if (variable && variable.getType() == clause.getVar().getType() && !MakesCopy(clause) &&
        clause.getDataClause() != DataClause::acc_deviceptr &&
        !clause->hasAttr(kOptionalAttribute)) {
      ComponentBinder(compute, clause).BindAll(variable);
    }
  }
}

// An implied clause need not move what the region does not use, nor bring back what it only reads.
void NarrowImpliedClauses(mlir::Operation* compute) {
  for (ClauseOp clause : ClausesOf(compute)) {
    fir::DeclareOp variable = BoundDeclaration(clause, compute);
    if (!clause.getImplicit() || !variable) continue;
    if (variable->use_empty()) {
      variable.erase();
      RemoveClause(compute, clause);
    } else if (clause.getDataClause() == DataClause::acc_copy && IsOnlyRead(variable, compute)) {
      clause.setDataClause(DataClause::acc_copyin);
    }
  }
}

void VersionStrides(mlir::Operation* compute, const Layout& layout) {
  fir::FirOpBuilder builder = BuilderBefore(compute);
  const mlir::Location location = compute->getLoc();
  mlir::Value adjacent;
  for (ClauseOp clause : ClausesOf(compute)) {
    if (!Storage::HasUnknownStride(clause) || !clause->hasAttr(kBindingAttribute)) continue;
    const mlir::Value next = Storage(builder, layout, clause).BuildIsAdjacent();
    adjacent = adjacent ? mlir::arith::AndIOp::create(builder, location, adjacent, next) : next;
  }
  if (!adjacent) return;
  mlir::Block* head = compute->getBlock();
  mlir::Block* general = head->splitBlock(compute);
  mlir::Block* tail = general->splitBlock(compute->getNextNode());
  mlir::Block* fast = builder.createBlock(general);
  builder.clone(*compute)->setAttr(kAdjacentAttribute, builder.getUnitAttr());
  for (mlir::Block* version : {fast, general}) {
    builder.setInsertionPointToEnd(version);
    mlir::cf::BranchOp::create(builder, location, tail);
  }
  builder.setInsertionPointToEnd(head);
  mlir::cf::CondBranchOp::create(builder, location, adjacent, fast, general);
}

// Replaces the clauses of one construct.
class Flattener {
 public:
  Flattener(mlir::Operation* construct, const Layout& layout)
      : construct_(construct), layout_(layout), before_(BuilderBefore(construct)) {}

  mlir::LogicalResult Run() {
    // A reduction on a compute construct refers to the data operand of its variable.
    auto clauses = llvm::filter_to_vector(ClausesOf(construct_), std::not_fn(MakesCopy));
    clauses.append(llvm::filter_to_vector(ClausesOf(construct_), MakesCopy));
    ClauseOperands(construct_).clear();
    for (ClauseOp clause : clauses) {
      Storage storage(before_, layout_, clause);
      if (construct_->hasAttr(kAdjacentAttribute) && clause->hasAttr(kBindingAttribute) &&
          Storage::HasUnknownStride(clause)) {
        storage.AssumeAdjacent();
      }
      const mlir::Value base = AddOperand(clause, storage);
      if (!base) return mlir::failure();
      if (fir::DeclareOp variable = BoundDeclaration(clause, construct_)) {
        fir::FirOpBuilder inside = BuilderBefore(variable);
        variable.replaceAllUsesWith(storage.BuildRelocated(inside, variable.getType(), base));
        variable.erase();
      }
    }
    return mlir::success();
  }

 private:
  // Returns what the variable's address becomes, or null after an error.
  mlir::Value AddOperand(ClauseOp clause, const Storage& storage) {
    const openacc::Section& section = storage.section();
    const mlir::Location location = clause.getLoc();
    switch (clause.getDataClause()) {
      case DataClause::acc_deviceptr:
        return section.base;
      case DataClause::acc_private:
        return Append(openacc::BuildPrivateOperand(before_, location, section),
                      [](auto op) { return op.getPrivateOperandsMutable(); });
      case DataClause::acc_firstprivate:
        return Append(openacc::BuildFirstprivateOperand(before_, location, section),
                      [](auto op) { return op.getFirstprivateOperandsMutable(); });
      case DataClause::acc_reduction:
        return AddReduction(clause, storage);
      default:
        return AddData(clause, clause.getDataClause(), storage);
    }
  }

  mlir::Value AddData(ClauseOp clause, DataClause kind, const Storage& storage) {
    openacc::Section section = storage.section();
    section.name += layout_.Describe(storage.element_type());
    const mlir::Value operand =
        openacc::BuildDataOperand(before_, clause.getLoc(), kind, section, clause.getModifiers());
    ClauseOperands(construct_).append(operand);
    data_.try_emplace(clause.getVar(), operand);
    return operand;
  }

  mlir::Value AddReduction(ClauseOp clause, const Storage& storage) {
    const auto op = static_cast<codegen::ReductionOperator>(
        clause->getAttrOfType<mlir::IntegerAttr>(kOperatorAttribute).getInt());
    openacc::Section section = storage.section();
    const auto fields = layout_.FieldsOf(storage.element_type(), op);
    if (!fields) {
      mlir::emitError(clause.getLoc())
          << "this reduction operator does not apply to the type of '" << section.name << "'";
      return {};
    }
    if (!mlir::isa<acc::LoopOp>(construct_)) {
      const mlir::Value given = data_.lookup(clause.getVar());
      section.base = given ? given : AddData(clause, DataClause::acc_reduction, storage);
    }
    return Append(openacc::BuildReductionOperand(before_, clause.getLoc(), section, op, *fields),
                  [](auto op) { return op.getReductionOperandsMutable(); });
  }

  template <typename ListOf>
  mlir::Value Append(mlir::Value operand, ListOf list_of) {
    llvm::TypeSwitch<mlir::Operation*>(construct_)
        .Case<ACC_COMPUTE_CONSTRUCT_AND_LOOP_OPS>([&](auto op) { list_of(op).append(operand); });
    return operand;
  }

  mlir::Operation* construct_;
  const Layout& layout_;
  fir::FirOpBuilder before_;
  llvm::DenseMap<mlir::Value, mlir::Value> data_;
};

void CountFromZero(acc::LoopOp loop) {
  if (loop.isContainerLike()) return;
  const mlir::Location location = loop.getLoc();
  fir::FirOpBuilder before = BuilderBefore(loop);
  fir::FirOpBuilder inside = BuilderInside(loop);
  const mlir::Type i64 = before.getI64Type();
  for (auto [index, first, last, step] :
       llvm::zip(loop.getRegion().getArguments(), loop.getLowerboundMutable(),
                 loop.getUpperboundMutable(), loop.getStepMutable())) {
    const mlir::Type type = index.getType();
    auto wide = [&](mlir::OpOperand& bound) { return BuildI64(before, location, bound.get()); };
    auto own = [&](mlir::OpOperand& bound) { return type.isIndex() ? wide(bound) : bound.get(); };
    const mlir::Value trips = BuildTripCount(before, location, wide(first), wide(last), wide(step));
    index.setType(i64);
    const mlir::Value value =
        openacc::BuildInduction(inside, location, index, own(first), own(step), /*no_wrap=*/true);
    index.replaceAllUsesExcept(inside.createConvert(location, type, value), value.getDefiningOp());
    first.set(before.createIntegerConstant(location, i64, 0));
    last.set(trips);
    step.set(before.createIntegerConstant(location, i64, 1));
  }
  loop.removeInclusiveUpperboundAttr();
}

// What is left of a directive whose clauses needed no operands.
void SettleEmptyDirectives(mlir::ModuleOp module) {
  for (acc::DataOp data : All<acc::DataOp>(module)) {
    if (data.getDataClauseOperands().empty()) data.setDefaultAttr(acc::ClauseDefaultValue::None);
  }
  for (acc::DeclareEnterOp declare : All<acc::DeclareEnterOp>(module)) {
    for (mlir::Operation* exit : llvm::to_vector(declare->getUsers())) {
      ClauseOperands(exit).assign(declare.getDataClauseOperands());
      if (declare.getDataClauseOperands().empty()) exit->erase();
    }
    if (declare.getDataClauseOperands().empty()) declare.erase();
  }
}

// Shapes, slices and the addresses of constants cannot cross into a kernel, so it makes its own.
void Rematerialize(mlir::Operation* compute) {
  mlir::Region& region = compute->getRegion(0);
  for (bool changed = true; changed;) {
    changed = false;
    llvm::SetVector<mlir::Value> from_above;
    mlir::getUsedValuesDefinedAbove(region, from_above);
    for (const mlir::Value value : from_above) {
      mlir::Operation* op = value.getDefiningOp();
      if (op == nullptr || op->getNumRegions() != 0 || !mlir::isMemoryEffectFree(op)) continue;
      const bool is_number = fir::isa_trivial(value.getType()) || value.getType().isIndex();
      const bool is_flat = mlir::isa<mlir::LLVM::LLVMPointerType>(value.getType());
      if (op->getNumOperands() != 0 && (is_number || is_flat)) continue;
      mlir::Operation* copy = mlir::OpBuilder::atBlockBegin(&region.front()).clone(*op);
      mlir::replaceAllUsesInRegionWith(
          value, copy->getResult(mlir::cast<mlir::OpResult>(value).getResultNumber()), region);
      changed = true;
    }
  }
}

void UsePlainPointers(mlir::Operation* atomic) {
  mlir::Operation* parent = atomic->getParentOp();
  fir::FirOpBuilder builder =
      BuilderBefore(mlir::isa<acc::AtomicCaptureOp>(parent) ? parent : atomic);
  for (mlir::OpOperand& operand : atomic->getOpOperands()) {
    mlir::Value address = operand.get();
    if (!fir::isa_ref_type(address.getType())) continue;
    // Both halves of a capture must name their variable by the same value.
    address.replaceUsesWithIf(
        BuildPointer(builder, atomic->getLoc(), address), [&](mlir::OpOperand& use) {
          return use.getOwner() == atomic || (mlir::isa<acc::AtomicCaptureOp>(parent) &&
                                              use.getOwner()->getParentOp() == parent);
        });
  }
}

void ErasePreparedClauses(llvm::ArrayRef<ClauseOp> clauses, mlir::ModuleOp module) {
  for (ClauseOp clause : clauses) {
    for (mlir::Operation* disguise : llvm::to_vector(clause->getUsers())) disguise->erase();
    clause.erase();
  }
  for (acc::DataBoundsOp bounds : All<acc::DataBoundsOp>(module)) {
    if (bounds->use_empty()) bounds.erase();
  }
}

}  // namespace

mlir::LogicalResult Flatten(mlir::ModuleOp module, bool version_strides) {
  const Layout layout(module);
  for (mlir::Operation* compute : Collect<ACC_COMPUTE_CONSTRUCT_OPS>(module)) {
    BindComponents(compute);
    NarrowImpliedClauses(compute);
    if (version_strides) VersionStrides(compute, layout);
  }
  const llvm::SmallVector<ClauseOp> prepared = All<ClauseOp>(module);
  for (mlir::Operation* construct : Collect<ACC_COMPUTE_LOOP_AND_DATA_CONSTRUCT_OPS>(module)) {
    if (failed(Flattener(construct, layout).Run())) return mlir::failure();
    if (auto loop = mlir::dyn_cast<acc::LoopOp>(construct)) CountFromZero(loop);
  }
  ErasePreparedClauses(prepared, module);
  SettleEmptyDirectives(module);
  llvm::for_each(Collect<acc::AtomicReadOp, acc::AtomicWriteOp, acc::AtomicUpdateOp>(module),
                 UsePlainPointers);
  llvm::for_each(Collect<ACC_COMPUTE_CONSTRUCT_OPS>(module), Rematerialize);
  return mlir::success();
}

}  // namespace hetc::frontend::flang
