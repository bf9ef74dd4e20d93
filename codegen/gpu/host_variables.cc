#include "codegen/gpu/host_variables.h"

#include "codegen/device_code.h"
#include "codegen/memory_uses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"

namespace hetc::codegen {
namespace {

constexpr uint64_t kAddressBytes = 8;

void ReplaceIn(llvm::Function& function, llvm::GlobalVariable& variable, llvm::Value* address) {
  for (llvm::Instruction& step : llvm::instructions(function))
    step.replaceUsesOfWith(&variable, address);
}

// Leaves only instructions among its users. The tables that name it otherwise, such as those of
// type information, are of no use on a device.
void KeepDirectUses(llvm::GlobalVariable& variable) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  variable.replaceUsesWithIf(llvm::Constant::getNullValue(variable.getType()), [](llvm::Use& use) {
    return !llvm::isa<llvm::Instruction>(use.getUser());
  });
}

}  // namespace

HostVariables::HostVariables(llvm::Module& module, const GpuTarget& target) : target_(target) {
  llvm::SmallVector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (StaysOnHost(&variable)) variables.push_back(&variable);
  }
  if (variables.empty()) return;
  for (llvm::GlobalVariable* variable : variables) {
    KeepDirectUses(*variable);
    if (!variable->isConstant() && IsWritten(variable)) written_.insert(variable);
  }
  for (llvm::Function* kernel : KernelsOf(module)) {
    const ConstantSet reached = ReachedFrom(ConstantSet(&kernel, &kernel + 1));
    llvm::copy_if(variables, std::back_inserter(reached_by_kernel_[kernel->getName()]),
                  [&](llvm::GlobalVariable* variable) { return reached.contains(variable); });
  }
  for (llvm::GlobalVariable* variable : variables) {
    llvm::SetVector<llvm::Function*> users;
    for (llvm::User* user : variable->users()) {
      llvm::Function* function = llvm::cast<llvm::Instruction>(user)->getFunction();
      if (!IsKernel(*function)) users.insert(function);
    }
    if (users.empty()) continue;
    const uint64_t offset = table_offsets_.size() * kAddressBytes;
    table_offsets_[variable->getName()] = offset;
    for (llvm::Function* function : users) {
      llvm::BasicBlock& entry = function->getEntryBlock();
      llvm::IRBuilder<> builder(&entry, entry.begin());
      llvm::Value* slot =
          builder.CreatePtrAdd(target.EmitSharedMemory(builder), builder.getInt64(offset));
      ReplaceIn(*function, *variable, builder.CreateLoad(builder.getPtrTy(), slot));
    }
  }
}

llvm::Function* HostVariables::AddParameters(llvm::Function& kernel, MappedKernel& facts) {
  const std::vector<llvm::GlobalVariable*>& variables = reached_by_kernel_[kernel.getName()];
  const size_t first = kernel.arg_size();
  llvm::Function* longer = AppendParameters(
      kernel, llvm::SmallVector<llvm::Type*>(variables.size(),
                                             llvm::PointerType::getUnqual(kernel.getContext())));
  for (const auto [i, variable] : llvm::enumerate(variables)) {
    ReplaceIn(*longer, *variable, longer->getArg(first + i));
    llvm::Type* type = variable->getValueType();
    facts.variables.push_back(
        {variable->getName().str(),
         variable->getAttribute(kVariableNameAttribute).getValueAsString().str(),
         type->isSized() ? longer->getDataLayout().getTypeAllocSize(type).getFixedValue() : 0,
         written_.contains(variable)});
    if (table_offsets_.contains(variable->getName())) {
      facts.shared_bytes = table_offsets_.size() * kAddressBytes;
    }
  }
  return longer;
}

void HostVariables::EmitTable(Gang& gang, const MappedKernel& facts) const {
  auto is_in_table = [&](const HostVariable& v) { return table_offsets_.contains(v.symbol); };
  if (llvm::none_of(facts.variables, is_in_table)) return;
  llvm::IRBuilder<> builder = gang.AtEntry();
  const size_t first = gang.Kernel().arg_size() - facts.variables.size();
  for (const auto [i, variable] : llvm::enumerate(facts.variables)) {
    if (!is_in_table(variable)) continue;
    llvm::Value* offset = builder.getInt64(table_offsets_.lookup(variable.symbol));
    builder.CreateStore(gang.Kernel().getArg(first + i),
                        builder.CreatePtrAdd(target_.EmitSharedMemory(builder), offset));
  }
  gang.EmitBarrier(builder, Team::kGang);
}

}  // namespace hetc::codegen
