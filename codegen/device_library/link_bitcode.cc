#include "codegen/device_library/link_bitcode.h"

#include <string>
#include <utility>

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/MemoryBuffer.h"

namespace hetc::codegen {

llvm::Error LinkBitcode(llvm::Module& device, std::unique_ptr<llvm::Module> library,
                        llvm::Linker::Flags flags,
                        std::function<void(llvm::Module&, const llvm::StringSet<>&)> internalize) {
  if (llvm::Error error = library->materializeMetadata()) return error;
  while (!library->named_metadata_empty()) library->named_metadata_begin()->eraseFromParent();
  library->setTargetTriple(device.getTargetTriple());
  library->setDataLayout(device.getDataLayout());
  const std::string name = library->getModuleIdentifier();
  if (llvm::Linker::linkModules(device, std::move(library), flags, std::move(internalize))) {
    return llvm::createStringError("cannot link " + name);
  }
  return llvm::Error::success();
}

llvm::Error LinkBitcodeFile(llvm::Module& device, llvm::StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return llvm::createFileError(path, file.getError());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), device.getContext());
  if (!library) return llvm::createFileError(path, library.takeError());
  return LinkBitcode(device, std::move(*library));
}

}  // namespace hetc::codegen
