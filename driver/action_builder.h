// For tools other than hetc: what a command would do, without doing any of it.

#ifndef HETC_DRIVER_ACTION_BUILDER_H_
#define HETC_DRIVER_ACTION_BUILDER_H_

#include <string>

#include "absl/status/statusor.h"
#include "driver/action_graph.h"
#include "llvm/ADT/ArrayRef.h"
#include "plugins/plugin.h"

namespace hetc::driver {

struct Actions {
  ActionGraph graph;
  // The commands keep their intermediate files in this folder. Whoever runs them makes it first.
  std::string scratch;
};

// The actions of `compiler arguments...`, if that compiler has these plugins. The inputs must
// exist; the compiler need not.
absl::StatusOr<Actions> BuildActions(const std::string& compiler,
                                     llvm::ArrayRef<std::string> arguments,
                                     llvm::ArrayRef<plugins::Entry> plugins);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_ACTION_BUILDER_H_
