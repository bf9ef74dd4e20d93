// Lets hetc stand in for `ld` in another compiler's link, as it does under Bazel's C++ rules. The
// linker's arguments become those of an ordinary link by hetc.

#ifndef HETC_DRIVER_LINKER_COMMAND_H_
#define HETC_DRIVER_LINKER_COMMAND_H_

#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"

namespace hetc::driver {

// Rewrites what follows `--as-linker`. A command without that option stays as it is.
std::vector<std::string> TranslateLinkerCommand(llvm::ArrayRef<std::string> words);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_LINKER_COMMAND_H_
