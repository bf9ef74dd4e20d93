#include "plugins/targets/emu/translate/lockstep.h"

#include <algorithm>
#include <utility>

#include "codegen/kernel_form.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "plugins/targets/emu/translate/library.h"
#include "plugins/targets/emu/translate/reach.h"

namespace hetc::emu {
namespace {

enum MeetingOperand : uint8_t { kValue, kPosition, kInStep };

// The address, if `instruction` is a volatile or atomic access that other threads can see.
llvm::Value* SharedAddress(llvm::Instruction& instruction) {
  llvm::Value* address = nullptr;
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    address = instruction.getOperand(0);
  } else if (instruction.isVolatile() || instruction.isAtomic()) {
    address = llvm::getLoadStorePointerOperand(&instruction);
  }
  if (address == nullptr) return nullptr;
  return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address)) ? nullptr : address;
}

void EmitMeeting(llvm::Instruction* before, bool in_step) {
  llvm::IRBuilder<> builder(before);
  llvm::CallInst* call =
      codegen::EmitCall(builder, kMeetActiveFunction, builder.getPtrTy(),
                        {builder.getInt64(0), builder.getInt32(0), builder.getInt1(in_step)});
  call->addParamAttr(kInStep, llvm::Attribute::ZExt);
}

// Whether a branch may depend on it. What is only stored, such as a slot that an atomic addition
// hands out, is nothing that a thread waits for.
bool MayDecideExit(llvm::Instruction& read, const llvm::Loop* loop) {
  llvm::SetVector<llvm::Instruction*> derived;
  derived.insert(&read);
  for (size_t i = 0; i < derived.size(); ++i) {
    for (llvm::User* user : derived[i]->users()) {
      auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (loop != nullptr && !loop->getOutermostLoop()->contains(instruction)) continue;
      if (instruction->isTerminator() || llvm::isa<llvm::CallBase>(instruction)) return true;
      derived.insert(instruction);
    }
  }
  return false;
}

void EmitPoll(llvm::Instruction& read, llvm::Value* address) {
  llvm::IRBuilder<> builder(read.getNextNode());
  llvm::Value* value = &read;
  if (llvm::isa<llvm::AtomicCmpXchgInst>(read)) value = builder.CreateExtractValue(value, 0);
  llvm::Value* scattered = builder.CreateMul(Convert(builder, address, builder.getInt64Ty()),
                                             builder.getInt64(0x9e3779b97f4a7c15));
  codegen::EmitCall(builder, kPollFunction, builder.getVoidTy(),
                    builder.CreateXor(scattered, Convert(builder, value, builder.getInt64Ty())));
}

// A reverse post-order in which a loop's blocks come before all that follows the loop.
llvm::SmallVector<llvm::BasicBlock*> InProgramOrder(llvm::Function& function,
                                                    const llvm::LoopInfo& loops) {
  llvm::SmallVector<llvm::BasicBlock*> order;
  llvm::SmallPtrSet<llvm::BasicBlock*, 32> seen;
  // True for a block whose successors are done.
  llvm::SmallVector<std::pair<llvm::BasicBlock*, bool>> stack = {{&function.front(), false}};
  while (!stack.empty()) {
    const auto [block, is_done] = stack.pop_back_val();
    if (is_done) order.push_back(block);
    if (!seen.insert(block).second) continue;
    stack.push_back({block, true});
    llvm::SmallVector<llvm::BasicBlock*> next(llvm::successors(block));
    if (loops.isLoopHeader(block)) loops.getLoopFor(block)->getExitBlocks(next);
    for (llvm::BasicBlock* successor : next) stack.push_back({successor, false});
  }
  std::ranges::reverse(order);
  return order;
}

llvm::SmallVector<llvm::CallInst*> MeetingsIn(llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  llvm::SmallVector<llvm::CallInst*> meetings;
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& instruction : *block) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getCalledOperand()->getName() == kMeetActiveFunction) {
        meetings.push_back(call);
      }
    }
  }
  return meetings;
}

// Without this, lanes that skip a meeting would be first in line in the loop's next round.
void MeetAtLatches(const llvm::LoopInfo& loops) {
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const auto meetings = MeetingsIn(loop->getBlocks());
    llvm::BasicBlock* latch = loop->getLoopLatch();
    if (meetings.empty() || latch == nullptr) continue;
    const auto is_in_latch = [&](llvm::CallInst* call) { return call->getParent() == latch; };
    if (llvm::any_of(meetings, is_in_latch)) continue;
    EmitMeeting(latch->getTerminator(), llvm::any_of(meetings, [](llvm::CallInst* call) {
                  return call->getArgOperand(kInStep) ==
                         llvm::ConstantInt::getTrue(call->getContext());
                }));
  }
}

}  // namespace

void PrepareLockstep(llvm::Module& device) {
  llvm::SmallVector<llvm::Function*> needy = {device.getFunction(kMeetActiveFunction),
                                              device.getFunction(kPlaceFunction)};
  for (llvm::Function& function : device) {
    if (llvm::any_of(llvm::instructions(function), SharedAddress)) needy.push_back(&function);
  }
  for (llvm::Function* function : WithCallers(needy)) {
    if (!function->hasLocalLinkage()) continue;
    function->removeFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void KeepLockstep(llvm::Function& function, bool is_kernel) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Instruction* instruction :
       llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
    llvm::Value* address = SharedAddress(*instruction);
    if (address == nullptr) continue;
    const llvm::Loop* loop = loops.getLoopFor(instruction->getParent());
    if (!llvm::isa<llvm::StoreInst>(instruction)) {
      if ((loop != nullptr || !is_kernel) && MayDecideExit(*instruction, loop)) {
        EmitPoll(*instruction, address);
      }
    } else if (instruction->isVolatile()) {
      EmitMeeting(instruction, /*in_step=*/false);
      EmitMeeting(instruction->getNextNode(), /*in_step=*/false);
    }
  }
  MeetAtLatches(loops);
  // Lanes inside a call are behind those that have returned from it.
  uint32_t position = is_kernel ? 1U << 31 : 0;
  for (llvm::CallInst* meeting : MeetingsIn(InProgramOrder(function, loops))) {
    meeting->setArgOperand(kPosition, llvm::IRBuilder<>(meeting).getInt32(++position));
  }
}

}  // namespace hetc::emu
