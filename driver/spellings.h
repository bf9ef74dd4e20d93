// Rewrites the options of other compilers as hetc's own, by the rows of spelling_table.h.

#ifndef HETC_DRIVER_SPELLINGS_H_
#define HETC_DRIVER_SPELLINGS_H_

#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/command_line.h"
#include "plugins/registry.h"

namespace hetc::driver {

struct Translation {
  Words words;
  std::set<std::string> added;  // Those of them that rows gave.
  std::string output_suffix;
  Words warnings;
};

// An option of a plugin hides the rows with its spelling.
absl::StatusOr<Translation> TranslateSpellings(const Words& words,
                                               const plugins::Registry& registry);

// For the command that was parsed from `translation`: gives its Fortran sources their own
// spellings, and prints the warnings.
absl::Status FinishTranslation(Translation translation, CommandLine& command);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_SPELLINGS_H_
