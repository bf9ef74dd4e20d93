// Calls into emu's device library, whose sources are in library/. Arguments and results are
// converted as needed, so that one function serves several types and address spaces.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_H_

#include <memory>

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace hetc::emu {

// Numbers keep their value, integers as unsigned ones. Other types keep their first bytes.
llvm::Value* Convert(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type);

class Library {
 public:
  explicit Library(llvm::LLVMContext& context);

  // Null if the library has no such function. Dots in `name` count as underscores.
  const llvm::Function* Find(const llvm::Twine& name) const;
  // Null also if it takes another number of arguments.
  llvm::Value* EmitCall(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                        llvm::ArrayRef<llvm::Value*> arguments) const;
  // Defines what the calls in `module` need.
  llvm::Error LinkInto(llvm::Module& module) &&;

 private:
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_LIBRARY_H_
