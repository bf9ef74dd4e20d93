// The declarative directives, `routine` and `declare`, and the mappings that follow a variable's
// own lifetime.

#include <array>
#include <string>

#include "codegen/routine_attributes.h"
#include "flang/Optimizer/Support/InternalNames.h"
#include "frontend/flang/clauses.h"
#include "frontend/flang/steps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/SymbolTable.h"

namespace hetc::frontend::flang {
namespace {

using mlir::func::FuncOp;

// A string names a symbol. Programs also put a Fortran name there, which is understood if that
// procedure is in this file.
std::string SymbolNamed(const mlir::SymbolTable& symbols, llvm::StringRef text) {
  if (symbols.lookup(text) != nullptr) return text.str();
  for (FuncOp function : symbols.getOp()->getRegion(0).getOps<FuncOp>()) {
    const auto [kind, parts] = fir::NameUniquer::deconstruct(function.getName());
    if (kind == fir::NameUniquer::NameKind::PROCEDURE && text.equals_insensitive(parts.name)) {
      return function.getName().str();
    }
  }
  return text.str();
}

void MarkRoutine(const mlir::SymbolTable& symbols, const ExternalRoutine& routine) {
  mlir::Builder builder(symbols.getOp());
  auto function = symbols.lookup<FuncOp>(routine.name);
  if (!function) return;
  const mlir::StringAttr level = builder.getStringAttr(routine.level);
  function->setAttr(codegen::kRoutineAttribute, level);
  const std::string bound = routine.bound_symbol.empty()
                                ? routine.bound_procedure
                                : SymbolNamed(symbols, routine.bound_symbol);
  if (bound.empty() || bound == routine.name) return;
  function->setAttr(codegen::kBindAttribute, builder.getStringAttr(bound));
  auto target = symbols.lookup<FuncOp>(bound);
  if (target && !target->hasAttr(codegen::kRoutineAttribute)) {
    target->setAttr(codegen::kRoutineAttribute, level);
  }
}

// Device code is the same for all types of device, so it gets the highest level and the first name.
ExternalRoutine Describe(acc::RoutineOp op) {
  auto given = [](mlir::ArrayAttr values) { return values && !values.empty(); };
  ExternalRoutine routine{op.getFuncName().getLeafReference().str(), "seq"};
  if (given(op.getVectorAttr())) routine.level = "vector";
  if (given(op.getWorkerAttr())) routine.level = "worker";
  if (given(op.getGangAttr()) || given(op.getGangDimAttr())) routine.level = "gang";
  if (given(op.getBindIdNameAttr())) {
    routine.bound_procedure =
        mlir::cast<mlir::SymbolRefAttr>(op.getBindIdNameAttr()[0]).getLeafReference().str();
  } else if (given(op.getBindStrNameAttr())) {
    routine.bound_symbol = mlir::cast<mlir::StringAttr>(op.getBindStrNameAttr()[0]).str();
  }
  return routine;
}

bool IsInRoutine(mlir::Operation* op) {
  auto function = op->getParentOfType<FuncOp>();
  return function && function->hasAttr(codegen::kRoutineAttribute);
}

void MakeConstructor(acc::GlobalConstructorOp source) {
  mlir::OpBuilder builder(source);
  auto function = FuncOp::create(builder, source.getLoc(), "hetc.declare." + source.getName().str(),
                                 builder.getFunctionType({}, {}));
  function->setAttr("llvm.linkage",
                    builder.getAttr<mlir::LLVM::LinkageAttr>(mlir::LLVM::Linkage::Internal));
  function->setAttr(kConstructorAttribute, builder.getUnitAttr());
  function.getBody().takeBody(source.getRegion());
  source.erase();
  function.front().back().erase();
  builder.setInsertionPointToEnd(&function.front());
  mlir::func::ReturnOp::create(builder, function.getLoc());
}

void SettleClauses(acc::DeclareEnterOp declare) {
  for (ClauseOp clause : ClausesOf(declare)) {
    if (clause.getDataClause() == DataClause::acc_declare_device_resident) {
      clause.setDataClause(DataClause::acc_create);
    }
    // A launch finds a linked variable wherever the program has put it. A routine's own variables
    // are on the device that runs it.
    if (clause.getDataClause() == DataClause::acc_declare_link || IsInRoutine(declare)) {
      RemoveClause(declare, clause);
    }
  }
  if (!declare.getDataClauseOperands().empty()) return;
  for (mlir::Operation* exit : llvm::to_vector(declare->getUsers())) exit->erase();
  declare.erase();
}

// Empty unless `op` is a direct call.
llvm::StringRef CalleeOf(mlir::Operation* op) {
  auto call = mlir::dyn_cast<fir::CallOp>(op);
  return call && call.getCalleeAttr() ? call.getCalleeAttr().getLeafReference().getValue() : "";
}

// Whether `op` is a MOVE_ALLOC from `variable`.
bool MovesFrom(mlir::Operation* op, hlfir::DeclareOp variable) {
  if (CalleeOf(op) != "_FortranAMoveAlloc") return false;
  auto from = op->getOperand(1).getDefiningOp<fir::ConvertOp>();
  return from && from.getValue().getDefiningOp() == variable;
}

// The ops that may allocate or deallocate the variable.
llvm::SmallSetVector<mlir::Operation*, 4> Allocations(hlfir::DeclareOp variable) {
  const bool is_pointer = fir::FortranVariableOpInterface(variable).isPointer();
  llvm::SmallSetVector<mlir::Operation*, 4> found;
  llvm::SmallVector<mlir::Operation*> users(variable->getUsers());
  while (!users.empty()) {
    mlir::Operation* user = users.pop_back_val();
    if (mlir::isa<fir::ConvertOp>(user)) llvm::append_range(users, user->getUsers());
    const llvm::StringRef callee = CalleeOf(user);
    const bool allocates =
        is_pointer ? callee.starts_with("_FortranAPointer") && callee.contains("llocate")
                   : mlir::isa<fir::StoreOp, hlfir::AssignOp, fir::CallOp>(user) &&
                         !callee.starts_with("_FortranAAllocatableSet");
    if (allocates && EnclosingCompute(user) == nullptr) found.insert(user);
  }
  return found;
}

mlir::Value BuildDiffers(fir::FirOpBuilder& builder, mlir::Location location, mlir::Value before,
                         mlir::Value after) {
  auto measures = [&](mlir::Value box) {
    llvm::SmallVector<mlir::Value> values = {builder.createConvert(
        location, builder.getIndexType(), fir::BoxAddrOp::create(builder, location, box))};
    for (unsigned d = 0; d < fir::getBoxRank(box.getType()); ++d) {
      const mlir::Value index = builder.createIntegerConstant(location, builder.getIndexType(), d);
      auto dimension = fir::BoxDimsOp::create(builder, location, box, index);
      values.append({dimension.getLowerBound(), dimension.getExtent()});
    }
    return values;
  };
  mlir::Value differs = builder.createBool(location, false);
  for (const auto [a, b] : llvm::zip(measures(before), measures(after))) {
    differs = mlir::arith::OrIOp::create(
        builder, location, differs,
        mlir::arith::CmpIOp::create(builder, location, mlir::arith::CmpIPredicate::ne, a, b));
  }
  return differs;
}

template <typename Directive>
Directive BuildDirective(fir::FirOpBuilder& builder, ClauseOp clause) {
  auto directive = Directive::create(builder, clause.getLoc(), mlir::TypeRange(),
                                     mlir::ValueRange(), llvm::ArrayRef<mlir::NamedAttribute>());
  AddClause(directive, clause);
  return directive;
}

// If `op` changes the allocation, the device's old one goes and a new one is made.
void Mirror(hlfir::DeclareOp variable, mlir::Operation* op) {
  const mlir::Location location = op->getLoc();
  const mlir::Value descriptor = variable.getOriginalBase();
  const std::string name = NameOf(variable);
  fir::FirOpBuilder builder = BuilderBefore(op);
  const mlir::Value before = fir::LoadOp::create(builder, location, descriptor);
  builder.setInsertionPointAfter(op);
  const mlir::Value after = fir::LoadOp::create(builder, location, descriptor);
  auto changed =
      fir::IfOp::create(builder, location, BuildDiffers(builder, location, before, after),
                        /*withElseRegion=*/false);
  builder.setInsertionPointToStart(&changed.getThenRegion().front());
  // Data that moves to another variable stays on the device.
  const DataClause release =
      MovesFrom(op, variable) ? DataClause::acc_detach : DataClause::acc_delete;
  ClauseOp old = BuildClause(builder, location, release, before, name);
  old.getVarPtrPtrMutable().assign(descriptor);
  BuildDirective<acc::ExitDataOp>(builder, old).setFinalize(true);
  BuildDirective<acc::EnterDataOp>(
      builder, BuildClause(builder, location, DataClause::acc_create, descriptor, name));
}

// What `op` starts a dynamic lifetime for, if it is `enter data` or a routine that does the same.
llvm::SmallVector<mlir::Operation*> Entered(mlir::Operation* op) {
  if (mlir::isa<acc::EnterDataOp>(op)) return llvm::map_to_vector(ClausesOf(op), NamedBy);
  const llvm::StringRef callee = CalleeOf(op);
  if (op->getNumOperands() == 0 ||
      (!callee.starts_with("hetc_copyin_") && !callee.starts_with("hetc_create_"))) {
    return {};
  }
  mlir::Value data = op->getOperand(0);
  while (mlir::isa_and_nonnull<fir::ConvertOp, fir::EmboxOp, fir::ReboxOp>(data.getDefiningOp())) {
    data = data.getDefiningOp()->getOperand(0);
  }
  return {WholeVariable(data)};
}

// The local variables of `function` that `op` maps, if they end when the function returns.
llvm::SmallVector<hlfir::DeclareOp> LocalsEntered(mlir::Operation* op, FuncOp function) {
  llvm::SmallVector<hlfir::DeclareOp> locals;
  for (mlir::Operation* entered : Entered(op)) {
    auto variable = mlir::dyn_cast_or_null<hlfir::DeclareOp>(entered);
    if (variable && variable->getBlock() == &function.front() &&
        variable.getMemref().getDefiningOp<fir::AllocaOp>() &&
        !fir::isBoxAddress(variable.getMemref().getType())) {
      locals.push_back(variable);
    }
  }
  return locals;
}

// Deletes the mapping that holds the first byte of `local` at each return. Returns the address of
// a flag, which is to be set once there may be such a mapping.
mlir::Value DeleteOnReturn(hlfir::DeclareOp local, FuncOp function) {
  const mlir::Location location = local.getLoc();
  fir::FirOpBuilder builder = BuilderBefore(local);
  const mlir::Value entered = builder.createTemporary(location, builder.getI1Type());
  fir::StoreOp::create(builder, location, builder.createBool(location, false), entered);
  for (auto exit : function.getOps<mlir::func::ReturnOp>()) {
    builder.setInsertionPoint(exit);
    auto guard =
        fir::IfOp::create(builder, location, fir::LoadOp::create(builder, location, entered),
                          /*withElseRegion=*/false);
    builder.setInsertionPointToStart(&guard.getThenRegion().front());
    const mlir::Value first_byte = builder.createConvertWithVolatileCast(
        location, builder.getRefType(builder.getI8Type()), local.getOriginalBase());
    BuildDirective<acc::ExitDataOp>(
        builder, BuildClause(builder, location, DataClause::acc_delete, first_byte, NameOf(local)))
        .setFinalize(true);
  }
  return entered;
}

}  // namespace

void EndLocalMappings(mlir::ModuleOp module) {
  llvm::DenseMap<mlir::Operation*, mlir::Value> flags;
  for (mlir::Operation* op : Collect<acc::EnterDataOp, fir::CallOp>(module)) {
    auto function = op->getParentOfType<FuncOp>();
    for (hlfir::DeclareOp local : LocalsEntered(op, function)) {
      mlir::Value& entered = flags[local];
      if (!entered) entered = DeleteOnReturn(local, function);
      fir::FirOpBuilder builder = BuilderBefore(op);
      fir::StoreOp::create(builder, local.getLoc(), builder.createBool(local.getLoc(), true),
                           entered);
    }
  }
}

void ApplyDeclarations(mlir::ModuleOp module, const SourceFacts& facts) {
  llvm::SmallVector<ExternalRoutine> routines;
  for (acc::RoutineOp routine : All<acc::RoutineOp>(module)) {
    routines.push_back(Describe(routine));
    routine.erase();
  }
  llvm::append_range(routines, facts.routines);
  const mlir::SymbolTable symbols(module);
  for (const ExternalRoutine& routine : routines) MarkRoutine(symbols, routine);
  llvm::for_each(All<acc::GlobalConstructorOp>(module), MakeConstructor);
  llvm::for_each(All<acc::DeclareEnterOp>(module), SettleClauses);
  for (hlfir::DeclareOp variable : All<hlfir::DeclareOp>(module)) {
    const auto declared = facts.variables.find(std::string_view(variable.getUniqName().getValue()));
    if (declared == facts.variables.end() || declared->second != Declared::kMirrored ||
        !fir::isBoxAddress(variable.getMemref().getType()) || IsInRoutine(variable)) {
      continue;
    }
    for (mlir::Operation* op : Allocations(variable)) Mirror(variable, op);
  }
  module.walk([](mlir::Operation* op) {
    for (const llvm::StringRef name : {acc::getDeclareAttrName(), acc::getDeclareActionAttrName(),
                                       acc::getRoutineInfoAttrName()}) {
      op->removeDiscardableAttr(name);
    }
  });
}

}  // namespace hetc::frontend::flang
