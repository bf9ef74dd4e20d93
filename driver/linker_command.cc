#include "driver/linker_command.h"

#include <array>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"

namespace hetc::driver {
namespace {

struct OutputKind {
  const char* linker_option;
  const char* driver_option;
};

// The first row whose option is in the linker's command counts.
constexpr std::array kOutputKinds = {
    OutputKind{"-r", "-r"},
    OutputKind{"-shared", "-shared"},
    OutputKind{"--no-dynamic-linker", "-static-pie"},
    OutputKind{"-static", "-static"},
    OutputKind{"-pie", "-pie"},
};

const char* OptionForOutput(llvm::ArrayRef<std::string> linker_words) {
  for (const OutputKind& kind : kOutputKinds) {
    if (llvm::is_contained(linker_words, kind.linker_option)) return kind.driver_option;
  }
  return "-no-pie";
}

}  // namespace

std::vector<std::string> TranslateLinkerCommand(llvm::ArrayRef<std::string> words) {
  const auto* option = llvm::find(words, "--as-linker");
  if (option == words.end()) return words.vec();
  const llvm::ArrayRef linker_words(option + 1, words.end());

  std::vector<std::string> command(words.begin(), option);
  llvm::append_values(command, "-nostartfiles", OptionForOutput(linker_words));
  for (llvm::ArrayRef<std::string> rest = linker_words; !rest.empty();) {
    const std::string& word = rest.consume_front();
    // As the driver's own option, -L comes before the system's folders.
    if (word != "-o" && !word.starts_with("-L")) command.emplace_back("-Xlinker");
    command.push_back(word);
    if ((word == "-o" || word == "-L") && !rest.empty()) command.push_back(rest.consume_front());
  }
  return command;
}

}  // namespace hetc::driver
