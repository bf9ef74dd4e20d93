#include "plugins/targets/emu/translate/ptx_statement.h"

#include <algorithm>
#include <optional>

#include "llvm/ADT/STLExtras.h"

namespace hetc::emu {
namespace {

constexpr llvm::StringLiteral kSpace = " \t\r\n";

std::optional<PtxType> ParseType(llvm::StringRef word) {
  if (word == "pred") return PtxType{.bits = 1};
  PtxType type = {.elements = word.consume_back("x2") ? 2U : 1U};
  if (word == "bf16") return PtxType{16, true, 7, type.elements};
  if (word.empty() || word.drop_front().getAsInteger(10, type.bits) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, type.bits) || type.bits * type.elements > 64) {
    return std::nullopt;
  }
  type.is_signed = word[0] == 's' || word[0] == 'f';
  if (word[0] == 'f') type.fraction_bits = type.bits == 64 ? 52 : type.bits == 32 ? 23 : 10;
  return type.is_signed || word[0] == 'u' || word[0] == 'b' ? std::optional(type) : std::nullopt;
}

void BlankComments(std::string& text, llvm::StringRef open, llvm::StringRef close) {
  for (size_t start = 0; (start = text.find(open, start)) != std::string::npos;) {
    const size_t end = text.find(close, start + open.size());
    const size_t count =
        end == std::string::npos ? text.size() - start : end + close.size() - start;
    text.replace(start, count, count, ' ');
  }
}

llvm::StringRef TakeWord(llvm::StringRef& text) {
  const llvm::StringRef word = text.take_front(text.find_first_of(" \t\r\n{["));
  text = text.drop_front(word.size()).ltrim(kSpace);
  return word;
}

PtxStatement ParseStatement(llvm::StringRef text) {
  PtxStatement statement;
  if (text.consume_front("@")) statement.guard = TakeWord(text);
  statement.opcode = text.take_front(text.find_first_of(". \t\r\n"));
  text = text.drop_front(statement.opcode.size()).ltrim(kSpace);
  while (text.consume_front(".")) {
    PtxWords words;
    TakeWord(text).split(words, '.');
    for (const llvm::StringRef word : words) {
      const std::optional<PtxType> type = ParseType(word);
      type ? statement.types.push_back(*type) : statement.modifiers.push_back(word);
    }
  }
  statement.operands = SplitOperands(text);
  return statement;
}

}  // namespace

llvm::StringRef PtxStatement::Take(llvm::ArrayRef<llvm::StringRef> choices) {
  auto* found = std::ranges::find_first_of(modifiers, choices);
  if (found == modifiers.end()) return {};
  const llvm::StringRef taken = *found;
  modifiers.erase(found);
  return taken;
}

void PtxStatement::Drop(llvm::ArrayRef<llvm::StringRef> choices) {
  llvm::erase_if(modifiers,
                 [&](llvm::StringRef word) { return llvm::is_contained(choices, word); });
}

PtxWords SplitOperands(llvm::StringRef text) {
  PtxWords operands;
  for (text = text.trim(kSpace); !text.empty(); text = text.ltrim(kSpace)) {
    const size_t comma = text.find(',', text.starts_with("{") ? text.find('}') : 0);
    operands.push_back(text.take_front(comma).rtrim(kSpace));
    text = comma == llvm::StringRef::npos ? "" : text.substr(comma + 1);
  }
  return operands;
}

llvm::SmallVector<PtxStatement, 0> ParsePtx(std::string& text) {
  BlankComments(text, "/*", "*/");
  BlankComments(text, "//", "\n");
  PtxWords parts;
  llvm::StringRef(text).split(parts, ';');
  llvm::SmallVector<PtxStatement, 0> statements;
  for (llvm::StringRef part : parts) {
    part = part.ltrim(" \t\r\n{}");
    if (!part.empty()) statements.push_back(ParseStatement(part));
  }
  return statements;
}

}  // namespace hetc::emu
