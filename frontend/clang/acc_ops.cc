#include "frontend/clang/acc_ops.h"

#include <type_traits>
#include <utility>

#include "codegen/remark_names.h"
#include "llvm/IR/Constants.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"
#include "openacc/flat_attributes.h"
#include "openacc/flat_form.h"

namespace hetc::frontend::c {
namespace {

namespace acc = mlir::acc;
namespace LLVM = mlir::LLVM;
using mlir::Value;
using Kind = ClauseKind;
using Values = llvm::SmallVector<Value>;

constexpr std::pair<Kind, acc::DataClause> kDataClauses[] = {
    {Kind::kCopy, acc::DataClause::acc_copy},
    {Kind::kCopyin, acc::DataClause::acc_copyin},
    {Kind::kCopyout, acc::DataClause::acc_copyout},
    {Kind::kCreate, acc::DataClause::acc_create},
    {Kind::kNoCreate, acc::DataClause::acc_no_create},
    {Kind::kPresent, acc::DataClause::acc_present},
    {Kind::kAttach, acc::DataClause::acc_attach},
    {Kind::kDetach, acc::DataClause::acc_detach},
    {Kind::kDelete, acc::DataClause::acc_delete},
    {Kind::kDeviceResident, acc::DataClause::acc_declare_device_resident},
    {Kind::kUseDevice, acc::DataClause::acc_use_device},
    {Kind::kUpdateSelf, acc::DataClause::acc_update_self},
    {Kind::kUpdateDevice, acc::DataClause::acc_update_device},
    {Kind::kLookUp, acc::DataClause::acc_getdeviceptr},
};

constexpr std::pair<int32_t, acc::DeviceType> kDeviceTypes[] = {
    {kOtherDevices, acc::DeviceType::Star},
    {kHetcDeviceDefault, acc::DeviceType::Default},
    {kHetcDeviceHost, acc::DeviceType::Host},
    {kHetcDeviceMulticore, acc::DeviceType::Multicore},
    {kHetcDeviceNvidia, acc::DeviceType::Nvidia},
    {kHetcDeviceRadeon, acc::DeviceType::Radeon},
};

constexpr std::pair<Keyword, acc::GangArgType> kGangArguments[] = {
    {Keyword::kNum, acc::GangArgType::Num},
    {Keyword::kDim, acc::GangArgType::Dim},
    {Keyword::kStatic, acc::GangArgType::Static},
};

template <typename Key, typename Mapped, size_t kSize>
Mapped Translate(const std::pair<Key, Mapped> (&table)[kSize], Key key) {
  return llvm::find_if(table, [&](const auto& row) { return row.first == key; })->second;
}

template <typename Op, typename... Ops>
constexpr bool kIsOneOf = (std::is_same_v<Op, Ops> || ...);

class ConstructBuilder {
 public:
  ConstructBuilder(mlir::ImplicitLocOpBuilder& builder, LLVM::TypeFromLLVMIRTranslator& types,
                   const MarkedConstruct& construct, const RegionCall& call)
      : builder_(builder),
        context_(builder.getContext()),
        types_(types),
        entry_(builder.getBlock()),
        construct_(construct),
        plan_(*construct.plan),
        call_(call) {}

  llvm::SmallVector<llvm::Value*> Run(llvm::ArrayRef<llvm::Value*> trip_counts) {
    for (const OperandPlan& operand : plan_.operands) AddOperand(operand);
    using D = DirectiveKind;
    switch (plan_.kind) {
      case D::kParallel:
        AddRegion<acc::YieldOp>(Create<acc::ParallelOp>());
        break;
      case D::kSerial:
        AddRegion<acc::YieldOp>(Create<acc::SerialOp>());
        break;
      case D::kKernels:
        AddRegion<acc::TerminatorOp>(Create<acc::KernelsOp>());
        break;
      case D::kData:
        AddRegion<acc::TerminatorOp>(Create<acc::DataOp>());
        break;
      case D::kHostData:
        AddRegion<acc::TerminatorOp>(Create<acc::HostDataOp>());
        break;
      case D::kEnterData:
        Create<acc::EnterDataOp>();
        break;
      case D::kExitData:
        Create<acc::ExitDataOp>();
        break;
      case D::kUpdate:
        Create<acc::UpdateOp>();
        break;
      case D::kWait:
        Create<acc::WaitOp>();
        break;
      case D::kInit:
        Create<acc::InitOp>();
        break;
      case D::kShutdown:
        Create<acc::ShutdownOp>();
        break;
      case D::kSet:
        Create<acc::SetOp>();
        break;
      case D::kLoop:
        BuildLoop(trip_counts);
        break;
      case D::kAtomic:
        BuildAtomic();
        break;
      case D::kDeclare:
        BuildDeclare();
        break;
      default:
        break;
    }
    return std::move(arguments_);
  }

 private:
  Value Integer(int64_t value, unsigned bits = 64) {
    return LLVM::ConstantOp::create(builder_, builder_.getIntegerType(bits),
                                    llvm::APInt(64, value, /*isSigned=*/true).sextOrTrunc(bits));
  }

  Value Import(llvm::Value* value) {
    if (auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      return Integer(constant->getSExtValue(), constant->getBitWidth());
    }
    Value& imported = imported_[value];
    if (!imported) {
      imported = entry_->addArgument(types_.translateType(value->getType()), builder_.getLoc());
      arguments_.push_back(value);
    }
    return imported;
  }

  Value At(Slot slot) { return slot == kNoSlot ? Value() : Import(construct_.SlotValue(slot)); }

  Value At(Slot slot, unsigned bits) {
    if (auto* constant = llvm::dyn_cast<llvm::ConstantInt>(construct_.SlotValue(slot))) {
      return Integer(constant->getSExtValue(), bits);
    }
    if (bits == 64) return At(slot);
    return LLVM::TruncOp::create(builder_, builder_.getIntegerType(bits), At(slot));
  }

  openacc::Section SectionOf(const OperandPlan& operand) {
    openacc::Section section{.name = operand.name,
                             .element_bytes = At(operand.element_bytes),
                             .holder = At(operand.holder),
                             .holder_bytes = sizeof(void*),
                             .implicit = operand.implicit};
    section.base =
        operand.base_operand != kNoOperand ? results_[operand.base_operand] : At(operand.base);
    if (!section.base)
      section.base = LLVM::ZeroOp::create(builder_, LLVM::LLVMPointerType::get(context_));
    for (const RangePlan& range : operand.ranges) {
      section.dimensions.push_back(
          {At(range.first), At(range.count), At(range.stride), range.indirect});
    }
    return section;
  }

  void AddOperand(const OperandPlan& operand) {
    const openacc::Section section = SectionOf(operand);
    const mlir::Location place = builder_.getLoc();
    Value result;
    if (operand.clause == Kind::kPrivate) {
      result = privates_.emplace_back(openacc::BuildPrivateOperand(builder_, place, section));
    } else if (operand.clause == Kind::kFirstprivate) {
      result =
          firstprivates_.emplace_back(openacc::BuildFirstprivateOperand(builder_, place, section));
    } else if (operand.clause == Kind::kReduction) {
      result = reductions_.emplace_back(openacc::BuildReductionOperand(
          builder_, place, section, operand.reduction, operand.fields));
    } else {
      auto modifier = acc::DataClauseModifier::none;
      if (operand.modifier == Keyword::kZero) modifier = acc::DataClauseModifier::zero;
      if (operand.modifier == Keyword::kReadonly) modifier = acc::DataClauseModifier::readonly;
      result = data_.emplace_back(openacc::BuildDataOperand(
          builder_, place, Translate(kDataClauses, operand.clause), section, modifier));
      if (operand.modifier == Keyword::kPresent) {
        result.getDefiningOp()->setAttr(codegen::kEnclosedAttribute, builder_.getUnitAttr());
      }
    }
    if (llvm::Value* placeholder = construct_.results[results_.size()])
      imported_[placeholder] = result;
    results_.push_back(result);
  }

  template <typename Op>
  Op Create() {
    auto op = Op::create(builder_, mlir::TypeRange(), mlir::ValueRange());
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    builder_.setInsertionPoint(op);
    if constexpr (requires { op.getDataClauseOperandsMutable(); }) {
      op.getDataClauseOperandsMutable().append(data_);
    }
    if constexpr (requires { op.getPrivateOperandsMutable(); }) {
      op.getPrivateOperandsMutable().append(privates_);
      op.getFirstprivateOperandsMutable().append(firstprivates_);
      op.getReductionOperandsMutable().append(reductions_);
    }
    // The dialect wants a clause of some kind.
    if constexpr (kIsOneOf<Op, acc::DataOp>) {
      if (data_.empty()) op.setDefaultAttr(acc::ClauseDefaultValue::None);
    }
    for (const ClausePlan& clause : plan_.clauses) AddClause(op, clause);
    return op;
  }

  template <typename Op>
  void AddClause(Op op, const ClausePlan& clause) {
    Values values;
    for (const ClausePlan::Value& value : clause.values) values.push_back(At(value.slot));
    const Kind kind = clause.kind;
    if (kind == Kind::kDeviceType) {
      op->setAttr(openacc::kDeviceTypesAttribute, builder_.getDenseI32ArrayAttr(clause.devices));
      // The dialect wants a clause of its own; this one is not read.
      if constexpr (kIsOneOf<Op, acc::SetOp>) op.setDeviceType(acc::DeviceType::Default);
      return;
    }
    llvm::SmallVector<acc::DeviceType> devices;
    for (const int32_t type : clause.devices) devices.push_back(Translate(kDeviceTypes, type));
    if constexpr (kIsOneOf<Op, acc::LoopOp>) {
      AddLoopClause(op, clause, values, devices);
    } else {
      if (kind == Kind::kIf) op.getIfCondMutable().assign(IsTrue(values[0]));
      if (kind == Kind::kAsync || kind == Kind::kWait) AddQueueClause(op, clause, values, devices);
      AddOwnClause(op, kind, values, devices);
    }
  }

  Value IsTrue(Value integer) {
    return LLVM::ICmpOp::create(builder_, LLVM::ICmpPredicate::ne, integer, Integer(0));
  }

  template <typename Op>
  void AddQueueClause(Op op, const ClausePlan& clause, mlir::ValueRange values,
                      llvm::ArrayRef<acc::DeviceType> devices) {
    const bool has_device = !values.empty() && clause.values[0].keyword == Keyword::kDevnum;
    if constexpr (kIsOneOf<Op, acc::WaitOp>) {
      if (clause.kind == Kind::kAsync) {
        values.empty() ? op.setAsync(true) : op.getAsyncOperandMutable().assign(values[0]);
      } else {
        if (has_device) op.getWaitDevnumMutable().assign(values[0]);
        op.getWaitOperandsMutable().append(values.drop_front(has_device ? 1 : 0));
      }
    } else if constexpr (requires { op.addAsyncOnly(context_, devices); }) {
      if (clause.kind == Kind::kAsync) {
        values.empty() ? op.addAsyncOnly(context_, devices)
                       : op.addAsyncOperand(context_, values[0], devices);
      } else {
        values.empty() ? op.addWaitOnly(context_, devices)
                       : op.addWaitOperands(context_, has_device, values, devices);
      }
    }
  }

  template <typename Op>
  void AddOwnClause(Op op, Kind kind, mlir::ValueRange values,
                    llvm::ArrayRef<acc::DeviceType> devices) {
    if constexpr (kIsOneOf<Op, acc::ParallelOp, acc::SerialOp, acc::KernelsOp>) {
      if (kind == Kind::kSelf) {
        values.empty() ? op.setSelfAttr(true) : op.getSelfCondMutable().assign(IsTrue(values[0]));
      }
    }
    if constexpr (kIsOneOf<Op, acc::ParallelOp, acc::KernelsOp>) {
      if (kind == Kind::kNumGangs) op.addNumGangsOperands(context_, values, devices);
      if (kind == Kind::kNumWorkers) op.addNumWorkersOperand(context_, values[0], devices);
      if (kind == Kind::kVectorLength) op.addVectorLengthOperand(context_, values[0], devices);
    }
    if constexpr (kIsOneOf<Op, acc::UpdateOp, acc::HostDataOp>) {
      if (kind == Kind::kIfPresent) op.setIfPresent(true);
    }
    if constexpr (kIsOneOf<Op, acc::ExitDataOp>) {
      if (kind == Kind::kFinalize) op.setFinalize(true);
    }
    if constexpr (kIsOneOf<Op, acc::InitOp, acc::ShutdownOp, acc::SetOp>) {
      if (kind == Kind::kDeviceNum) op.getDeviceNumMutable().assign(values[0]);
    }
    if constexpr (kIsOneOf<Op, acc::SetOp>) {
      if (kind == Kind::kDefaultAsync) op.getDefaultAsyncMutable().assign(values[0]);
    }
  }

  void AddLoopClause(acc::LoopOp op, const ClausePlan& clause, mlir::ValueRange values,
                     llvm::ArrayRef<acc::DeviceType> devices) {
    const Kind kind = clause.kind;
    if (kind == Kind::kSeq) op.addSeq(context_, devices);
    if (kind == Kind::kAuto) op.addAuto(context_, devices);
    if (kind == Kind::kIndependent) op.addIndependent(context_, devices);
    if (kind == Kind::kTile) op.setTileForDeviceTypes(context_, devices, values);
    if (values.empty()) {
      if (kind == Kind::kGang) op.addEmptyGang(context_, devices);
      if (kind == Kind::kWorker) op.addEmptyWorker(context_, devices);
      if (kind == Kind::kVector) op.addEmptyVector(context_, devices);
      return;
    }
    if (kind == Kind::kWorker) op.addWorkerNumOperand(context_, values[0], devices);
    if (kind == Kind::kVector) op.addVectorOperand(context_, values[0], devices);
    if (kind != Kind::kGang) return;
    llvm::SmallVector<acc::GangArgType> kinds;
    for (const auto& value : clause.values)
      kinds.push_back(Translate(kGangArguments, value.keyword));
    op.addGangOperands(context_, devices, kinds, values);
  }

  void CallBody() {
    Values arguments;
    for (llvm::Value* argument : call_.arguments) arguments.push_back(Import(argument));
    // The start of the module is kept for the symbols that each construct looks up.
    mlir::OpBuilder beside(entry_->getParentOp());
    auto callee = LLVM::LLVMFuncOp::create(beside, builder_.getLoc(), call_.callee->getName(),
                                           types_.translateType(call_.callee->getFunctionType()));
    LLVM::CallOp::create(builder_, callee, arguments);
  }

  template <typename Terminator>
  void AddRegion(mlir::Operation* op) {
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    builder_.createBlock(&op->getRegion(0));
    CallBody();
    Terminator::create(builder_);
  }

  void BuildLoop(llvm::ArrayRef<llvm::Value*> trip_counts) {
    Values bounds[3];
    for (llvm::Value* count : trip_counts) {
      bounds[0].push_back(Integer(0));
      bounds[1].push_back(Import(count));
      bounds[2].push_back(Integer(1));
    }
    auto op = Create<acc::LoopOp>();
    op.getLowerboundMutable().append(bounds[0]);
    op.getUpperboundMutable().append(bounds[1]);
    op.getStepMutable().append(bounds[2]);
    op.setUnstructured(trip_counts.empty());
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    mlir::Block* block = builder_.createBlock(&op.getRegion());
    for (const Value count : bounds[1]) block->addArgument(count.getType(), builder_.getLoc());
    for (const auto& [induction, placeholder] :
         llvm::zip(plan_.inductions, construct_.inductions)) {
      Value value = openacc::BuildInduction(builder_, builder_.getLoc(),
                                            block->getArgument(induction.dimension),
                                            At(induction.first, induction.bits),
                                            At(induction.step, induction.bits), induction.no_wrap);
      if (induction.bits < 64) value = LLVM::SExtOp::create(builder_, builder_.getI64Type(), value);
      imported_[placeholder] = value;
    }
    CallBody();
    acc::YieldOp::create(builder_);
  }

  void BuildDeclare() {
    auto enter = acc::DeclareEnterOp::create(builder_, acc::DeclareTokenType::get(context_), data_);
    if (plan_.is_static) return;
    CallBody();
    acc::DeclareExitOp::create(builder_, enter.getToken(), data_);
  }

  Value Compute(Value old, Value operand) {
    using Operation = AtomicPlan::Operation;
    auto apply = [&]<typename Op>() -> Value { return Op::create(builder_, old, operand); };
    const bool is_float = mlir::isa<mlir::FloatType>(old.getType());
    switch (plan_.atomic.operation) {
      case Operation::kAdd:
        return is_float ? apply.operator()<LLVM::FAddOp>() : apply.operator()<LLVM::AddOp>();
      case Operation::kSubtract:
        return is_float ? apply.operator()<LLVM::FSubOp>() : apply.operator()<LLVM::SubOp>();
      case Operation::kAnd:
        return apply.operator()<LLVM::AndOp>();
      case Operation::kOr:
        return apply.operator()<LLVM::OrOp>();
      case Operation::kXor:
        return apply.operator()<LLVM::XOrOp>();
      case Operation::kStatement:
        break;
    }
    LLVM::StoreOp::create(builder_, old, At(plan_.atomic.scratch));
    CallBody();
    return LLVM::LoadOp::create(builder_, old.getType(), At(plan_.atomic.scratch));
  }

  void BuildAtomic() {
    using Action = AtomicPlan::Action;
    using Capture = AtomicPlan::Capture;
    const AtomicPlan& atomic = plan_.atomic;
    const mlir::Type type = types_.translateType(
        llvm::cast<llvm::AllocaInst>(construct_.SlotValue(atomic.scratch))->getAllocatedType());
    const Value target = At(atomic.target);
    auto read = [&] {
      acc::AtomicReadOp::create(builder_, target, At(atomic.captured), type, Value());
    };
    if (atomic.action == Action::kRead) return read();

    Value operand;
    if (!construct_.IsOutlined())
      operand = LLVM::LoadOp::create(builder_, type, At(atomic.scratch));
    const mlir::OpBuilder::InsertionGuard outside(builder_);
    if (atomic.capture != Capture::kNothing) {
      builder_.createBlock(&acc::AtomicCaptureOp::create(builder_, Value()).getRegion());
      builder_.setInsertionPoint(acc::TerminatorOp::create(builder_));
    }
    if (atomic.capture == Capture::kBefore) read();
    if (atomic.action == Action::kWrite) {
      acc::AtomicWriteOp::create(builder_, target, operand, Value());
    } else {
      auto update = acc::AtomicUpdateOp::create(builder_, target, Value());
      const mlir::OpBuilder::InsertionGuard guard(builder_);
      mlir::Block* block = builder_.createBlock(&update.getRegion(), {}, type, builder_.getLoc());
      acc::YieldOp::create(builder_, Compute(block->getArgument(0), operand));
    }
    if (atomic.capture == Capture::kAfter) read();
  }

  mlir::ImplicitLocOpBuilder& builder_;
  mlir::MLIRContext* context_;
  LLVM::TypeFromLLVMIRTranslator& types_;
  mlir::Block* entry_;
  const MarkedConstruct& construct_;
  const Plan& plan_;
  const RegionCall& call_;
  llvm::DenseMap<llvm::Value*, Value> imported_;
  llvm::SmallVector<llvm::Value*> arguments_;
  Values results_;
  Values data_;
  Values privates_;
  Values firstprivates_;
  Values reductions_;
};

}  // namespace

llvm::SmallVector<llvm::Value*> BuildConstruct(mlir::ImplicitLocOpBuilder& builder,
                                               LLVM::TypeFromLLVMIRTranslator& types,
                                               const MarkedConstruct& construct,
                                               llvm::ArrayRef<llvm::Value*> trip_counts,
                                               const RegionCall& call) {
  return ConstructBuilder(builder, types, construct, call).Run(trip_counts);
}

}  // namespace hetc::frontend::c
