#include "codegen/arguments.h"

#include "codegen/kernel_form.h"
#include "llvm/IR/Module.h"

namespace hetc::codegen {
namespace {

constexpr llvm::Align kAlignment = llvm::Align::Constant<8>();

}  // namespace

ArgumentLayout::ArgumentLayout(const llvm::Function& kernel)
    : types_(kernel.getFunctionType()->params()) {
  for (llvm::Type* type : types_) {
    offsets_.push_back(Bytes() +
                       llvm::alignTo(kernel.getDataLayout().getTypeAllocSize(type), kAlignment));
  }
}

llvm::Value* ArgumentLayout::Pack(llvm::IRBuilderBase& builder,
                                  llvm::ArrayRef<llvm::Value*> arguments) const {
  llvm::Value* block = StackBlock(builder, Bytes(), kAlignment.value());
  for (const auto [argument, offset] : llvm::zip(arguments, offsets_)) {
    builder.CreateAlignedStore(
        argument, builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset)), kAlignment);
  }
  return block;
}

llvm::Value* ArgumentLayout::Load(llvm::IRBuilderBase& builder, llvm::Value* block,
                                  unsigned position) const {
  return builder.CreateAlignedLoad(
      types_[position], builder.CreateInBoundsPtrAdd(block, builder.getInt64(offsets_[position])),
      kAlignment);
}

llvm::Function* PackArguments(llvm::Function& kernel, unsigned kept) {
  const ArgumentLayout layout(kernel);
  const unsigned packed = kernel.arg_size() - kept;
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::SmallVector<llvm::Type*> parameters = {builder.getPtrTy()};
  llvm::append_range(parameters, kernel.getFunctionType()->params().take_back(kept));
  llvm::Function* entry = llvm::Function::Create(
      llvm::FunctionType::get(kernel.getReturnType(), parameters, /*isVarArg=*/false),
      kernel.getLinkage(), "", kernel.getParent());
  entry->addFnAttrs(llvm::AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->copyMetadata(&kernel, 0);
  entry->takeName(&kernel);
  entry->splice(entry->begin(), &kernel);
  builder.SetInsertPoint(&entry->getEntryBlock(), entry->getEntryBlock().begin());
  for (llvm::Argument& parameter : kernel.args()) {
    const unsigned position = parameter.getArgNo();
    parameter.replaceAllUsesWith(position < packed
                                     ? layout.Load(builder, entry->getArg(0), position)
                                     : entry->getArg(1 + position - packed));
  }
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
  return entry;
}

}  // namespace hetc::codegen
