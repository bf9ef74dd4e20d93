// From the words that a user typed to a command, and to the plugins that it needs.

#ifndef HETC_DRIVER_READ_COMMAND_H_
#define HETC_DRIVER_READ_COMMAND_H_

#include <string>

#include "absl/status/statusor.h"
#include "driver/command_line.h"
#include "driver/installation.h"
#include "llvm/ADT/ArrayRef.h"
#include "plugins/plugin.h"
#include "plugins/registry.h"

namespace hetc::driver {

// `words` starts with the program's name, and may name response files. `registry` gets the plugins
// of `entries`, and those of the libraries that the command loads.
absl::StatusOr<CommandLine> ReadCommand(llvm::ArrayRef<std::string> words,
                                        llvm::ArrayRef<plugins::Entry> entries,
                                        const Installation& installation,
                                        plugins::Registry& registry);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_READ_COMMAND_H_
