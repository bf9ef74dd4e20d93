#include "driver/action_builder.h"

#include <string>
#include <utility>

#include "driver/plan.h"
#include "driver/read_command.h"
#include "llvm/ADT/STLExtras.h"
#include "plugins/status.h"

namespace hetc::driver {

absl::StatusOr<Actions> BuildActions(const std::string& compiler,
                                     llvm::ArrayRef<std::string> arguments,
                                     llvm::ArrayRef<plugins::Entry> plugins) {
  Words words = {compiler};
  llvm::append_range(words, arguments);
  const Installation installation = InstallationOf(compiler);
  plugins::Registry registry;
  HETC_ASSIGN_OR_RETURN(command, ReadCommand(words, plugins, installation, registry));
  const Scratch scratch;
  HETC_ASSIGN_OR_RETURN(graph, Plan(command, registry, installation, scratch));
  return Actions{std::move(graph), scratch.folder()};
}

}  // namespace hetc::driver
