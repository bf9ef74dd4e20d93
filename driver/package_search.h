// Finds the packages (package.h) in the objects and archives that a linker command names.

#ifndef HETC_DRIVER_PACKAGE_SEARCH_H_
#define HETC_DRIVER_PACKAGE_SEARCH_H_

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/package.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::driver {

// In link order, each once. The files in `ignored` are not read, and a file that is no object or
// archive is left for the linker to judge.
absl::StatusOr<std::vector<Package>> FindPackages(llvm::ArrayRef<std::string> linker_command,
                                                  llvm::ArrayRef<std::string> ignored = {});

// Those of `names` that one of the command's objects or archive members has a section of.
absl::StatusOr<std::set<std::string>> FindSections(llvm::ArrayRef<std::string> linker_command,
                                                   llvm::ArrayRef<std::string> names);

// The first file called `name` in the command's -L folders.
std::optional<std::string> FindLibraryFile(llvm::ArrayRef<std::string> linker_command,
                                           llvm::StringRef name);

// The paths of the archives and shared libraries.
absl::StatusOr<std::vector<std::string>> FindLibraries(llvm::ArrayRef<std::string> linker_command);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_PACKAGE_SEARCH_H_
