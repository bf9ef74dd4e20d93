#include "codegen/fortran_tags.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

namespace hetc::codegen {
namespace {

llvm::StringRef NameOf(const llvm::MDNode& type) {
  const auto* name =
      type.getNumOperands() > 0 ? llvm::dyn_cast<llvm::MDString>(type.getOperand(0)) : nullptr;
  return name != nullptr ? name->getString() : "";
}

// The type above a type, or the type that a tag accesses.
llvm::MDNode* ParentOf(const llvm::MDNode& node) {
  return node.getNumOperands() > 1 ? llvm::dyn_cast<llvm::MDNode>(node.getOperand(1)) : nullptr;
}

// Empty unless the tag is Flang's.
llvm::StringRef ProcedureOf(llvm::MDNode* tag) {
  llvm::StringRef root;
  for (llvm::MDNode* node = tag; node != nullptr; node = ParentOf(*node)) root = NameOf(*node);
  return root.consume_front("Flang function root ") ? root.split(' ').first : "";
}

}  // namespace

bool IsFortranTag(llvm::MDNode* tag) { return !ProcedureOf(tag).empty(); }

void ForgetPromisesOfCalls(llvm::Function& function, const llvm::StringSet<>& callees) {
  if (callees.empty()) return;
  for (llvm::Instruction& access : llvm::instructions(function)) {
    llvm::MDNode* type = access.getMetadata(llvm::LLVMContext::MD_tbaa);
    if (!callees.contains(ProcedureOf(type))) continue;
    while (type != nullptr && NameOf(*type) != "any data access") type = ParentOf(*type);
    if (type == nullptr) continue;
    access.setMetadata(llvm::LLVMContext::MD_tbaa,
                       llvm::MDBuilder(type->getContext()).createTBAAStructTagNode(type, type, 0));
  }
}

}  // namespace hetc::codegen
