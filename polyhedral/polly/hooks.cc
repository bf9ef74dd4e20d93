// What hetc's copies of Polly and isl call in place of two functions.

#include <utility>

#include "isl/ctx.h"
#include "llvm/Support/CommandLine.h"

namespace {

constexpr std::pair<const char*, const char*> kPollySettings[] = {
    {"polly-invariant-load-hoisting", "true"},
    {"polly-process-unprofitable", "true"},
    {"polly-analyze-read-only-scalars", "false"},
    {"polly-detect-reductions", "false"},
    {"polly-use-llvm-names", "true"},

    // It would assume that a conditional call is never reached, and so skip whole nests.
    {"polly-allow-error-blocks", "false"},
};

}  // namespace

// The options stay off LLVM's command line, where those of libLLVM's Polly have the same names.
extern "C" void hetc_add_polly_option(llvm::cl::Option* option) {
  for (const auto& [name, value] : kPollySettings) {
    if (option->ArgStr == name) option->addOccurrence(0, name, value);
  }
}

// Only coalescing asks this. If it learns that a division is constant, it may add points to a set:
// {0, 1} and {0, 3} become {0, 1, 3, 4}. isl's commit 11c6e46c, which LLVM 22 lacks, mends that.
extern "C" isl_bool isl_tab_is_constant(struct isl_tab* tableau, int variable, void* value) {
  return isl_bool_false;
}
