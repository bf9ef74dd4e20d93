#include "polyhedral/pending_kernels.h"

#include "codegen/flatten.h"
#include "codegen/kernel_form.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace hetc::polyhedral {
namespace {

// The extractor visits every use of each input, and all nests of a function may share an input.
llvm::SmallVector<llvm::Instruction*> CopyInputs(const llvm::CodeExtractor& extractor,
                                                 const llvm::SetVector<llvm::BasicBlock*>& blocks) {
  llvm::SetVector<llvm::Value*> inputs;
  llvm::SetVector<llvm::Value*> outputs;
  extractor.findInputsOutputs(inputs, outputs, {});
  const auto before = blocks.front()->getSinglePredecessor()->getTerminator()->getIterator();
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<llvm::Instruction*> copies;
  for (llvm::Value* input : inputs)
    copy_of[input] = copies.emplace_back(new llvm::FreezeInst(input, input->getName(), before));
  llvm::remapInstructionsInBlocks(blocks.getArrayRef(), copy_of);
  return copies;
}

// The run-time check has shown that no two of its pointers reach a written element. Inlining
// carries that promise over to the accesses.
llvm::Function* Outline(const PendingKernel& kernel,
                        const llvm::CodeExtractorAnalysisCache& cache) {
  const auto blocks = codegen::BlocksBetween(kernel.first, kernel.last->getParent());
  llvm::CodeExtractor extractor(blocks.getArrayRef(), /*DT=*/nullptr, /*AggregateArgs=*/false,
                                /*BFI=*/nullptr, /*BPI=*/nullptr, /*AC=*/nullptr,
                                /*AllowVarArgs=*/false, /*AllowAlloca=*/true);
  const llvm::SmallVector<llvm::Instruction*> copies = CopyInputs(extractor, blocks);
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
