#include "driver/message_filter.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

namespace hetc::driver {
namespace {

enum class Line : uint8_t { kIncludeStack, kHeadline, kDetail, kCount, kOther };

struct Block {
  Line kind;
  std::string text;
  std::string key;  // Of a diagnostic: its include stack and its headline.
};

std::string WithoutColors(llvm::StringRef line) {
  std::string plain;
  while (!line.empty()) {
    const auto [before, after] = line.split("\033[");
    plain += before;
    line = after.split('m').second;
  }
  return plain;
}

Line Classify(llvm::StringRef line, llvm::StringRef next) {
  static const llvm::Regex headline(
      "(^|: |^ptxas |^nvlink )(warning|error|fatal|remark)( error)? *: ");
  static const llvm::Regex count("^[0-9]+ (warning|error).* generated");
  static const llvm::Regex caret("^[ ~]*\\^[ ~^]*$");
  static const llvm::Regex context("^[^ ].*:[0-9]+:[0-9]+: ");
  if (line.starts_with("In file included from ")) return Line::kIncludeStack;
  if (line.starts_with(" ") || line.starts_with(">>>") || caret.match(line) || caret.match(next) ||
      line.contains(": note: ") || line.starts_with("note: ")) {
    return Line::kDetail;
  }
  if (headline.match(line)) return Line::kHeadline;
  if (context.match(line)) return Line::kDetail;
  return count.match(line) ? Line::kCount : Line::kOther;
}

std::vector<Block> SplitIntoBlocks(llvm::StringRef messages) {
  messages.consume_back("\n");
  const auto lines = llvm::to_vector(llvm::split(messages, '\n'));
  std::vector<Block> blocks;
  std::string stack;  // It belongs to the headline or the note that follows it.
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string plain = WithoutColors(lines[i]);
    const Line kind = Classify(plain, i + 1 < lines.size() ? WithoutColors(lines[i + 1]) : "");
    stack += lines[i].str() + "\n";
    if (kind == Line::kIncludeStack && i + 1 < lines.size()) continue;
    if (kind != Line::kDetail || blocks.empty()) blocks.push_back({kind, "", WithoutColors(stack)});
    blocks.back().text += std::exchange(stack, "");
  }
  return blocks;
}

}  // namespace

std::string MessageFilter::WithoutRepeats(const std::string& messages) {
  if (messages.empty()) return "";
  const std::vector<Block> blocks = SplitIntoBlocks(messages);
  std::string kept;
  bool has_repeats = false;
  for (const Block& block : blocks) {
    const bool is_repeat = block.kind == Line::kHeadline && seen_.contains(block.key);
    has_repeats |= is_repeat;
    // "2 warnings generated" would be wrong.
    if (!is_repeat && !(block.kind == Line::kCount && has_repeats)) kept += block.text;
  }
  for (const Block& block : blocks) {
    if (block.kind == Line::kHeadline) seen_.insert(block.key);
  }
  return kept;
}

}  // namespace hetc::driver
