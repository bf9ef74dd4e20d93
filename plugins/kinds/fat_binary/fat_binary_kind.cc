#include "plugins/kinds/fat_binary/fat_binary_kind.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

namespace hetc::plugins {

// A static variable that host code uses gets the file's id in its name. Clang 22 leaves the kernels
// that precede that use with the old name, which nothing defines.
void FatBinaryKind::PrepareRelocatable(llvm::Module& device) const {
  llvm::SmallVector<llvm::GlobalVariable*> stale;
  for (llvm::GlobalVariable& variable : device.globals()) {
    for (const char* mark : {".static.", ".intern.", "__static__", "__intern__"}) {
      const auto [name, id] = variable.getName().rsplit(mark);
      llvm::GlobalVariable* old = device.getNamedGlobal(name);
      if (id.empty() || !llvm::all_of(id, llvm::isHexDigit) || old == nullptr ||
          !old->isDeclaration() || old->getType() != variable.getType()) {
        continue;
      }
      old->replaceAllUsesWith(&variable);
      stale.push_back(old);
    }
  }
  for (llvm::GlobalVariable* variable : stale) variable->eraseFromParent();
}

}  // namespace hetc::plugins
