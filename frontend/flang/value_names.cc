#include "frontend/flang/value_names.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace hetc::frontend::flang {
namespace {

// The derived types of the file's variables, by name.
llvm::StringMap<const llvm::DICompositeType*> DescribedTypes(const llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  for (const llvm::Function& function : module) {
    if (llvm::DISubprogram* scope = function.getSubprogram()) finder.processSubprogram(scope);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
        finder.processDbgRecord(module, record);
      }
    }
  }
  llvm::StringMap<const llvm::DICompositeType*> types;
  for (const llvm::DIType* type : finder.types()) {
    if (auto* derived = llvm::dyn_cast<llvm::DICompositeType>(type))
      types[type->getName()] = derived;
  }
  return types;
}

// The type `t` of module `m` is the struct "_QMmTt".
void NameComponent(llvm::GetElementPtrInst& step,
                   const llvm::StringMap<const llvm::DICompositeType*>& types) {
  auto* layout = llvm::dyn_cast<llvm::StructType>(step.getSourceElementType());
  if (layout == nullptr || !layout->hasName() || step.getNumIndices() != 2) return;
  const llvm::DICompositeType* type = types.lookup(layout->getName().rsplit('T').second);
  if (type == nullptr || type->getElements().size() != layout->getNumElements()) return;
  const uint64_t index = llvm::cast<llvm::ConstantInt>(step.getOperand(2))->getZExtValue();
  if (auto* component = llvm::dyn_cast<llvm::DIDerivedType>(type->getElements()[index])) {
    step.setName(component->getName() + ".at");
  }
}

}  // namespace

void NameValues(llvm::Module& module) {
  const llvm::StringMap<const llvm::DICompositeType*> types = DescribedTypes(module);
  // The list skips the units that only track lines.
  const bool keeps_records = !module.debug_compile_units().empty();
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        llvm::Value* value = record.isDbgDeclare() ? record.getAddress() : nullptr;
        if (llvm::isa_and_nonnull<llvm::Argument, llvm::Instruction>(value) && !value->hasName()) {
          value->setName(record.getVariable()->getName());
        }
      }
      if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
        NameComponent(*step, types);
      }
      if (!keeps_records) instruction.dropDbgRecords();
    }
  }
}

}  // namespace hetc::frontend::flang
