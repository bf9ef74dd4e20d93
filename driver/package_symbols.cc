#include "driver/package_symbols.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace hetc::driver {
namespace {

llvm::GlobalVariable* AddConstant(llvm::Module& host, llvm::Constant* value, llvm::StringRef name,
                                  llvm::StringRef section) {
  auto* variable = new llvm::GlobalVariable(host, value->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::PrivateLinkage, value, name);
  variable->setSection(section);
  variable->setAlignment(llvm::Align(8));
  variable->setNoSanitizeMetadata();  // A red zone would break the section's layout.
  return variable;
}

// Hidden, so that a shared library that lacks it fails at link time too.
llvm::GlobalVariable* DeclareDeviceLinkSymbol(const Package& package, llvm::Module& host) {
  llvm::GlobalVariable* symbol =
      host.getOrInsertGlobal(package.DeviceLinkSymbol(), llvm::Type::getInt8Ty(host.getContext()));
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  symbol->setConstant(true);
  return symbol;
}

}  // namespace

void EmbedPackage(const Package& package, llvm::Module& host) {
  llvm::LLVMContext& context = host.getContext();
  llvm::GlobalVariable* bytes = AddConstant(
      host,
      llvm::ConstantDataArray::getString(context, SerializePackage(package), /*AddNull=*/false),
      kPackageVariable, kPackageSection);
  bytes->setMetadata(llvm::LLVMContext::MD_exclude, llvm::MDNode::get(context, {}));
  llvm::appendToCompilerUsed(host, bytes);

  llvm::Constant* id = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), package.Id());
  llvm::appendToUsed(host, AddConstant(host, id, "hetc.package_id", kIdSection));
  if (package.AwaitsDeviceLink()) {
    llvm::appendToUsed(host, AddConstant(host, DeclareDeviceLinkSymbol(package, host),
                                         "hetc.needs_device_link", ""));
  }
}

void DefineDeviceLinkSymbol(const Package& package, llvm::Module& host) {
  llvm::GlobalVariable* symbol = DeclareDeviceLinkSymbol(package, host);
  symbol->setInitializer(llvm::Constant::getNullValue(symbol->getValueType()));
}

}  // namespace hetc::driver
