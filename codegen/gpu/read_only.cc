#include "codegen/gpu/read_only.h"

#include "codegen/analysis/aliasing.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"

namespace hetc::codegen {

void MarkReadOnlyLoads(llvm::Function& kernel) {
  constexpr size_t kMostPairs = 1 << 16;
  llvm::SmallVector<Reference> references;
  for (llvm::Instruction& step : llvm::instructions(kernel)) {
    if (!AddReferences(step, references)) return;
  }
  const auto writes =
      llvm::filter_to_vector(references, [](const Reference& one) { return one.writes; });
  if (writes.size() * references.size() > kMostPairs) return;
  const std::vector<Origin> origins(kernel.arg_size());
  const Aliasing aliasing(origins, llvm::to_vector(llvm::make_pointer_range(kernel)));
  for (const Reference& read : references) {
    if (llvm::isa<llvm::LoadInst>(read.instruction) &&
        llvm::isa<llvm::Argument>(ObjectOf(read.address)) &&
        llvm::all_of(writes,
                     [&](const Reference& write) { return aliasing.AreApart(write, read); })) {
      read.instruction->setMetadata(llvm::LLVMContext::MD_invariant_load,
                                    llvm::MDNode::get(kernel.getContext(), {}));
    }
  }
}

}  // namespace hetc::codegen
