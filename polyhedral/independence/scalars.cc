#include "polyhedral/independence/scalars.h"

#include <map>

#include "codegen/kernel_form.h"
#include "codegen/memory_uses.h"
#include "codegen/optimize.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace hetc::polyhedral {
namespace {

using codegen::MemoryUse;

constexpr char kNameMetadata[] = "hetc.variable";
constexpr char kWriteBackMetadata[] = "hetc.write_back";

void EraseDeadWrites(llvm::Argument& scalar, const codegen::Origin& origin) {
  for (const MemoryUse& use : codegen::MemoryUsesOf(&scalar)) {
    llvm::Instruction* user = use.User();
    const bool is_write = (llvm::isa<llvm::StoreInst>(user) && !user->isVolatile()) ||
                          codegen::AsMarker(user, codegen::kStoreLastMarker) != nullptr;
    if (is_write && !use.escapes && !codegen::IsReadAfter(*user, scalar, origin.is_read_later)) {
      user->eraseFromParent();
    }
  }
}

// A number at some offset in a scalar, such as one part of a complex one.
struct Part {
  llvm::Type* type = nullptr;
  llvm::Align alignment;
  llvm::SmallVector<llvm::Use*> addresses;
  bool is_written = false;
};

bool IsInIndependentLoop(const codegen::LoopNest& nest, llvm::Instruction* instruction) {
  const codegen::Loop* loop = nest.Around(instruction);
  while (loop != nullptr && !loop->IsIndependentAnywhere()) loop = loop->parent;
  return loop != nullptr;
}

// None if the scalar has to stay in memory.
std::map<int64_t, Part> PartsOf(llvm::Argument& scalar, const codegen::LoopNest& nest) {
  const llvm::DataLayout& layout = scalar.getParent()->getDataLayout();
  std::map<int64_t, Part> parts;
  for (const MemoryUse& use : codegen::MemoryUsesOf(&scalar)) {
    llvm::Instruction* user = use.User();
    int64_t offset = 0;
    if (use.escapes || !llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) || user->isAtomic() ||
        user->isVolatile() || (use.writes && IsInIndependentLoop(nest, user)) ||
        llvm::GetPointerBaseWithConstantOffset(use.use->get(), offset, layout) != &scalar) {
      return {};
    }
    Part& part = parts[offset];
    if (part.type != nullptr && part.type != llvm::getLoadStoreType(user)) return {};
    part.type = llvm::getLoadStoreType(user);
    part.alignment = llvm::getLoadStoreAlignment(user);
    part.addresses.push_back(use.use);
    part.is_written |= use.writes;
  }
  int64_t end = 0;
  for (const auto& [offset, part] : parts) {
    if (offset < end) return {};
    end = offset + static_cast<int64_t>(layout.getTypeStoreSize(part.type).getFixedValue());
  }
  return parts;
}

llvm::AllocaInst* MoveToStack(llvm::Argument& scalar, int64_t offset, const Part& part,
                              bool is_read_later) {
  llvm::Function& kernel = *scalar.getParent();
  llvm::IRBuilder<> builder(&kernel.front().front());
  llvm::AllocaInst* variable = builder.CreateAlloca(part.type);
  for (llvm::Use* address : part.addresses) address->set(variable);
  builder.SetInsertPoint(kernel.front().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* home =
      offset == 0 ? &scalar : builder.CreateInBoundsPtrAdd(&scalar, builder.getInt64(offset));
  builder.CreateStore(builder.CreateAlignedLoad(part.type, home, part.alignment), variable);
  for (llvm::BasicBlock& block : kernel) {
    if (!part.is_written || !is_read_later || !llvm::isa<llvm::ReturnInst>(block.back())) continue;
    builder.SetInsertPoint(&block.back());
    builder.CreateAlignedStore(builder.CreateLoad(part.type, variable), home, part.alignment)
        ->setMetadata(kWriteBackMetadata, llvm::MDNode::get(kernel.getContext(), {}));
  }
  return variable;
}

// The values that merge are the new ones, since all others have been named before.
void NameNewValues(llvm::Function& kernel, llvm::StringRef name) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::MDNode* node = llvm::MDNode::get(context, llvm::MDString::get(context, name));
  const unsigned kind = context.getMDKindID(kNameMetadata);
  for (llvm::BasicBlock& block : kernel) {
    for (llvm::PHINode& value : block.phis()) {
      if (!value.hasMetadata(kind)) value.setMetadata(kind, node);
    }
  }
}

}  // namespace

void PromoteScalars(llvm::Function& kernel, llvm::ArrayRef<codegen::Origin> origins) {
  const codegen::LoopNest nest(kernel);
  llvm::DominatorTree dominators(kernel);
  NameNewValues(kernel, "");
  for (auto [scalar, origin] : llvm::zip(kernel.args(), origins)) {
    if (!origin.is_variable) continue;
    EraseDeadWrites(scalar, origin);
    for (const auto& [offset, part] : PartsOf(scalar, nest)) {
      llvm::PromoteMemToReg(MoveToStack(scalar, offset, part, origin.is_read_later), dominators);
    }
    NameNewValues(kernel, origin.name);
  }
  codegen::Simplify(kernel);
}

bool IsWriteBack(const llvm::StoreInst& store) {
  return store.hasMetadata(kWriteBackMetadata) &&
         llvm::isa<llvm::Argument>(store.getPointerOperand());
}

std::string VariableOf(const llvm::PHINode& value) {
  const llvm::MDNode* name = value.getMetadata(kNameMetadata);
  if (name == nullptr) return "";
  const llvm::StringRef text = llvm::cast<llvm::MDString>(name->getOperand(0))->getString();
  return (text.empty() ? value.getName().split('.').first : text).str();
}

}  // namespace hetc::polyhedral
