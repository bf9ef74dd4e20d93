#include "polyhedral/shapes.h"

#include <map>

#include "codegen/kernel_form.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "polyhedral/parameters.h"

namespace hetc::polyhedral {
namespace {

using llvm::Instruction;

constexpr char kOpaqueMarker[] = "hetc.opaque";
// In a Fortran descriptor: where the first dimension's stride in bytes is, and how far the next.
constexpr int64_t kFirstStride = 40;
constexpr int64_t kDimensionBytes = 24;

// The operation, if it has the same value when its operands are widened first.
llvm::BinaryOperator* AsArithmetic(llvm::Value* value) {
  auto* op = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const bool is_ring =
      op != nullptr && (op->getOpcode() == Instruction::Add ||
                        op->getOpcode() == Instruction::Sub || op->getOpcode() == Instruction::Mul);
  return is_ring && (op->hasNoSignedWrap() || op->getType()->isIntegerTy(64)) ? op : nullptr;
}

llvm::Value* Unextended(llvm::Value* value) {
  auto* extension = llvm::dyn_cast<llvm::SExtInst>(value);
  return extension != nullptr ? Unextended(extension->getOperand(0)) : value;
}

class Subscripts {
 public:
  explicit Subscripts(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    for (Instruction& instruction : llvm::instructions(function)) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (address == nullptr || loops_.getLoopFor(address->getParent()) == nullptr) continue;

      for (llvm::Use& index : address->indices()) {
        if (!index->getType()->isIntegerTy(64)) continue;
        ChooseNest(index.get(), *loops_.getLoopFor(address->getParent()));
        indices_.emplace_back(&index, nest_);
        FindPitches(index.get(), 0);
      }
    }
  }

  void Rewrite() {
    for (const auto& [index, nest] : indices_) {
      nest_ = nest;
      if (!HasPitch(index->get(), 0)) continue;
      llvm::IRBuilder<> builder(llvm::cast<Instruction>(index->getUser()));
      index->set(Widen(builder, index->get(), 0));
    }
  }

 private:
  // Subscripts are small trees, but may share operands.
  static constexpr int kDeepest = 10;

  bool Varies(llvm::Value* value) const { return !nest_->isLoopInvariant(value); }
  bool IsPitch(llvm::Value* value) const { return pitches_.contains(Unextended(value)); }

  bool IsLinear(llvm::Value* value, int depth) const {
    llvm::BinaryOperator* op = AsArithmetic(Unextended(value));
    if (op == nullptr || depth > kDeepest) return true;
    auto varies = [&](llvm::Value* operand) { return Varies(Unextended(operand)); };
    return (op->getOpcode() != Instruction::Mul || !llvm::all_of(op->operand_values(), varies)) &&
           llvm::all_of(op->operand_values(),
                        [&](llvm::Value* operand) { return IsLinear(operand, depth + 1); });
  }

  // The outermost loop in which the row lengths stand still. One around it may read them anew.
  void ChooseNest(llvm::Value* index, const llvm::Loop& innermost) {
    const llvm::Loop* chosen = &innermost;
    for (nest_ = chosen->getParentLoop(); nest_ != nullptr && IsLinear(index, 0);
         nest_ = nest_->getParentLoop()) {
      chosen = nest_;
    }
    nest_ = chosen;
  }

  void AddPitch(llvm::Value* value) {
    value = Unextended(value);
    llvm::BinaryOperator* op = AsArithmetic(value);
    if (op != nullptr && op->getOpcode() == Instruction::Mul) {
      AddPitch(op->getOperand(0));
      AddPitch(op->getOperand(1));
    } else if (!llvm::isa<llvm::Constant, llvm::InvokeInst>(value) &&
               !codegen::AsMarker(value, kOpaqueMarker)) {
      pitches_.try_emplace(value);
    }
  }

  void FindPitches(llvm::Value* value, int depth) {
    llvm::BinaryOperator* op = AsArithmetic(Unextended(value));
    if (op == nullptr || depth > kDeepest || !Varies(value)) return;
    for (llvm::Value* operand : op->operand_values()) {
      if (op->getOpcode() == Instruction::Mul && !Varies(operand)) AddPitch(operand);
      FindPitches(operand, depth + 1);
    }
  }

  bool HasPitch(llvm::Value* value, int depth) const {
    llvm::BinaryOperator* op = AsArithmetic(Unextended(value));
    return op != nullptr && depth <= kDeepest &&
           llvm::any_of(op->operand_values(), [&](llvm::Value* operand) {
             return (op->getOpcode() == Instruction::Mul && IsPitch(operand)) ||
                    HasPitch(operand, depth + 1);
           });
  }

  // Whether it is a row's start plus a column, so that adding a pitch means the next row.
  bool IsWholeSubscript(llvm::Value* value, int depth) const {
    llvm::BinaryOperator* op = AsArithmetic(Unextended(value));
    if (op == nullptr || op->getOpcode() == Instruction::Mul || depth > kDeepest) return false;
    return HasPitch(value, depth) &&
           (llvm::all_of(op->operand_values(), [&](llvm::Value* v) { return Varies(v); }) ||
            IsWholeSubscript(op->getOperand(0), depth + 1));
  }

  llvm::Value* Pitch(llvm::Value* value) {
    value = Unextended(value);
    llvm::Value*& opaque = pitches_[value];
    if (opaque != nullptr) return opaque;
    auto* definition = llvm::dyn_cast<Instruction>(value);
    llvm::BasicBlock& entry = *dominators_.getRoot();
    llvm::IRBuilder<> builder(definition != nullptr ? &**definition->getInsertionPointAfterDef()
                                                    : &*entry.getFirstNonPHIOrDbgOrAlloca());
    return opaque = Opaque(builder, builder.CreateSExt(value, builder.getInt64Ty()));
  }

  llvm::Value* Widen(llvm::IRBuilderBase& builder, llvm::Value* value, int depth) {
    llvm::BinaryOperator* op = AsArithmetic(Unextended(value));
    if (op == nullptr || depth > kDeepest) return builder.CreateSExt(value, builder.getInt64Ty());
    const bool multiplies = op->getOpcode() == Instruction::Mul;
    llvm::Value* operands[2];
    for (const unsigned side : {0, 1}) {
      llvm::Value* operand = op->getOperand(side);
      const bool steps_rows = multiplies || IsWholeSubscript(op->getOperand(1 - side), depth);
      operands[side] =
          IsPitch(operand) && steps_rows ? Pitch(operand) : Widen(builder, operand, depth + 1);
    }
    llvm::Value* wide = builder.CreateBinOp(op->getOpcode(), operands[0], operands[1]);
    if (auto* made = llvm::dyn_cast<llvm::BinaryOperator>(wide))
      made->setHasNoSignedWrap(op->hasNoSignedWrap());
    return wide;
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  const llvm::Loop* nest_ = nullptr;
  llvm::SmallVector<std::pair<llvm::Use*, const llvm::Loop*>> indices_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> pitches_;
};

// The size of the element that the product is a part of the address of, or zero.
uint64_t ElementBytesBehind(llvm::Value* value, int depth = 0) {
  constexpr int kFarthest = 16;
  for (llvm::User* user : value->users()) {
    if (llvm::getLoadStorePointerOperand(user) == value) {
      return llvm::cast<Instruction>(user)->getDataLayout().getTypeAllocSize(
          llvm::getLoadStoreType(user));
    }
    if (depth == kFarthest || !llvm::isa<llvm::BinaryOperator, llvm::GetElementPtrInst>(user))
      continue;
    if (const uint64_t bytes = ElementBytesBehind(user, depth + 1)) return bytes;
  }
  return 0;
}

using Strides = std::map<int64_t, llvm::LoadInst*>;  // By dimension.

// For each descriptor, the strides that are read before the function does anything.
llvm::MapVector<llvm::Value*, Strides> FindStrides(llvm::Function& function, Instruction*& end) {
  llvm::MapVector<llvm::Value*, Strides> descriptors;
  for (Instruction& instruction : function.getEntryBlock()) {
    end = &instruction;
    if (instruction.mayHaveSideEffects()) break;
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->getType()->isIntegerTy(64)) continue;
    llvm::APInt offset(64, 0);
    llvm::Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
        function.getDataLayout(), offset, true);
    const int64_t distance = offset.getSExtValue() - kFirstStride;
    if (distance >= 0 && distance % kDimensionBytes == 0 && ElementBytesBehind(load) != 0) {
      descriptors[base][distance / kDimensionBytes] = load;
    }
  }
  return descriptors;
}

bool CanBeCopied(const llvm::Function& function) {
  return !function.isVarArg() &&
         llvm::none_of(llvm::instructions(function), [](const Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           return call != nullptr && call->cannotDuplicate();
         });
}

// Past a test, each stride is the product of the element's size and the lengths before it.
void AssumeContiguous(llvm::Function& function) {
  Instruction* end = nullptr;
  const llvm::MapVector<llvm::Value*, Strides> descriptors = FindStrides(function, end);
  if (descriptors.empty() || !CanBeCopied(function)) return;
  llvm::ValueToValueMapTy copies;
  llvm::Function* strided = llvm::CloneFunction(&function, copies);
  strided->setLinkage(llvm::GlobalValue::InternalLinkage);
  strided->setComdat(nullptr);

  llvm::IRBuilder<> builder(end);
  llvm::Value* holds = builder.getTrue();
  for (const auto& [descriptor, strides] : descriptors) {
    llvm::Value* assumed = builder.getInt64(ElementBytesBehind(strides.begin()->second));
    for (const auto& [dimension, stride] : strides) {
      const auto uses = llvm::to_vector(llvm::make_pointer_range(stride->uses()));
      if (dimension > 0) {
        llvm::Value* divisor =
            builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, assumed, builder.getInt64(1));
        assumed = builder.CreateMul(assumed, Opaque(builder, builder.CreateSDiv(stride, divisor)));
      }
      holds = builder.CreateAnd(holds, builder.CreateICmpEQ(stride, assumed));
      for (llvm::Use* use : uses) {
        auto* user = llvm::cast<Instruction>(use->getUser());
        if (user->getParent() != end->getParent() || !user->comesBefore(end)) use->set(assumed);
      }
    }
  }
  Instruction* dead_end = llvm::SplitBlockAndInsertIfThen(builder.CreateNot(holds),
                                                          end->getIterator(), /*Unreachable=*/true);
  builder.SetInsertPoint(dead_end);
  if (llvm::DISubprogram* scope = function.getSubprogram()) {
    builder.SetCurrentDebugLocation(llvm::DILocation::get(scope->getContext(), 0, 0, scope));
  }
  llvm::CallInst* call = builder.CreateCall(
      strided, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function.args())));
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  dead_end->eraseFromParent();
}

}  // namespace

llvm::Value* Opaque(llvm::IRBuilderBase& builder, llvm::Value* value) {
  llvm::CallInst* call = codegen::EmitCall(builder, kOpaqueMarker, value->getType(), value);
  llvm::Function* marker = call->getCalledFunction();
  marker->setDoesNotAccessMemory();
  marker->setWillReturn();
  marker->setSpeculatable();
  return call;
}

void ExposeShapes(llvm::Function& function) {
  if (IsFortran(*function.getParent())) AssumeContiguous(function);
  Subscripts(function).Rewrite();
}

void EraseShapeMarkers(llvm::Module& module) {
  llvm::Function* marker = module.getFunction(kOpaqueMarker);
  if (marker == nullptr) return;
  for (llvm::User* call : llvm::make_early_inc_range(marker->users())) {
    call->replaceAllUsesWith(call->getOperand(0));
    llvm::cast<Instruction>(call)->eraseFromParent();
  }
  marker->eraseFromParent();
}

}  // namespace hetc::polyhedral
