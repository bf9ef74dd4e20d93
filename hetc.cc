// The compiler: the driver and a list of plugins, which hetc_compiler (plugins/defs.bzl) writes.

#include <cstddef>

#include "driver/driver.h"
#include "plugins/plugin.h"

extern "C" const hetc::plugins::Entry hetc_linked_plugins[];
extern "C" const size_t hetc_linked_plugin_count;

int main(int argc, char** argv) {
  return hetc::driver::Main(argc, argv, {hetc_linked_plugins, hetc_linked_plugin_count});
}
