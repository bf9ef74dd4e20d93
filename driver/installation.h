// Where this program is, and the files that come with it: `lib/hetc` beside the real executable, as
// in Bazel's output, or beside its folder, as under a prefix.

#ifndef HETC_DRIVER_INSTALLATION_H_
#define HETC_DRIVER_INSTALLATION_H_

#include <string>

namespace hetc::driver {

struct Installation {
  std::string executable;
  std::string resources;
};

Installation InstallationOf(const std::string& executable);
// That of this process.
Installation FindInstallation(const char* program_name);

// `bazel run` starts a program among its runfiles. This goes back to where the user typed it.
void ReturnToCallersFolder(const Installation& installation);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_INSTALLATION_H_
