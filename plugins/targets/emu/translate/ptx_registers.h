// The operands of one piece of inline PTX. Each register is 64 bits on the stack, of which an
// instruction reads as many as its type has.

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_REGISTERS_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_REGISTERS_H_

#include "llvm/ADT/StringMap.h"
#include "plugins/targets/emu/translate/library.h"
#include "plugins/targets/emu/translate/ptx_statement.h"

namespace hetc::emu {

class PtxRegisters {
 public:
  // Makes $0, $1 and so on for `call`.
  PtxRegisters(llvm::IRBuilderBase& builder, const Library& library, llvm::CallInst& call);

  // False once an operand was not understood. The other calls then go on with zeros.
  bool ok() const { return ok_; }

  void Declare(llvm::StringRef names);
  // An i64, whose bits beyond the type are unspecified.
  llvm::Value* Read(llvm::StringRef operand, PtxType type = {});
  llvm::Value* ReadPredicate(llvm::StringRef operand);
  llvm::Value* ReadAddress(llvm::StringRef operand, bool is_shared);
  void Write(llvm::StringRef operand, llvm::Value* value, PtxType type = {});
  // What the call returns.
  llvm::Value* Outputs();

 private:
  llvm::Value* Slot(llvm::StringRef name);
  llvm::Value* ReadConstant(llvm::StringRef operand, PtxType type);

  llvm::IRBuilderBase& builder_;
  const Library& library_;
  llvm::Type* result_;
  llvm::StringMap<llvm::Value*> slots_;
  bool ok_ = true;
};

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_REGISTERS_H_
