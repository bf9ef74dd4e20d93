// Makes the prepared form (clauses.h) from what Flang made of the rewritten directives (notes.h).

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/flang/bindings.h"
#include "frontend/flang/clauses.h"
#include "frontend/flang/notes.h"
#include "frontend/flang/steps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace hetc::frontend::flang {
namespace {

std::optional<Tag> TagOf(mlir::Value value) {
  if (!value.getType().isInteger(64)) return std::nullopt;
  return Decode(mlir::getConstantIntValue(value).value_or(0));
}

std::optional<Tag> TagOf(mlir::Operation* op) {
  auto note = mlir::dyn_cast<acc::EnterDataOp>(op);
  if (!note || note.getWaitOperands().empty()) return std::nullopt;
  return TagOf(note.getWaitOperands().front());
}

// Erases an op of Flang's that names a variable, with its bounds.
void EraseOperand(mlir::Operation* operand) {
  const llvm::SmallVector<mlir::Value> bounds = acc::getBounds(operand);
  operand->erase();
  for (const mlir::Value bound : bounds) {
    if (bound.use_empty()) bound.getDefiningOp()->erase();
  }
}

// Flang's stride is the array's. A clause's is the section's, and comes from a kStrides note.
ClauseOp ReadOperand(mlir::Operation* construct, mlir::Operation* operand, DataClause kind,
                     mlir::ValueRange strides) {
  fir::FirOpBuilder builder = BuilderBefore(construct);
  llvm::SmallVector<mlir::Value> bounds;
  for (const mlir::Value bound : acc::getBounds(operand)) {
    auto range = bound.getDefiningOp<acc::DataBoundsOp>();
    mlir::Value first = range.getLowerbound();
    const mlir::ValueRange given = strides.empty() ? strides : strides.slice(2 * bounds.size(), 2);
    if (!given.empty() && !TagOf(given[1])) {
      first = mlir::arith::SubIOp::create(
          builder, range.getLoc(), builder.convertToIndexType(range.getLoc(), given[1]),
          builder.convertToIndexType(range.getLoc(), range.getStartIdx()));
    }
    bounds.push_back(acc::DataBoundsOp::create(
        builder, range.getLoc(), range.getType(), first, range.getUpperbound(),
        /*extent=*/mlir::Value(), given.empty() ? mlir::Value() : given[0],
        /*strideInBytes=*/false, /*startIdx=*/mlir::Value()));
  }
  ClauseOp clause = BuildClause(builder, operand->getLoc(), kind, acc::getVar(operand),
                                acc::getVarName(operand).value_or(""), bounds);
  if (auto modifiers = operand->getAttrOfType<acc::DataClauseModifierAttr>("modifiers")) {
    clause.setModifiersAttr(modifiers);
  }
  return clause;
}

// Replaces Flang's operands of `construct`, and returns the clauses, which belong to nothing yet.
llvm::SmallVector<ClauseOp> TakeOperands(mlir::Operation* construct,
                                         std::optional<DataClause> kind = std::nullopt,
                                         mlir::ValueRange strides = {}) {
  llvm::SmallVector<ClauseOp> clauses;
  llvm::SmallSetVector<mlir::Operation*, 8> operands;
  for (const mlir::Value value : mlir::OperandRange(ClauseOperands(construct))) {
    mlir::Operation* operand = value.getDefiningOp();
    if (!operands.insert(operand)) continue;
    clauses.push_back(ReadOperand(
        construct, operand,
        kind ? *kind : acc::getDataClause(operand).value_or(DataClause::acc_copy), strides));
  }
  ClauseOperands(construct).clear();
  llvm::for_each(operands, EraseOperand);
  return clauses;
}

struct LoopClause {
  Note kind;
  llvm::SmallVector<mlir::Value> arguments;
};

acc::DeviceType DeviceTypeOf(mlir::Value number) {
  using enum acc::DeviceType;
  // In the order of Fortran::common::OpenACCDeviceType.
  constexpr std::array kTypes = {Star, Default, Nvidia, Radeon, Host, Multicore, None};
  return kTypes[mlir::getConstantIntValue(number).value_or(0)];
}

void AddGang(acc::LoopOp loop, llvm::ArrayRef<acc::DeviceType> devices,
             mlir::ValueRange arguments) {
  if (arguments.empty()) return loop.addEmptyGang(loop.getContext(), devices);
  llvm::SmallVector<acc::GangArgType> kinds;
  llvm::SmallVector<mlir::Value> values;
  for (; !arguments.empty(); arguments = arguments.drop_front(2)) {
    kinds.push_back(acc::GangArgType(mlir::getConstantIntValue(arguments[0]).value_or(0)));
    values.push_back(arguments[1]);
  }
  loop.addGangOperands(loop.getContext(), devices, kinds, values);
}

void AddLoopClauses(acc::LoopOp loop, llvm::ArrayRef<LoopClause> clauses) {
  mlir::MLIRContext* context = loop.getContext();
  llvm::SmallVector<acc::DeviceType> devices;
  for (const auto& [kind, arguments] : clauses) {
    if (kind == Note::kDeviceType) devices = llvm::map_to_vector(arguments, DeviceTypeOf);
    if (kind == Note::kSeq) loop.addSeq(context, devices);
    if (kind == Note::kAuto) loop.addAuto(context, devices);
    if (kind == Note::kIndependent) loop.addIndependent(context, devices);
    if (kind == Note::kGang) AddGang(loop, devices, arguments);
    if (kind == Note::kTile) loop.setTileForDeviceTypes(context, devices, arguments);
    if (kind == Note::kWorker) {
      arguments.empty() ? loop.addEmptyWorker(context, devices)
                        : loop.addWorkerNumOperand(context, arguments[0], devices);
    }
    if (kind == Note::kVector) {
      arguments.empty() ? loop.addEmptyVector(context, devices)
                        : loop.addVectorOperand(context, arguments[0], devices);
    }
  }
}

// These directives must have an operand, and still wait for what they name.
void AddNullClause(mlir::Operation* directive) {
  fir::FirOpBuilder builder = BuilderBefore(directive);
  const mlir::Location location = directive->getLoc();
  const mlir::Value null =
      builder.createNullConstant(location, builder.getRefType(builder.getI8Type()));
  const bool updates = mlir::isa<acc::UpdateOp>(directive);
  AddClause(directive,
            BuildClause(builder, location,
                        updates ? DataClause::acc_update_self : DataClause::acc_create, null, ""));
}

class NoteReader {
 public:
  mlir::LogicalResult Read(mlir::ModuleOp module) {
    module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) { in_order_.push_back(op); });
    // Reading erases other ops, so the ones to read are picked first.
    llvm::SmallVector<std::pair<mlir::Operation*, std::optional<Tag>>> steps;
    for (mlir::Operation* op : in_order_) {
      if (mlir::isa<ACC_COMPUTE_LOOP_AND_DATA_CONSTRUCT_OPS>(op)) steps.emplace_back(op, TagOf(op));
    }
    for (const auto& [op, tag] : steps) {
      if (tag && tag->note == Note::kScopeBegin) open_scopes_.push_back(op);
      if (tag && tag->note == Note::kScopeEnd) ReadScope(open_scopes_.pop_back_val(), op);
    }
    for (const auto& [op, tag] : steps) {
      if (tag) {
        ReadNote(mlir::cast<acc::EnterDataOp>(op), *tag);
      } else {
        ReadConstruct(op);
      }
    }
    return mlir::failure(failed_);
  }

 private:
  // What the notes since the last construct say.
  struct Pending {
    llvm::SmallVector<ClauseOp> clauses;
    llvm::SmallVector<mlir::Value> firsts, lasts, steps;
    llvm::SmallVector<LoopClause> loop_clauses;
    std::optional<Tag> loop;
  };

  void ReadNote(acc::EnterDataOp note, Tag tag) {
    const llvm::SmallVector<mlir::Value> values(note.getWaitOperands().drop_front());
    switch (tag.note) {
      case Note::kPrivate:
        pending_.clauses.append(TakeOperands(note, DataClause::acc_private));
        break;
      case Note::kFirstprivate:
        pending_.clauses.append(TakeOperands(note, DataClause::acc_firstprivate));
        break;
      case Note::kReduction:
        for (ClauseOp clause : TakeOperands(note, DataClause::acc_reduction)) {
          clause->setAttr(kOperatorAttribute, mlir::Builder(note).getI32IntegerAttr(tag.detail));
          pending_.clauses.push_back(clause);
        }
        break;
      case Note::kStrides:
        pending_.clauses.append(TakeOperands(
            note, tag.detail == 1 ? DataClause::acc_update_device : DataClause::acc_update_self,
            values));
        break;
      case Note::kBounds:
        ReadBounds(note, tag.detail, values);
        break;
      case Note::kLoop:
        pending_.loop = tag;
        break;
      case Note::kDoVariable:
        ReadDoVariable(note);
        break;
      case Note::kScopeBegin:
      case Note::kScopeEnd:
        break;
      default:
        pending_.loop_clauses.push_back({tag.note, values});
    }
    for (ClauseOp unused : TakeOperands(note)) EraseOperand(unused);
    note.erase();
  }

  void ReadBounds(acc::EnterDataOp note, int bytes, mlir::ValueRange values) {
    fir::FirOpBuilder builder = BuilderBefore(note);
    const mlir::Type type = builder.getIntegerType(8 * std::clamp(bytes, 1, 8));
    pending_.firsts.push_back(builder.createConvert(note.getLoc(), type, values[0]));
    pending_.lasts.push_back(builder.createConvert(note.getLoc(), type, values[1]));
    pending_.steps.push_back(builder.createConvert(note.getLoc(), type, values[2]));
  }

  // The variable is private to the innermost construct that several threads may run.
  static void ReadDoVariable(acc::EnterDataOp note) {
    mlir::Operation* operand = note.getDataClauseOperands().front().getDefiningOp();
    auto variable = acc::getVar(operand).getDefiningOp<hlfir::DeclareOp>();
    mlir::Operation* owner = note;
    auto loop = acc::LoopOp();
    do {
      owner = owner->getParentOp();
      loop = mlir::dyn_cast<acc::LoopOp>(owner);
    } while (loop ? loop.isContainerLike() : !mlir::isa<ACC_COMPUTE_CONSTRUCT_OPS>(owner));
    auto names_it = [&](ClauseOp clause) { return NamedBy(clause) == variable; };
    if (!variable || IsInside(variable, owner) || llvm::any_of(ClausesOf(owner), names_it)) return;
    fir::FirOpBuilder builder = BuilderBefore(owner);
    AddClause(owner, BuildClause(builder, note.getLoc(),
                                 loop ? DataClause::acc_private : DataClause::acc_firstprivate,
                                 variable.getBase(), acc::getVarName(operand).value_or("")));
  }

  // Flang emits code in source order, so the ops between the two notes are the loop's.
  void ReadScope(mlir::Operation* begin, mlir::Operation* end) {
    const llvm::DenseSet<mlir::Operation*> inside(llvm::find(in_order_, begin) + 1,
                                                  llvm::find(in_order_, end));
    for (const mlir::Value operand : mlir::OperandRange(ClauseOperands(begin))) {
      auto variable = acc::getVar(operand.getDefiningOp()).getDefiningOp<hlfir::DeclareOp>();
      const mlir::Type type =
          variable ? fir::unwrapRefType(variable.getMemref().getType()) : mlir::Type();
      if (!type || mlir::isa<fir::BaseBoxType>(type) || fir::hasDynamicSize(type)) {
        mlir::emitError(operand.getLoc())
            << "'" << acc::getVarName(operand.getDefiningOp()).value_or("")
            << "' must be a whole variable of constant size to be private to a loop that "
               "branches to code outside it";
        failed_ = true;
        continue;
      }
      fir::FirOpBuilder builder = BuilderBefore(begin);
      builder.setInsertionPointToStart(builder.getAllocaBlock());
      if (IsInside(variable, builder.getBlock()->getParentOp())) {
        builder.setInsertionPointAfter(variable);
      }
      llvm::SmallVector<mlir::OpOperand*> uses;
      for (mlir::OpOperand& use : variable->getUses()) {
        if (inside.contains(use.getOwner())) uses.push_back(&use);
      }
      InitializeComponents(builder, MakeLocal(builder, variable, uses));
    }
  }

  void ReadConstruct(mlir::Operation* op) {
    if (mlir::isa<acc::DeclareExitOp>(op)) return;
    Pending pending = std::exchange(pending_, {});
    if (pending.loop) {
      op = MakeLoop(op, pending);
    } else {
      for (ClauseOp clause : TakeOperands(op)) AddClause(op, clause);
    }
    for (ClauseOp clause : pending.clauses) {
      if (pending.loop && pending.loop->detail == 1) {
        clause->setAttr(kImpliesCopyAttribute, mlir::UnitAttr::get(op->getContext()));
      }
      AddClause(op, clause);
    }
    // All its sections were empty.
    if (mlir::isa<acc::EnterDataOp, acc::ExitDataOp, acc::UpdateOp>(op) &&
        ClauseOperands(op).empty()) {
      AddNullClause(op);
    }
  }

  static acc::LoopOp MakeLoop(mlir::Operation* holder, Pending& pending) {
    fir::FirOpBuilder builder = BuilderBefore(holder);
    auto loop = acc::LoopOp::create(builder, holder->getLoc(), pending.firsts, pending.lasts,
                                    pending.steps, acc::LoopParMode::loop_seq);
    if (loop.isLoopLike()) {
      loop.removeSeqAttr();
      loop.setInclusiveUpperbound(llvm::SmallVector<bool>(pending.steps.size(), true));
      AddLoopClauses(loop, pending.loop_clauses);
    }
    loop.setUnstructured(loop.isContainerLike());
    loop.getRegion().takeBody(holder->getRegion(0));
    holder->erase();
    for (const mlir::Value first : pending.firsts) {
      loop.getRegion().addArgument(first.getType(), loop.getLoc());
    }
    FillInIndices(loop);
    return loop;
  }

  static void FillInIndices(acc::LoopOp loop) {
    loop.getRegion().walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
      // What lies in another `serial` is an inner loop's.
      if (mlir::isa<acc::SerialOp>(op)) return mlir::WalkResult::skip();
      const std::optional<Tag> tag =
          op->getNumResults() == 1 ? TagOf(op->getResult(0)) : std::nullopt;
      if (!tag || tag->note != Note::kIndex) return mlir::WalkResult::advance();
      fir::FirOpBuilder builder = BuilderBefore(op);
      op->getResult(0).replaceAllUsesWith(builder.createConvert(
          op->getLoc(), builder.getI64Type(), loop.getRegion().getArgument(tag->detail)));
      op->erase();
      return mlir::WalkResult::skip();
    });
  }

  llvm::SmallVector<mlir::Operation*> in_order_;
  llvm::SmallVector<mlir::Operation*> open_scopes_;
  Pending pending_;
  bool failed_ = false;
};

// In the prepared form a clause alone says what happens at either end of its construct.
void EraseWhatClausesImply(mlir::ModuleOp module) {
  for (acc::DeclareExitOp exit : All<acc::DeclareExitOp>(module)) {
    exit.getDataClauseOperandsMutable().clear();
  }
  for (mlir::Operation* op : Collect<ACC_DATA_EXIT_OPS>(module)) op->erase();
  for (mlir::Operation& op : llvm::make_early_inc_range(*module.getBody())) {
    auto function = mlir::dyn_cast<mlir::func::FuncOp>(op);
    if (mlir::isa<acc::GlobalDestructorOp>(op) ||
        (function && function.isPrivate() && function.getName().contains("_acc_declare_p"))) {
      op.erase();
    }
  }
}

}  // namespace

mlir::LogicalResult ReadNotes(mlir::ModuleOp module) {
  EraseWhatClausesImply(module);
  return NoteReader().Read(module);
}

}  // namespace hetc::frontend::flang
