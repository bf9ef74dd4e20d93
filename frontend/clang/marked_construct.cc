#include "frontend/clang/marked_construct.h"

#include <cstdint>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

namespace hetc::frontend::c {
namespace {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::CallInst;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using Region = llvm::SetVector<BasicBlock*>;

llvm::SmallVector<CallInst*> MarkerCalls(AllocaInst* guard, llvm::StringRef marker) {
  llvm::SmallVector<CallInst*> calls;
  for (llvm::User* user : guard->users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == marker &&
        call->getArgOperand(marker == kBeginMarker ? 1 : 0) == guard) {
      calls.push_back(call);
    }
  }
  return calls;
}

uint64_t ConstantArgument(CallInst* call, unsigned index) {
  return cast<llvm::ConstantInt>(call->getArgOperand(index))->getZExtValue();
}

// Gives the construct blocks of its own, and leaves its guard to the markers alone.
void Isolate(MarkedConstruct& construct) {
  construct.results.resize(construct.plan->operands.size());
  construct.inductions.resize(construct.plan->inductions.size());
  for (CallInst* call : MarkerCalls(construct.guard, kValueMarker)) {
    Instruction* value = construct.Placeholder(call->getType());
    construct.inductions[ConstantArgument(call, 1)] = value;
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
  const llvm::SmallVector<CallInst*> ends = construct.Ends();
  for (llvm::User* user : llvm::make_early_inc_range(construct.guard->users())) {
    if (user != construct.begin && !llvm::is_contained(ends, user)) {
      cast<Instruction>(user)->eraseFromParent();
    }
  }
  construct.begin->getParent()->splitBasicBlock(construct.begin->getNextNode());
  for (CallInst* end : ends) end->getParent()->splitBasicBlock(end);
}

void StopUnwinding(const MarkedConstruct& construct) {
  for (BasicBlock* block : construct.Blocks()) {
    if (auto* invoke = dyn_cast<llvm::InvokeInst>(block->getTerminator())) {
      llvm::changeToCall(invoke);
    }
  }
}

bool IsInside(const Region& region, const llvm::User* user) {
  return region.contains(const_cast<BasicBlock*>(cast<Instruction>(user)->getParent()));
}

// Clang has one block for all the places that trap or cannot be reached.
void CloneSharedBlocks(Region& region) {
  for (BasicBlock* block : llvm::to_vector(llvm::drop_begin(region))) {
    auto is_inside = [&](BasicBlock* other) { return region.contains(other); };
    if (!llvm::succ_empty(block) || llvm::all_of(llvm::predecessors(block), is_inside)) continue;
    llvm::ValueToValueMapTy values;
    BasicBlock* clone = llvm::CloneBasicBlock(block, values, "", block->getParent());
    llvm::remapInstructionsInBlocks({clone}, values);
    block->replaceUsesWithIf(clone,
                             [&](llvm::Use& use) { return IsInside(region, use.getUser()); });
    region.remove(block);
    region.insert(clone);
  }
}

// Clang allocates locals in the order of the source, so the construct's own follow its guard.
// Returns them, moved into the region.
llvm::SmallVector<AllocaInst*> SinkLocals(const MarkedConstruct& construct, const Region& region) {
  llvm::DenseMap<AllocaInst*, llvm::SmallVector<llvm::Use*>> uses;
  for (BasicBlock* block : region) {
    for (Instruction& instruction : *block) {
      for (llvm::Use& use : instruction.operands()) {
        auto* local = dyn_cast<AllocaInst>(use.get());
        if (local != nullptr && local->isStaticAlloca()) uses[local].push_back(&use);
      }
    }
  }
  llvm::SmallVector<AllocaInst*> locals(llvm::make_first_range(uses));
  llvm::sort(locals, [](AllocaInst* a, AllocaInst* b) { return a->comesBefore(b); });
  llvm::SmallVector<AllocaInst*> own;
  for (AllocaInst* local : locals) {
    if (construct.guard->comesBefore(local) && local->hasNUses(uses[local].size())) {
      own.push_back(local);
    } else if (IsCompute(construct.plan->kind) && local->getAllocatedType()->isIntegerTy()) {
      // The user's variables are all bound, so this is the slot by which Clang leaves cleanups.
      own.push_back(cast<AllocaInst>(local->clone()));
      for (llvm::Use* use : uses[local]) use->set(own.back());
    }
  }
  for (AllocaInst* local : llvm::reverse(own)) {
    if (local->getParent() != nullptr) local->removeFromParent();
    local->insertInto(region.front(), region.front()->begin());
  }
  return own;
}

void MakeInlinable(llvm::Function& body) {
  for (const auto kind : {llvm::Attribute::OptimizeNone, llvm::Attribute::NoInline,
                          llvm::Attribute::NoReturn, llvm::Attribute::InlineHint}) {
    body.removeFnAttr(kind);
  }
  body.addFnAttr(llvm::Attribute::AlwaysInline);
  body.setDoesNotThrow();
  body.setPersonalityFn(nullptr);
  body.setComdat(nullptr);
}

}  // namespace

Instruction* MarkedConstruct::Placeholder(llvm::Type* type) const {
  return new llvm::FreezeInst(llvm::PoisonValue::get(type), "", begin->getIterator());
}

llvm::SmallVector<CallInst*> MarkedConstruct::Ends() const {
  return MarkerCalls(guard, kEndMarker);
}

Region MarkedConstruct::Blocks() const {
  llvm::SmallVector<BasicBlock*> outside;
  for (CallInst* end : Ends()) outside.push_back(end->getParent());
  Region region;
  region.insert(begin->getParent()->getSingleSuccessor());
  for (size_t i = 0; i < region.size(); ++i) {
    for (BasicBlock* next : llvm::successors(region[i])) {
      if (!llvm::is_contained(outside, next)) region.insert(next);
    }
  }
  return region;
}

bool MarkedConstruct::IsOutlined() const {
  if (plan->kind != DirectiveKind::kAtomic) {
    return IsCompute(plan->kind) || plan->kind == DirectiveKind::kLoop;
  }
  return plan->atomic.action == AtomicPlan::Action::kUpdate &&
         plan->atomic.operation == AtomicPlan::Operation::kStatement;
}

void MarkedConstruct::Erase() {
  llvm::SmallVector<llvm::WeakTrackingVH> unused(begin->args());
  for (const llvm::WeakVH& value : llvm::concat<llvm::WeakVH>(results, inductions)) {
    unused.emplace_back(static_cast<llvm::Value*>(value));
  }
  for (CallInst* end : Ends()) end->eraseFromParent();
  begin->eraseFromParent();
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  begin = nullptr;
  guard = nullptr;
}

std::vector<MarkedConstruct> FindConstructs(llvm::Function& function, const FilePlan& plan) {
  std::vector<MarkedConstruct> constructs;
  for (Instruction& instruction : llvm::reverse(function.getEntryBlock())) {
    auto* guard = dyn_cast<AllocaInst>(&instruction);
    if (guard == nullptr) continue;
    for (CallInst* begin : MarkerCalls(guard, kBeginMarker)) {
      constructs.push_back({&plan.constructs[ConstantArgument(begin, 0)], guard, begin});
    }
  }
  for (MarkedConstruct& construct : constructs) Isolate(construct);
  for (const MarkedConstruct& construct : constructs) {
    if (construct.IsOutlined()) StopUnwinding(construct);
  }
  llvm::EliminateUnreachableBlocks(function);
  llvm::erase_if(constructs, [](const MarkedConstruct& construct) {
    return MarkerCalls(construct.guard, kBeginMarker).empty();
  });
  return constructs;
}

CallInst* Outline(const MarkedConstruct& construct) {
  Region region = construct.Blocks();
  CloneSharedBlocks(region);
  llvm::CodeExtractor extractor(region.getArrayRef(), nullptr, /*AggregateArgs=*/false, nullptr,
                                nullptr, nullptr, /*AllowVarArgs=*/false, /*AllowAlloca=*/true,
                                nullptr, "acc.body");
  if (!extractor.isEligible() || construct.Ends().size() > 1) return nullptr;
  const llvm::SmallVector<AllocaInst*> own = SinkLocals(construct, region);
  // The marker has no body, so its analysis lists no locals. Given the function's, the extractor
  // would look through them all, and sink one that lives from one iteration to the next.
  llvm::Function* body = extractor.extractCodeRegion(
      llvm::CodeExtractorAnalysisCache(*cast<llvm::Function>(construct.begin->getCalledOperand())));
  if (body == nullptr) return nullptr;
  for (AllocaInst* local : llvm::reverse(own)) local->moveBefore(body->getEntryBlock().begin());
  MakeInlinable(*body);
  auto* call = cast<CallInst>(body->user_back());
  for (const llvm::Use& input : call->args()) {
    if (llvm::is_contained(construct.restricted, input.get())) {
      body->addParamAttr(input.getOperandNo(), llvm::Attribute::NoAlias);
    }
  }
  return call;
}

}  // namespace hetc::frontend::c
