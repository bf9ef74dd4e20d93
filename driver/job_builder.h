// Lets a job call on plugins: it finds them by the names in its command, and gives them an
// ActionBuilder that does each action at once.

#ifndef HETC_DRIVER_JOB_BUILDER_H_
#define HETC_DRIVER_JOB_BUILDER_H_

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "driver/command_line.h"
#include "driver/invocation.h"
#include "plugins/actions.h"
#include "plugins/device_passes.h"
#include "plugins/registry.h"

namespace hetc::driver {

absl::StatusOr<const plugins::OffloadKind*> RequireKind(const plugins::Registry& registry,
                                                        llvm::StringRef name);
absl::StatusOr<const plugins::DeviceToolchain*> RequireToolchain(const plugins::Registry& registry,
                                                                 const plugins::OffloadKind& kind,
                                                                 llvm::StringRef arch);

// Hands the toolchain the fat binary in `host`, if there is one.
absl::Status AdoptFatBinary(const plugins::DevicePasses& passes,
                            const plugins::DeviceToolchain& toolchain, llvm::Module& host);

class JobBuilder final : public plugins::ActionBuilder {
 public:
  using File = plugins::File;

  // The names of its files start with the command's --job-prefix.
  explicit JobBuilder(const CommandLine& command)
      : optimization_level(command.optimization_level), command_(command), invocation_(command) {}

  const plugins::Invocation& invocation() const override { return invocation_; }
  File NewFile(llvm::StringRef type, llvm::StringRef suffix) override;
  absl::StatusOr<File> RunTool(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                               Words command) override;
  absl::StatusOr<File> RunJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs, File output,
                              const plugins::Plugin& plugin, Words arguments) override;

  absl::StatusOr<File> Write(llvm::StringRef type, llvm::StringRef suffix, llvm::StringRef bytes);

  unsigned optimization_level;

 private:
  const CommandLine& command_;
  const CommandInvocation invocation_;
};

}  // namespace hetc::driver

#endif  // HETC_DRIVER_JOB_BUILDER_H_
