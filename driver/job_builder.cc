#include "driver/job_builder.h"

#include <string>
#include <utility>
#include <vector>

#include "driver/action_graph.h"
#include "driver/job_files.h"
#include "driver/object_writer.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {

using plugins::Failure;
using plugins::File;

absl::StatusOr<const plugins::OffloadKind*> RequireKind(const plugins::Registry& registry,
                                                        llvm::StringRef name) {
  if (const plugins::OffloadKind* kind = registry.FindKind(name)) return kind;
  return Failure("unknown offload kind '" + name + "'");
}

absl::StatusOr<const plugins::DeviceToolchain*> RequireToolchain(const plugins::Registry& registry,
                                                                 const plugins::OffloadKind& kind,
                                                                 llvm::StringRef arch) {
  if (const auto* toolchain = registry.FindToolchain(kind, arch)) return toolchain;
  return Failure("the offload kind '" + kind.Name() + "' cannot use the arch '" + arch + "'");
}

absl::Status AdoptFatBinary(const plugins::DevicePasses& passes,
                            const plugins::DeviceToolchain& toolchain, llvm::Module& host) {
  if (passes.FatBinarySection().empty()) return absl::OkStatus();
  for (llvm::GlobalVariable& variable : host.globals()) {
    if (variable.hasInitializer() && variable.getSection() == passes.FatBinarySection()) {
      return toolchain.AdoptFatBinary(variable);
    }
  }
  return absl::OkStatus();
}

File JobBuilder::NewFile(llvm::StringRef type, llvm::StringRef suffix) {
  return {.path = command_.Setting("prefix") + suffix.str(),
          .type = type.str(),
          .arch = command_.archs.empty() ? "" : command_.archs.front()};
}

absl::StatusOr<File> JobBuilder::Write(llvm::StringRef type, llvm::StringRef suffix,
                                       llvm::StringRef bytes) {
  File file = NewFile(type, suffix);
  HETC_RETURN_IF_ERROR(WriteFile(file.path, bytes));
  return file;
}

absl::StatusOr<File> JobBuilder::RunTool(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                         File output, Words command) {
  if (command_.verbose) PrintCommand({.words = command}, llvm::errs());
  if (plugins::RunProgram(command)) return output;
  return Failure("'" + llvm::sys::path::filename(command.front()) + "' failed in the device link");
}

absl::StatusOr<File> JobBuilder::RunJob(llvm::StringRef phase, llvm::ArrayRef<File> inputs,
                                        File output, const plugins::Plugin& plugin,
                                        Words arguments) {
  HETC_ASSIGN_OR_RETURN(host, CreateHostMachine(command_, optimization_level));
  plugins::Job job = {.phase = phase.str(),
                      .arch = output.arch,
                      .output = output.path,
                      .arguments = std::move(arguments),
                      .optimization_level = optimization_level,
                      .invocation = invocation_,
                      .host = *host};
  for (const File& input : inputs) job.inputs.push_back(input.path);
  HETC_RETURN_IF_ERROR(plugin.RunJob(job));
  return output;
}

}  // namespace hetc::driver
