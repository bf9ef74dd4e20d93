// The plugins of `hetc`, for a program with a `main` of its own.

#ifndef HETC_TESTS_FUZZ_BUILT_IN_H_
#define HETC_TESTS_FUZZ_BUILT_IN_H_

#include "plugins/registry.h"

namespace hetc::fuzz {

void LoadBuiltIn(plugins::Registry& registry);

}  // namespace hetc::fuzz

#endif  // HETC_TESTS_FUZZ_BUILT_IN_H_
