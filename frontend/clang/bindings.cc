#include "frontend/clang/bindings.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::frontend::c {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
using Kind = Binding::Kind;

bool AreComputedAlike(const Value* a, const Value* b) {
  if (a == b) return true;
  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  if (first == nullptr || second == nullptr ||
      !isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator,
           llvm::CallInst>(first) ||
      !first->isSameOperationAs(second, Instruction::CompareIgnoringAlignment |
                                            Instruction::CompareUsingIntersectedAttrs)) {
    return false;
  }
  return llvm::equal(first->operand_values(), second->operand_values(), AreComputedAlike);
}

// A constant expression that is computed from a global's address.
bool HidesAddress(const Value* value) {
  const auto* expression = dyn_cast<llvm::ConstantExpr>(value);
  return expression != nullptr && !isa<llvm::GEPOperator>(expression) &&
         llvm::any_of(expression->operand_values(), [](const Value* operand) {
           return operand->getType()->isPointerTy() || HidesAddress(operand);
         });
}

// Clang knows that a variable is aligned better than its type, as large arrays are; a copy is not.
void LimitAlignment(llvm::Use& use, llvm::Align most) {
  llvm::User* user = use.getUser();
  if (isa<llvm::GetElementPtrInst>(user)) {
    for (llvm::Use& derived : user->uses()) LimitAlignment(derived, most);
  } else if (isa<llvm::LoadInst, llvm::StoreInst>(user)) {
    if (llvm::getLoadStorePointerOperand(user) != use.get()) return;
    llvm::setLoadStoreAlignment(user, std::min(most, llvm::getLoadStoreAlignment(user)));
  } else if (auto* call = dyn_cast<llvm::CallBase>(user);
             call != nullptr && call->isArgOperand(&use)) {
    call->removeParamAttr(use.getOperandNo(), llvm::Attribute::Alignment);
  }
}

Instruction* PlaceFor(llvm::Use& use) {
  auto* phi = dyn_cast<llvm::PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                        : llvm::cast<Instruction>(use.getUser());
}

class Binder {
 public:
  explicit Binder(MarkedConstruct& construct)
      : construct_(construct),
        layout_(construct.begin->getDataLayout()),
        region_(construct.Blocks()),
        entry_(region_.front(), region_.front()->begin()) {
    entry_.SetCurrentDebugLocation(construct.begin->getDebugLoc());
    for (llvm::BasicBlock* block : region_) {
      for (Instruction& instruction : *block) AddOperands(instruction);
    }
  }

  void Run() {
    for (const Binding& binding : construct_.plan->bindings) {
      Value* address = construct_.SlotValue(binding.address);
      llvm::SmallVector<std::pair<llvm::Use*, int64_t>> matches;
      for (llvm::Use*& use : operands_) {
        if (const std::optional<int64_t> offset = Match(use->get(), address, binding)) {
          matches.emplace_back(std::exchange(use, nullptr), *offset);
        }
      }
      llvm::erase(operands_, nullptr);
      if (matches.empty()) continue;
      Value* home = MakeHome(binding, address);
      const bool is_mapped = binding.kind == Kind::kOperand &&
                             IsDataClause(construct_.plan->operands[binding.operand].clause);
      for (const auto& [use, offset] : matches) {
        if (!is_mapped) LimitAlignment(*use, llvm::Align(binding.alignment));
        Redirect(*use, home, offset);
      }
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced_);
    for (llvm::StoreInst* store : initializers_) ForwardIfConstant(*store);
  }

 private:
  void AddOperands(Instruction& instruction) {
    for (llvm::Use& use : instruction.operands()) {
      if (HidesAddress(use.get()) && !isa<llvm::PHINode>(instruction)) {
        Instruction* open = llvm::cast<llvm::ConstantExpr>(use.get())->getAsInstruction();
        open->insertBefore(instruction.getIterator());
        use.set(open);
        AddOperands(*open);
      } else if (use->getType()->isPointerTy()) {
        operands_.push_back(&use);
      }
    }
  }

  // How far into the variable `value` points. Offsets into a global are folded into constants.
  std::optional<int64_t> Match(Value* value, Value* address, const Binding& binding) const {
    if (!isa<llvm::Constant>(address) || !isa<llvm::Constant>(value)) {
      return AreComputedAlike(value, address) ? std::optional(0) : std::nullopt;
    }
    llvm::APInt start(64, 0);
    llvm::APInt offset(64, 0);
    const Value* global = address->stripAndAccumulateConstantOffsets(layout_, start, true);
    if (!isa<llvm::GlobalValue>(global) ||
        value->stripAndAccumulateConstantOffsets(layout_, offset, true) != global) {
      return std::nullopt;
    }
    const int64_t distance = (offset - start).getSExtValue();
    if (binding.is_part && (distance < 0 || distance >= binding.bytes)) return std::nullopt;
    return distance;
  }

  void Redirect(llvm::Use& use, Value* home, int64_t offset) {
    replaced_.emplace_back(use.get());
    if (offset != 0) {
      llvm::IRBuilder<> builder(PlaceFor(use));
      home = builder.CreateInBoundsPtrAdd(home, builder.getInt64(offset));
    }
    use.set(home);
  }

  llvm::Type* TypeOf(const Binding& binding) {
    switch (binding.scalar) {
      case Binding::Scalar::kInteger:
        return entry_.getIntNTy(8 * binding.bytes);
      case Binding::Scalar::kFloat:
        return binding.bytes == 4 ? entry_.getFloatTy() : entry_.getDoubleTy();
      case Binding::Scalar::kPointer:
        return entry_.getPtrTy();
      case Binding::Scalar::kOther:
        break;
    }
    return llvm::ArrayType::get(entry_.getInt8Ty(), binding.bytes);
  }

  Value* Result(const Binding& binding) {
    llvm::WeakVH& result = construct_.results[binding.operand];
    if (result == nullptr) result = construct_.Placeholder(entry_.getPtrTy());
    return result;
  }

  Value* MakeHome(const Binding& binding, Value* address) {
    if (binding.kind == Kind::kOperand) {
      // For messages about a private copy.
      if (isa<llvm::AllocaInst>(address)) Result(binding)->setName(address->getName() + ".bound");
      return Result(binding);
    }
    if (binding.kind == Kind::kAlias) return construct_.SlotValue(binding.alias);
    llvm::Type* type = TypeOf(binding);
    const llvm::Align alignment(binding.alignment);
    auto* local = new llvm::AllocaInst(type, layout_.getAllocaAddrSpace(), nullptr, alignment, "",
                                       std::next(construct_.guard->getIterator()));
    Describe(local, address);
    if (binding.kind == Kind::kCopy) {
      entry_.CreateMemCpy(local, alignment, address, alignment, binding.bytes);
    } else if (binding.kind != Kind::kFresh) {
      Value* value = binding.kind == Kind::kPointer
                         ? Result(binding)
                         : llvm::IRBuilder<>(construct_.begin).CreateLoad(type, address);
      if (binding.is_restrict) construct_.restricted.emplace_back(value);
      initializers_.push_back(entry_.CreateStore(value, local));
    }
    return local;
  }

  // Lets a debugger find the variable in the function that the construct becomes.
  void Describe(llvm::AllocaInst* local, Value* address) {
    if (!construct_.IsOutlined() || !isa<Instruction>(address)) return;
    for (llvm::DbgVariableRecord* declaration : llvm::findDVRDeclares(address)) {
      llvm::DbgVariableRecord* copy = declaration->clone();
      copy->replaceVariableLocationOp(address, local);
      region_.front()->insertDbgRecordBefore(copy, entry_.GetInsertPoint());
    }
  }

  // A local that is only read is its value: inner loops then take that, not the local's address.
  void ForwardIfConstant(llvm::StoreInst& store) const {
    Value* value = store.getValueOperand();
    Value* local = store.getPointerOperand();
    auto only_reads = [&](llvm::User* user) {
      auto* load = dyn_cast<llvm::LoadInst>(user);
      return user == &store ||
             (load != nullptr && load->isSimple() && load->getType() == value->getType());
    };
    if (!construct_.IsOutlined() || !llvm::all_of(local->users(), only_reads)) return;
    for (llvm::User* user : llvm::make_early_inc_range(local->users())) {
      if (user == &store) continue;
      user->replaceAllUsesWith(value);
      llvm::cast<Instruction>(user)->eraseFromParent();
    }
  }

  MarkedConstruct& construct_;
  const llvm::DataLayout& layout_;
  llvm::SetVector<llvm::BasicBlock*> region_;
  llvm::IRBuilder<> entry_;
  llvm::SmallVector<llvm::Use*, 0> operands_;  // The region's pointers that are not yet bound.
  llvm::SmallVector<llvm::WeakTrackingVH> replaced_;
  llvm::SmallVector<llvm::StoreInst*> initializers_;
};

}  // namespace

void ApplyBindings(MarkedConstruct& construct) {
  if (!construct.plan->bindings.empty()) Binder(construct).Run();
}

}  // namespace hetc::frontend::c
