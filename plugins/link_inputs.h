// What an offload kind or a target adds to the host's link.

#ifndef HETC_PLUGINS_LINK_INPUTS_H_
#define HETC_PLUGINS_LINK_INPUTS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace hetc::plugins {

enum class LinkOutput : uint8_t { kExecutable, kSharedLibrary, kObject };

// Arguments for the linker itself.
struct LinkInputs {
  // Those that bring in the kind's runtime; left out if an input already holds it.
  std::vector<std::string> runtime;
  // They follow the user's inputs.
  std::vector<std::string> flags;
  // Arguments of the user's, such as "-lcudart", that the runtime makes void; of a path, the last
  // part.
  std::vector<std::string> replaced;
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_LINK_INPUTS_H_
