// Reads and writes the files that pass between jobs.

#ifndef HETC_DRIVER_JOB_FILES_H_
#define HETC_DRIVER_JOB_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "plugins/actions.h"

namespace hetc::driver {

using plugins::ReadFile;
using plugins::WriteFile;

// `words`, or if the system would refuse so many, a command that reads them from `response_file`.
absl::StatusOr<std::vector<std::string>> FitCommand(std::vector<std::string> words,
                                                    const std::string& response_file);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_JOB_FILES_H_
