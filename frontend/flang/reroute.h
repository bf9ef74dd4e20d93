// Takes over a call inside Flang. Flang is a static library, so the linker can send the calls of a
// symbol elsewhere: `--wrap` in BUILD.bazel.

#ifndef HETC_FRONTEND_FLANG_REROUTE_H_
#define HETC_FRONTEND_FLANG_REROUTE_H_

// Starts the definition of `name`, which gets the calls of `symbol`. `Flang<name>` is the original.
#define HETC_REROUTE(result, name, parameters, symbol) \
  result Flang##name parameters asm("__real_" symbol); \
  result name parameters asm("__wrap_" symbol);        \
  result name parameters

#endif  // HETC_FRONTEND_FLANG_REROUTE_H_
