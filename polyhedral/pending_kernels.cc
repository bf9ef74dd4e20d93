#include "polyhedral/pending_kernels.h"

#include "codegen/flatten.h"
#include "codegen/kernel_form.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace hetc::polyhedral {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

llvm::BasicBlock::iterator PlaceBefore(const Blocks& blocks) {
  return blocks.front()->getSinglePredecessor()->getTerminator()->getIterator();
}

// The loops mean the variables of the thread that reaches them.
void HoistThreadLocals(const Blocks& blocks) {
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
      if (codegen::AsMarker(&step, "llvm.threadlocal.address"))
        step.moveBefore(PlaceBefore(blocks));
    }
  }
}

// The extractor visits every use of each input, and all nests of a function may share an input.
llvm::SmallVector<llvm::Instruction*> CopyInputs(const llvm::CodeExtractor& extractor,
                                                 const Blocks& blocks) {
  llvm::SetVector<llvm::Value*> inputs;
  llvm::SetVector<llvm::Value*> outputs;
  extractor.findInputsOutputs(inputs, outputs, {});
  const auto before = PlaceBefore(blocks);
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<llvm::Instruction*> copies;
  for (llvm::Value* input : inputs)
    copy_of[input] = copies.emplace_back(new llvm::FreezeInst(input, input->getName(), before));
  llvm::remapInstructionsInBlocks(blocks.getArrayRef(), copy_of);
  return copies;
}

// On a GPU, a global's name would stand for a copy. Arrays are reached through parameters, so what
// is left is the host's address as a value, as in `rows[i] = table[i]`.
void MakeAddressesInputs(const Blocks& blocks, llvm::SmallVectorImpl<llvm::Instruction*>& copies) {
  const auto before = PlaceBefore(blocks);
  llvm::DenseMap<llvm::Constant*, llvm::Instruction*> copy_of;
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& step : *block) {
      if (codegen::IsLoopMarker(&step)) continue;
      auto* call = llvm::dyn_cast<llvm::CallBase>(&step);
      for (llvm::Use& use : call != nullptr ? call->args() : step.operands()) {
        auto* address = llvm::dyn_cast<llvm::Constant>(use.get());
        if (address == nullptr || !address->needsRelocation()) continue;
        llvm::Instruction*& copy = copy_of[address];
        if (copy == nullptr) copy = copies.emplace_back(new llvm::FreezeInst(address, "", before));
        use.set(copy);
      }
    }
  }
}

// The run-time check has shown that no two of its pointers reach a written element. Inlining
// carries that promise over to the accesses.
llvm::Function* Outline(const PendingKernel& kernel,
                        const llvm::CodeExtractorAnalysisCache& cache) {
  const auto blocks = codegen::BlocksBetween(kernel.first, kernel.last->getParent());
  HoistThreadLocals(blocks);
  llvm::CodeExtractor extractor(blocks.getArrayRef(), /*DT=*/nullptr, /*AggregateArgs=*/false,
                                /*BFI=*/nullptr, /*BPI=*/nullptr, /*AC=*/nullptr,
                                /*AllowVarArgs=*/false, /*AllowAlloca=*/true);
  llvm::SmallVector<llvm::Instruction*> copies = CopyInputs(extractor, blocks);
  if (llvm::StringRef(kernel.devices) == codegen::kGpuOnly) MakeAddressesInputs(blocks, copies);
  llvm::Function* body = extractor.extractCodeRegion(cache);
  for (llvm::Instruction* copy : copies) {
    copy->replaceAllUsesWith(copy->getOperand(0));
    copy->eraseFromParent();
  }
  codegen::HoistAllocas(*body);
  body->removeFnAttr(llvm::Attribute::NoInline);
  body->addFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::Argument& parameter : body->args()) {
    if (parameter.getType()->isPointerTy()) parameter.addAttr(llvm::Attribute::NoAlias);
  }
  return body;
}

void Launch(const PendingKernel& kernel, llvm::Function& body) {
  auto* call = llvm::cast<llvm::CallInst>(body.user_back());
  llvm::Module& module = *body.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* entry =
      codegen::DefineFunction(builder, module, body.getName() + ".kernel", builder.getVoidTy(),
                              body.getFunctionType()->params());
  entry->addFnAttr(codegen::kKernelAttribute, codegen::kRedundantKernel);
  entry->addFnAttr(codegen::kDevicesAttribute, kernel.devices);
  builder.CreateCall(&body,
                     llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(entry->args())));
  builder.CreateRetVoid();

  builder.SetInsertPoint(call);
  llvm::Value* unset = builder.getInt64(0);
  codegen::EmitVariadicCall(
      builder, codegen::kLaunchMarker, builder.getVoidTy(),
      {kernel.queue, entry, kernel.site, kernel.gangs, unset, unset, unset, kernel.lanes},
      llvm::to_vector_of<llvm::Value*>(call->args()))
      ->setCannotDuplicate();
  call->eraseFromParent();
}

}  // namespace

void PendingKernels::Finish() const {
  for (const PendingLoop& loop : loops) {
    loop.last->setSuccessor(0, loop.next->getParent()->splitBasicBlock(loop.next));
  }
  if (kernels.empty()) return;
  const llvm::CodeExtractorAnalysisCache cache(*kernels.front().first->getParent());
  for (const PendingKernel& kernel : kernels) {
    llvm::Function* body = Outline(kernel, cache);
    if (kernel.queue != nullptr) Launch(kernel, *body);
  }
}

}  // namespace hetc::polyhedral
