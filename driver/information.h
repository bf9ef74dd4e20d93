// What --help, --version, --list-plugins and --list-devices print.

#ifndef HETC_DRIVER_INFORMATION_H_
#define HETC_DRIVER_INFORMATION_H_

#include <string>

#include "absl/status/status.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/registry.h"

namespace hetc::driver {

void PrintHelp(const plugins::Registry& registry, llvm::raw_ostream& out);
void PrintVersion(llvm::raw_ostream& out);
void PrintPlugins(const plugins::Registry& registry, llvm::raw_ostream& out);
// It asks the runtime in the folder `resources`.
absl::Status PrintDevices(const plugins::Registry& registry, const std::string& resources,
                          llvm::raw_ostream& out);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_INFORMATION_H_
