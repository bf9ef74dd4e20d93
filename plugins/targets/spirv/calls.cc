// Calls and returns as OpenCL allows them: no C library, no pointers to functions, no recursion and
// no traps.

#include <cstddef>

#include "codegen/device_library/link_bitcode.h"
#include "codegen/flatten.h"
#include "codegen/heap_arrays.h"
#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "plugins/targets/spirv/steps.h"
#include "runtime/opencl/kernel_abi.h"

namespace hetc::plugins::spirv {

// The build generates their definitions.
extern const char* const kLibraryBitcode;
extern const size_t kLibraryBitcodeSize;

namespace {

using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Function;
using llvm::Value;

llvm::SmallVector<CallInst*> CallsIn(Function& function) {
  llvm::SmallVector<CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  }
  return calls;
}

CallInst* EmitLibraryCall(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                          llvm::ArrayRef<Value*> arguments) {
  return codegen::EmitCall(builder, kLibraryPrefix + name, result, arguments);
}

// Stores values one after the other, each in whole words. Without `block` it only counts those.
uint64_t EmitWords(llvm::IRBuilderBase& builder, Value* block, llvm::ArrayRef<Value*> values) {
  uint64_t words = 0;
  for (Value* value : values) {
    if (block != nullptr) {
      builder.CreateAlignedStore(value, builder.CreatePtrAdd(block, builder.getInt64(8 * words)),
                                 llvm::Align(8));
    }
    words += llvm::divideCeil(
        builder.GetInsertBlock()->getDataLayout().getTypeAllocSize(value->getType()), 8);
  }
  return words;
}

void PackPrintf(CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  const auto values = llvm::to_vector_of<Value*>(llvm::drop_begin(call.args()));
  const uint64_t words = EmitWords(builder, nullptr, values);
  Value* block = codegen::StackBlock(builder, 8 * words, 8);
  EmitWords(builder, block, values);
  call.replaceAllUsesWith(EmitLibraryCall(builder, "printf", call.getType(),
                                          {call.getArgOperand(0), block, builder.getInt32(words)}));
  call.eraseFromParent();
}

// Makes direct calls of the functions that it may call, and stops for any other.
void Devirtualize(CallInst& call, llvm::ArrayRef<Function*> candidates) {
  if (auto* callee = llvm::dyn_cast<Function>(call.getCalledOperand())) {
    if (llvm::isLegalToPromote(call, callee)) {
      llvm::promoteCall(call, callee);
      return;
    }
  }
  for (Function* candidate : candidates) {
    if (candidate->getFunctionType() != call.getFunctionType()) continue;
    llvm::promoteCallWithIfThenElse(call, candidate);
  }
  llvm::IRBuilder<> builder(&call);
  EmitLibraryCall(builder, "call_nothing", builder.getVoidTy(), {});
  llvm::changeToUnreachable(&call);
}

void CopyByValueArguments(CallInst& call) {
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    if (!call.isByValArgument(i)) continue;
    llvm::IRBuilder<> builder(&call);
    const uint64_t bytes = call.getDataLayout().getTypeAllocSize(call.getParamByValType(i));
    llvm::AllocaInst* copy =
        codegen::StackBlock(builder, bytes, call.getParamAlign(i).valueOrOne().value());
    builder.CreateMemCpy(copy, copy->getAlign(), call.getArgOperand(i), {}, bytes);
    call.setArgOperand(i, copy);
  }
}

// Functions that call each other become one, whose calls and returns are jumps. Arguments and
// results pass through a mailbox, and all else that a function holds lies in its frame.
class Cycle {
 public:
  explicit Cycle(llvm::ArrayRef<Function*> members)
      : members_(members), builder_(members.front()->getContext()) {
    llvm::Type* pointer = builder_.getPtrTy();
    merged_ = codegen::DefineFunction(builder_, *members.front()->getParent(), "recursion",
                                      builder_.getVoidTy(), {builder_.getInt32Ty(), pointer});
    stack_ = codegen::StackBlock(builder_, kStackBytes, kFrameAlignment);
    frame_ = NewVariable(llvm::Constant::getNullValue(pointer));
    depth_ = NewVariable(builder_.getInt64(0));
    caller_ = NewVariable(builder_.getInt32(0));
    BasicBlock* leave = NewBlock();
    llvm::SwitchInst* enter = builder_.CreateSwitch(merged_->getArg(0), leave);
    builder_.SetInsertPoint(leave);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(NewBlock());
    resume_ = builder_.CreateSwitch(Load(caller_), leave);
    for (Function* member : members) {
      starts_[member] = NewBlock();
      enter->addCase(builder_.getInt32(enter->getNumCases()), starts_[member]);
    }
  }

  void Merge() {
    for (Function* member : members_) Absorb(*member);
    for (const auto [index, member] : llvm::enumerate(members_)) DefineEntry(*member, index);
    codegen::RunPasses(*merged_, "unreachableblockelim,mem2reg");
  }

 private:
  static constexpr uint64_t kStackBytes = 2048;
  static constexpr uint64_t kFrameAlignment = 16;
  // A frame starts with the one before it, and the number of the call that made it.
  static constexpr uint64_t kCallerOffset = 8;
  static constexpr uint64_t kFrameHeaderBytes = 16;

  struct Call {
    Function* callee;
    llvm::Instruction* jump;
  };

  BasicBlock* NewBlock() { return BasicBlock::Create(builder_.getContext(), "", merged_); }
  Value* Mailbox() const { return merged_->getArg(1); }
  Value* Load(llvm::AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }
  Value* InFrame(uint64_t offset) {
    return builder_.CreatePtrAdd(Load(frame_), builder_.getInt64(offset));
  }
  Value* Receive(llvm::Type* type, Value* mailbox, uint64_t words = 0) {
    return builder_.CreateAlignedLoad(
        type, builder_.CreatePtrAdd(mailbox, builder_.getInt64(8 * words)), llvm::Align(8));
  }

  llvm::AllocaInst* NewVariable(Value* initial) {
    llvm::AllocaInst* variable = builder_.CreateAlloca(initial->getType());
    builder_.CreateStore(initial, variable);
    return variable;
  }

  void Absorb(Function& member) {
    ReceiveArguments(member);
    llvm::SmallVector<Call> calls;
    for (CallInst* call : CallsIn(member)) {
      if (starts_.contains(call->getCalledFunction())) calls.push_back(CutAt(*call));
    }
    codegen::RunPasses(member, "reg2mem");
    const uint64_t bytes = MoveVariablesToFrame(member);
    EmitPush(member, bytes);
    for (BasicBlock& block : member) {
      if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
        EmitPop(*exit, bytes);
      }
    }
    for (const auto& [callee, jump] : calls) {
      llvm::ConstantInt* number = builder_.getInt32(resume_->getNumCases() + 1);
      resume_->addCase(number, jump->getSuccessor(0));
      builder_.SetInsertPoint(jump);
      builder_.CreateStore(number, caller_);
      jump->setSuccessor(0, starts_[callee]);
    }
    merged_->splice(merged_->end(), &member);
  }

  void ReceiveArguments(Function& member) {
    builder_.SetInsertPointPastAllocas(&member);
    uint64_t words = 0;
    for (llvm::Argument& argument : member.args()) {
      argument.replaceAllUsesWith(Receive(argument.getType(), Mailbox(), words));
      words += EmitWords(builder_, nullptr, &argument);
    }
    if (!member.getReturnType()->isVoidTy()) {
      words += EmitWords(builder_, nullptr, llvm::PoisonValue::get(member.getReturnType()));
    }
    mailbox_words_ = std::max(mailbox_words_, words);
  }

  Call CutAt(CallInst& call) {
    Function* callee = call.getCalledFunction();
    BasicBlock* before = call.getParent();
    builder_.SetInsertPoint(&call);
    EmitWords(
        builder_, Mailbox(),
        llvm::ArrayRef(llvm::to_vector_of<Value*>(call.args())).take_front(callee->arg_size()));
    before->splitBasicBlock(&call);
    builder_.SetInsertPoint(&call);
    if (!call.use_empty()) call.replaceAllUsesWith(Receive(call.getType(), Mailbox()));
    call.eraseFromParent();
    return {callee, before->getTerminator()};
  }

  // Returns the frame's size.
  uint64_t MoveVariablesToFrame(Function& member) {
    uint64_t bytes = kFrameHeaderBytes;
    for (llvm::AllocaInst* variable : codegen::AllocasOf(member)) {
      const uint64_t alignment = variable->getAlign().value();
      bytes = llvm::alignTo(bytes, alignment);
      for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
        builder_.SetInsertPoint(llvm::cast<llvm::Instruction>(use.getUser()));
        Value* address = InFrame(bytes);
        if (alignment > kFrameAlignment) {
          Value* lack = builder_.CreateNeg(builder_.CreatePtrToInt(address, builder_.getInt64Ty()));
          address = builder_.CreatePtrAdd(address, builder_.CreateAnd(lack, alignment - 1));
        }
        use.set(address);
      }
      bytes += *variable->getAllocationSize(member.getDataLayout());
      if (alignment > kFrameAlignment) bytes += alignment;
      variable->eraseFromParent();
    }
    return llvm::alignTo(bytes, kFrameAlignment);
  }

  void EmitPush(Function& member, uint64_t bytes) {
    builder_.SetInsertPoint(starts_[&member]);
    Value* depth = builder_.CreateAdd(Load(depth_), builder_.getInt64(bytes));
    Value* frame =
        EmitLibraryCall(builder_, "push_frame", builder_.getPtrTy(),
                        {stack_, builder_.getInt64(kStackBytes), depth, builder_.getInt64(bytes)});
    builder_.CreateStore(Load(frame_), frame);
    builder_.CreateStore(frame, frame_);
    builder_.CreateStore(depth, depth_);
    builder_.CreateStore(Load(caller_), InFrame(kCallerOffset));
    builder_.CreateBr(&member.getEntryBlock());
  }

  void EmitPop(llvm::ReturnInst& exit, uint64_t bytes) {
    builder_.SetInsertPoint(&exit);
    if (Value* result = exit.getReturnValue()) EmitWords(builder_, Mailbox(), result);
    Value* frame = Load(frame_);
    Value* depth = Load(depth_);
    builder_.CreateStore(builder_.CreateLoad(builder_.getInt32Ty(), InFrame(kCallerOffset)),
                         caller_);
    builder_.CreateStore(builder_.CreateLoad(builder_.getPtrTy(), frame), frame_);
    builder_.CreateStore(builder_.CreateSub(depth, builder_.getInt64(bytes)), depth_);
    EmitLibraryCall(builder_, "pop_frame", builder_.getVoidTy(),
                    {frame, builder_.getInt64(kStackBytes), depth});
    builder_.CreateBr(resume_->getParent());
    exit.eraseFromParent();
  }

  // What callers from outside the cycle get.
  void DefineEntry(Function& member, unsigned index) {
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", &member));
    Value* mailbox = codegen::StackBlock(builder_, 8 * mailbox_words_, 8);
    EmitWords(builder_, mailbox,
              llvm::to_vector_of<Value*>(llvm::make_pointer_range(member.args())));
    builder_.CreateCall(merged_, {builder_.getInt32(index), mailbox});
    llvm::Type* result = member.getReturnType();
    builder_.CreateRet(result->isVoidTy() ? nullptr : Receive(result, mailbox));
  }

  llvm::ArrayRef<Function*> members_;
  llvm::IRBuilder<> builder_;
  Function* merged_;
  llvm::AllocaInst* stack_;
  llvm::AllocaInst* frame_;
  llvm::AllocaInst* depth_;
  llvm::AllocaInst* caller_;  // Zero is the one outside.
  llvm::SwitchInst* resume_;
  llvm::DenseMap<Function*, BasicBlock*> starts_;
  uint64_t mailbox_words_ = 0;
};

std::vector<llvm::SmallVector<Function*>> CyclesOf(llvm::Module& device) {
  std::vector<llvm::SmallVector<Function*>> cycles;
  llvm::CallGraph graph(device);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    cycles.emplace_back();
    for (llvm::CallGraphNode* node : *component) cycles.back().push_back(node->getFunction());
  }
  return cycles;
}

}  // namespace

llvm::Error LinkLibrary(llvm::Module& device) {
  for (llvm::GlobalAlias& alias : device.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  for (Function& function : device) {
    for (llvm::AllocaInst* variable : codegen::AllocasOf(function)) {
      if (!llvm::isa<llvm::ConstantInt>(variable->getArraySize())) codegen::MoveToHeap(variable);
    }
    if (!function.isDeclaration()) codegen::HoistAllocas(function);
  }
  for (Function& function : device) {
    for (CallInst* call : CallsIn(function)) {
      const auto* callee = llvm::dyn_cast<Function>(call->getCalledOperand());
      if (callee == nullptr || !callee->isDeclaration() || call->arg_empty()) continue;
      if (callee->getName() == "printf") PackPrintf(*call);
    }
  }
  for (const llvm::StringRef name : {"malloc", "free", "exit"}) {
    Function* function = device.getFunction(name);
    if (function != nullptr && function->isDeclaration()) function->setName(kLibraryPrefix + name);
  }
  auto library = llvm::parseBitcodeFile(
      {llvm::StringRef(kLibraryBitcode, kLibraryBitcodeSize), "the library for OpenCL"},
      device.getContext());
  if (!library) return library.takeError();
  return codegen::LinkBitcode(device, std::move(*library), llvm::Linker::None);
}

void SimplifyCalls(llvm::Module& device) {
  llvm::SmallVector<Function*> candidates;
  for (Function& function : device) {
    if (function.hasAddressTaken()) candidates.push_back(&function);
  }
  for (Function& function : device) {
    if (function.isDeclaration()) continue;
    codegen::EraseLifetimes(function);
    for (const llvm::WeakVH& handle : llvm::to_vector_of<llvm::WeakVH>(CallsIn(function))) {
      auto* call = llvm::cast_or_null<CallInst>(handle);
      if (call == nullptr) continue;
      CopyByValueArguments(*call);
      if (call->getCalledFunction() == nullptr) Devirtualize(*call, candidates);
    }
  }
  for (const llvm::SmallVector<Function*>& members : CyclesOf(device)) Cycle(members).Merge();
}

namespace {

Value* EmitTrapFlag(llvm::IRBuilderBase& builder) {
  return builder.CreatePtrAdd(codegen::EmitCall(builder, kChannelMarker, builder.getPtrTy(), {}),
                              builder.getInt64(offsetof(runtime::opencl::Channel, trapped)));
}

void ReplaceByReturn(llvm::Instruction& dead_end) {
  llvm::Type* result = dead_end.getFunction()->getReturnType();
  llvm::IRBuilder<>(&dead_end).CreateRet(result->isVoidTy() ? nullptr
                                                            : llvm::Constant::getNullValue(result));
  dead_end.eraseFromParent();
}

void ReturnIfTrapped(BasicBlock::iterator place) {
  llvm::IRBuilder<> builder(&*place);
  llvm::LoadInst* site = builder.CreateLoad(builder.getInt32Ty(), EmitTrapFlag(builder));
  site->setVolatile(true);
  llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(site), place, /*Unreachable=*/true);
}

bool OnlyReadsParameter(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load == nullptr) return !instruction.mayReadOrWriteMemory() && !instruction.isTerminator();
  return llvm::isa<llvm::Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
}

// Returns the functions that may trap.
llvm::SetVector<Function*> MarkTraps(llvm::Module& device) {
  llvm::SetVector<Function*> trapping;
  for (Function& function : device) {
    for (const llvm::WeakVH& handle : llvm::to_vector_of<llvm::WeakVH>(CallsIn(function))) {
      auto* call = llvm::cast_or_null<CallInst>(handle);
      if (call == nullptr || !llvm::is_contained({llvm::Intrinsic::trap, llvm::Intrinsic::ubsantrap,
                                                  llvm::Intrinsic::debugtrap},
                                                 call->getIntrinsicID())) {
        continue;
      }
      llvm::IRBuilder<> builder(call);
      builder.CreateStore(codegen::EmitCall(builder, kSiteMarker, builder.getInt32Ty(), {}),
                          EmitTrapFlag(builder), /*isVolatile=*/true);
      llvm::changeToUnreachable(call);
      trapping.insert(&function);
    }
  }
  return trapping;
}

}  // namespace

void LowerTraps(llvm::Module& device) {
  llvm::SetVector<Function*> trapping = MarkTraps(device);
  for (size_t i = 0; i < trapping.size(); ++i) {
    for (llvm::Use& use : trapping[i]->uses()) {
      auto* call = llvm::dyn_cast<CallInst>(use.getUser());
      if (call == nullptr || !call->isCallee(&use)) continue;
      ReturnIfTrapped(std::next(call->getIterator()));
      trapping.insert(call->getFunction());
    }
  }
  for (Function* kernel : codegen::KernelsOf(device)) {
    if (trapping.empty()) break;
    ReturnIfTrapped(llvm::find_if_not(kernel->getEntryBlock(), OnlyReadsParameter));
    if (!trapping.contains(kernel)) continue;
    for (const char* barrier : {kBlockBarrierMarker, kWarpBarrierMarker}) {
      for (CallInst* call : codegen::MarkersIn(*kernel, barrier)) {
        ReturnIfTrapped(std::next(call->getIterator()));
      }
    }
  }
  for (Function& function : device) {
    for (BasicBlock& block : function) {
      llvm::Instruction* last = block.getTerminator();
      if (llvm::isa<llvm::UnreachableInst>(last)) ReplaceByReturn(*last);
    }
  }
}

}  // namespace hetc::plugins::spirv
