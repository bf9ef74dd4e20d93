#include "driver/read_command.h"

#include <string>
#include <utility>

#include "driver/linker_command.h"
#include "llvm/ADT/STLExtras.h"
#include "plugins/loading.h"
#include "plugins/status.h"

namespace hetc::driver {

absl::StatusOr<CommandLine> ReadCommand(llvm::ArrayRef<std::string> words,
                                        llvm::ArrayRef<plugins::Entry> entries,
                                        const Installation& installation,
                                        plugins::Registry& registry) {
  const std::string& program = words.consume_front();
  const auto* dashes = llvm::find(words, "--");
  HETC_ASSIGN_OR_RETURN(expanded, ExpandResponseFiles({words.begin(), dashes}));
  Words options = TranslateLinkerCommand(expanded);

  HETC_RETURN_IF_ERROR(registry.Load(entries, {.folder = installation.resources}));
  HETC_ASSIGN_OR_RETURN(libraries, plugins::LoadLibraries(options, registry));
  HETC_RETURN_IF_ERROR(registry.CheckNoneClaims(DriverOptions()));

  options.insert(options.end(), dashes, words.end());
  HETC_ASSIGN_OR_RETURN(command, ParseCommandLine(options, registry));
  for (const std::string& library : libraries) {
    command.plugin_words.push_back((plugins::kLoadOption + library).str());
  }
  if (command.job.empty()) ApplyProgramName(program, command);
  return std::move(command);
}

}  // namespace hetc::driver
