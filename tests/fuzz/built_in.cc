#include "tests/fuzz/built_in.h"

#include <cstddef>
#include <cstdlib>

#include "plugins/plugin.h"

extern "C" const hetc::plugins::Entry hetc_linked_plugins[];
extern "C" const size_t hetc_linked_plugin_count;

void hetc::fuzz::LoadBuiltIn(plugins::Registry& registry) {
  if (!registry.Load({hetc_linked_plugins, hetc_linked_plugin_count}).ok()) std::abort();
}
