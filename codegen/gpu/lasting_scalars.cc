#include "codegen/gpu/lasting_scalars.h"

#include "codegen/kernel_form.h"
#include "codegen/reducer.h"
#include "llvm/ADT/DenseSet.h"

namespace hetc::codegen {
namespace {

// The values outside the loop that may equal `scalar`, up to the `fresh` ones.
llvm::SetVector<llvm::Value*> CopiesOf(llvm::PHINode& scalar, const Loop& loop,
                                       const llvm::DenseSet<llvm::Value*>& fresh) {
  llvm::SetVector<llvm::Value*> copies;
  copies.insert(&scalar);
  for (size_t i = 0; i < copies.size(); ++i) {
    for (llvm::User* user : copies[i]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user) && !loop.InBody(user) &&
          !fresh.contains(user)) {
        copies.insert(user);
      }
    }
  }
  return copies;
}

// The threads have to agree on it, even before it is assigned.
void StartAtZero(llvm::PHINode& scalar) {
  llvm::SetVector<llvm::User*> merges;
  merges.insert(&scalar);
  for (size_t i = 0; i < merges.size(); ++i) {
    for (llvm::Use& source : merges[i]->operands()) {
      if (llvm::isa<llvm::UndefValue>(source)) {
        source.set(llvm::Constant::getNullValue(source->getType()));
      } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(source)) {
        merges.insert(llvm::cast<llvm::User>(source));
      }
    }
  }
}

// `first`, with the bits that any thread has changed in its `last`.
llvm::Value* EmitChanged(const Loop& loop, llvm::Value* first, llvm::Value* last) {
  llvm::IRBuilder<> builder(loop.end);
  const Reducer any = {ReductionOperator::kBitOr, ScalarKind::kUnsigned, builder.getInt64Ty()};
  const unsigned bits = loop.end->getDataLayout().getTypeSizeInBits(last->getType());
  llvm::Value* result = builder.CreateBitOrPointerCast(first, builder.getIntNTy(bits));
  llvm::Value* changes =
      builder.CreateXor(result, builder.CreateBitOrPointerCast(last, result->getType()));
  for (unsigned shift = 0; shift < bits; shift += 64) {
    llvm::Value* own = builder.CreateZExtOrTrunc(builder.CreateLShr(changes, shift), any.type);
    llvm::Value* total = any.EmitTotal(builder, loop.begin, own, any.Identity());
    result = builder.CreateXor(
        result, builder.CreateShl(builder.CreateZExtOrTrunc(total, result->getType()), shift));
  }
  return builder.CreateBitOrPointerCast(result, last->getType());
}

}  // namespace

void ShareLastingScalars(llvm::Function& kernel) {
  LoopNest nest(kernel);
  llvm::SmallVector<std::pair<const Loop*, llvm::PHINode*>> lasting;
  // The others of parallel loops, in which an iteration finds nothing that it may use.
  llvm::DenseSet<llvm::Value*> fresh;
  for (const Loop& loop : nest.Loops()) {
    if ((loop.Request() & kRequestIndependent) == 0 || loop.end == nullptr) continue;
    for (llvm::PHINode& scalar : loop.Header()->phis()) {
      const llvm::SetVector<llvm::Value*> copies = CopiesOf(scalar, loop, fresh);
      if (!scalar.getType()->isSingleValueType() ||
          !copies.contains(scalar.getIncomingValueForBlock(loop.Preheader()))) {
        fresh.insert(&scalar);
        continue;
      }
      StartAtZero(scalar);
      lasting.emplace_back(&loop, &scalar);
    }
  }
  for (const auto& [loop, scalar] : lasting) {
    llvm::Value* first = scalar->getIncomingValueForBlock(loop->Preheader());
    scalar->replaceUsesWithIf(EmitChanged(*loop, first, scalar), [&](llvm::Use& use) {
      return !loop->scope.contains(llvm::cast<llvm::Instruction>(use.getUser())->getParent());
    });
  }
}

}  // namespace hetc::codegen
