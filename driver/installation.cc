#include "driver/installation.h"

#include <cstdlib>
#include <string>

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace hetc::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Installation InstallationOf(const std::string& executable) {
  Installation found = {executable};
  const llvm::StringRef folder = path::parent_path(found.executable);
  found.resources = (folder + "/lib/hetc").str();
  if (!fs::is_directory(found.resources)) {
    found.resources = (path::parent_path(folder) + "/lib/hetc").str();
  }
  return found;
}

Installation FindInstallation(const char* program_name) {
  return InstallationOf(fs::getMainExecutable(program_name, nullptr));
}

void ReturnToCallersFolder(const Installation& installation) {
  // Whatever a program under `bazel run` starts inherits the variable, so it alone proves nothing.
  const char* callers = std::getenv("BUILD_WORKING_DIRECTORY");
  llvm::SmallString<256> current;
  if (callers == nullptr || fs::current_path(current)) return;
  const bool in_runfiles = fs::equivalent(current + "/..", installation.executable + ".runfiles");
  if (in_runfiles && !fs::set_current_path(callers)) setenv("PWD", callers, /*replace=*/1);
}

}  // namespace hetc::driver
