// Splits the text of inline PTX into statements, and those into their parts.
//
//   @!p ld.global.v2.f32 {$0, $1}, [$2+8];

#ifndef HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_STATEMENT_H_
#define HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_STATEMENT_H_

#include <cstdint>
#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::emu {

struct PtxType {
  bool IsReal() const { return fraction_bits != 0; }
  bool operator==(const PtxType&) const = default;

  unsigned bits = 64;  // Of each element.
  bool is_signed = false;
  unsigned fraction_bits = 0;
  unsigned elements = 1;
};

using PtxWords = llvm::SmallVector<llvm::StringRef, 4>;

struct PtxStatement {
  // Removes the first modifier that is one of `choices`, and returns it; or else nothing.
  llvm::StringRef Take(llvm::ArrayRef<llvm::StringRef> choices);
  void Drop(llvm::ArrayRef<llvm::StringRef> choices);

  llvm::StringRef guard;   // An operand, or empty.
  llvm::StringRef opcode;  // Empty for a directive, which is then the first modifier.
  PtxWords modifiers;      // Other than types.
  llvm::SmallVector<PtxType, 2> types;
  PtxWords operands;
};

// At the commas outside braces.
PtxWords SplitOperands(llvm::StringRef text);

// The statements refer to `text`, whose comments become spaces. Scopes are ignored.
llvm::SmallVector<PtxStatement, 0> ParsePtx(std::string& text);

}  // namespace hetc::emu

#endif  // HETC_PLUGINS_TARGETS_EMU_TRANSLATE_PTX_STATEMENT_H_
