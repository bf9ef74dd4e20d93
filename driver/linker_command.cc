#include "driver/linker_command.h"

#include <array>
#include <string>

#include "driver/command_line.h"
#include "llvm/ADT/STLExtras.h"
#include "plugins/status.h"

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

absl::StatusOr<Words> TranslateLinkerCommand(llvm::ArrayRef<std::string> words) {
  const auto* option = llvm::find_if(
      words, [](const std::string& word) { return word == "--as-linker" || word == "--"; });
  if (option == words.end() || *option == "--") return words.vec();
  HETC_ASSIGN_OR_RETURN(linker_words, ExpandResponseFiles({option + 1, words.end()}));

  Words command(words.begin(), option);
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
