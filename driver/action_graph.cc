#include "driver/action_graph.h"

#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace hetc::driver {
namespace {

void PrintIds(llvm::ArrayRef<ActionId> ids, llvm::raw_ostream& out) {
  out << '{';
  llvm::interleaveComma(ids, out);
  out << '}';
}

bool IsPlain(llvm::StringRef word) {
  return !word.empty() && llvm::all_of(word, [](char letter) {
    return llvm::isAlnum(letter) || llvm::StringRef("%+,-./:=@_").contains(letter);
  });
}

std::string EscapeLabel(llvm::StringRef text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

void Command::Redirect(const std::string& from, const std::string& to) {
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == "-MT") continue;  // A rule's target stays the user's file.
    if (words[i] == from && (from != "-" || words[i - 1] == "-o")) words[i] = to;
  }
  llvm::replace(outputs, from, to);
}

ActionId ActionGraph::Add(Action action) {
  actions_.push_back(std::move(action));
  return actions_.size() - 1;
}

std::vector<const Command*> ActionGraph::Commands() const {
  std::vector<const Command*> commands;
  for (const Action& action : actions_) {
    for (const Command& command : action.commands) commands.push_back(&command);
  }
  return commands;
}

void ActionGraph::PrintPhases(llvm::raw_ostream& out) const {
  for (const auto& [id, action] : llvm::enumerate(actions_)) {
    out << id << ": " << action.phase << ", ";
    if (action.file.empty()) {
      PrintIds(action.inputs, out);
    } else {
      out << '"' << action.file << '"';
    }
    out << ", " << action.type;
    if (!action.kind.empty() || !action.arch.empty()) {
      const char* comma = action.kind.empty() || action.arch.empty() ? "" : ", ";
      out << ", (" << action.kind << comma << action.arch << ')';
    }
    if (!action.after.empty()) PrintIds(action.after, out << ", after ");
    out << '\n';
  }
}

void ActionGraph::PrintDot(llvm::raw_ostream& out) const {
  out << "digraph actions {\n";
  for (const auto& [id, action] : llvm::enumerate(actions_)) {
    out << "  " << id << " [label=\"" << EscapeLabel(action.phase);
    for (const std::string& line : {action.file, action.type, action.kind, action.arch}) {
      if (!line.empty()) out << "\\n" << EscapeLabel(line);
    }
    out << '"' << (action.commands.empty() ? "" : ", shape=box") << "];\n";
    for (const ActionId input : action.inputs) out << "  " << input << " -> " << id << ";\n";
    for (const ActionId other : action.after) {
      out << "  " << other << " -> " << id << " [style=dashed];\n";
    }
  }
  out << "}\n";
}

void PrintCommand(const Command& command, llvm::raw_ostream& out,
                  llvm::function_ref<bool(llvm::StringRef)> is_bare) {
  std::string line;
  for (const std::string& word : command.words) {
    const bool is_quoted = line.empty() || !IsPlain(word) || !is_bare || !is_bare(word);
    line += is_quoted ? " \"" : " ";
    for (const char letter : word) {
      if (llvm::StringRef("\"\\$`").contains(letter)) line += '\\';
      line += letter;
    }
    if (is_quoted) line += '"';
  }
  out << line + "\n";
}

}  // namespace hetc::driver
