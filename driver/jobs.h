// The work that this program does itself. Each job is a command line of its own, which -### shows
// and a shell can repeat; all take the plugins' options.

#ifndef HETC_DRIVER_JOBS_H_
#define HETC_DRIVER_JOBS_H_

#include "absl/status/statusor.h"
#include "driver/command_line.h"
#include "llvm/ADT/StringRef.h"
#include "plugins/registry.h"

namespace hetc::driver {

// --job=compile [--job-kind=KIND]... [--offload-arch=ARCHS] [--job-device=ARCH]... [--job-unit=ID]
//     [-ON] -- -cc1|-fc1 ARGUMENTS
// Runs a front end. The kinds run their steps and leave a package. ARCHS are those of the kernels,
// and the devices those of the device passes, whose code has an ID if it awaits a link.
// Such a pass itself has only --job-relocatable=KIND.
inline constexpr llvm::StringLiteral kCompileJob = "compile";
absl::StatusOr<int> RunCompileJob(const CommandLine& command, const plugins::Registry& registry);

// --job=gather [--offload-arch=ARCHS] [--device-link [-nostdlib]] --target=TRIPLE -o PREFIX -- LINK
// Finds the packages that the command LINK takes and checks their archs. Writes to PREFIX.packages
// those that await a device link, to PREFIX.images the code of their device passes, and to PREFIX.o
// the symbols that they refer to. With --job-host=none, LINK is not run.
inline constexpr llvm::StringLiteral kGatherJob = "gather";
absl::StatusOr<int> RunGatherJob(const CommandLine& command, const plugins::Registry& registry);

// --job=device-link --offload-arch=ARCH [-v] [-save-temps] --target=TRIPLE -o PREFIX -- PACKAGES
// Has the arch's target link what was gathered, and writes PREFIX.o.
inline constexpr llvm::StringLiteral kDeviceLinkJob = "device-link";
absl::StatusOr<int> RunDeviceLinkJob(const CommandLine& command, const plugins::Registry& registry);

// Those below take the user's options too.

// --job=image-link --job-kind=KIND --offload-arch=ARCH [--job-library=FILE]...
// [--job-result=image|ir]
//     --target=TRIPLE --job-prefix=PREFIX -o OUTPUT -- GATHERED
// Links the code that a kind's device passes made for one arch, with the archive members that it
// needs. OUTPUT is for a register job, or else the result itself.
inline constexpr llvm::StringLiteral kImageLinkJob = "image-link";
absl::StatusOr<int> RunImageLinkJob(const CommandLine& command, const plugins::Registry& registry);

// --job=register --job-kind=KIND [--job-result=fat-binary] --target=TRIPLE --job-prefix=PREFIX
//     -o OUTPUT -- IMAGES...
// Writes a host object that holds the linked images of all archs and registers them.
inline constexpr llvm::StringLiteral kRegisterJob = "register";
absl::StatusOr<int> RunRegisterJob(const CommandLine& command, const plugins::Registry& registry);

// --job=package -o OUTPUT -- (KIND TRIPLE ARCH FILE)...
// Writes the files as LLVM's offload binaries.
inline constexpr llvm::StringLiteral kPackageJob = "package";
absl::StatusOr<int> RunPackageJob(const CommandLine& command, const plugins::Registry& registry);

// --job=bundle --job-type=SUFFIX -o OUTPUT -- (KIND TRIPLE ARCH FILE)...
// Writes the files as one bundle. The host's has the kind "host".
inline constexpr llvm::StringLiteral kBundleJob = "bundle";
absl::StatusOr<int> RunBundleJob(const CommandLine& command, const plugins::Registry& registry);

// --job=dependencies [-MP] -o OUTPUT -- FILES
// Writes the first file's make rule, with the prerequisites of all.
inline constexpr llvm::StringLiteral kDependenciesJob = "dependencies";
absl::StatusOr<int> RunDependenciesJob(const CommandLine& command,
                                       const plugins::Registry& registry);

// --job=save-input -o OUTPUT
// Copies stdin, for a source that several passes read.
inline constexpr llvm::StringLiteral kSaveInputJob = "save-input";
absl::StatusOr<int> RunSaveInputJob(const CommandLine& command, const plugins::Registry& registry);

// --job=plugin --job-plugin=NAME --job-phase=PHASE [--offload-arch=ARCH] [--job-input=FILE]...
//     --target=TRIPLE -o OUTPUT -- ARGUMENTS
// Calls Plugin::RunJob.
inline constexpr llvm::StringLiteral kPluginJob = "plugin";
absl::StatusOr<int> RunPluginJob(const CommandLine& command, const plugins::Registry& registry);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_JOBS_H_
