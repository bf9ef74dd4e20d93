// Loads plugins from shared libraries. A library's version and entry points are read from its file,
// so one that does not fit this compiler is refused before any of its code runs.

#ifndef HETC_PLUGINS_LOADING_H_
#define HETC_PLUGINS_LOADING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "plugins/registry.h"

namespace hetc::plugins {

inline constexpr llvm::StringLiteral kLoadOption = "--load-plugin=";

// Loads the libraries of HETC_PLUGIN_PATH, then those that kLoadOption names among `words`; each
// once, however it is named. Returns their real paths.
absl::StatusOr<std::vector<std::string>> LoadLibraries(llvm::ArrayRef<std::string> words,
                                                       Registry& registry);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_LOADING_H_
