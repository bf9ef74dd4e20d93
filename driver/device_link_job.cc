#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "driver/job_files.h"
#include "driver/jobs.h"
#include "driver/llvm_diagnostics.h"
#include "driver/object_writer.h"
#include "driver/package.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "plugins/pass_points.h"
#include "plugins/status.h"

namespace hetc::driver {

absl::StatusOr<int> RunDeviceLinkJob(const CommandLine& command,
                                     const plugins::Registry& registry) {
  if (!command.output || command.archs.size() != 1 || command.trailing.size() != 1) {
    return plugins::Failure("a device-link job needs '-o', one arch and, after '--', one file");
  }
  HETC_ASSIGN_OR_RETURN(bytes, ReadFile(command.trailing.front()));
  HETC_ASSIGN_OR_RETURN(packages, ParsePackages(bytes, command.trailing.front()));

  llvm::LLVMContext context;
  PrintDiagnostics(context, /*is_quiet=*/command.Has("-w"));
  plugins::DeviceLink link = {.arch = command.archs.front(),
                              .verbose = command.verbose,
                              .file_prefix = *command.output,
                              .save_temps = command.Has("-save-temps="),
                              .context = &context};
  for (const auto& kind : registry.kinds()) link.prints_assembly |= kind->WantsAssemblyPrinted();
  llvm::erase_if(packages, [&](const Package& package) {
    return !llvm::is_contained(package.archs, link.arch);
  });
  for (const Package& package : packages) {
    if (package.bitcode.empty()) continue;
    link.bitcode.emplace_back(package.bitcode, package.file);
    link.optimization_level = std::max(link.optimization_level, package.optimization_level);
  }
  HETC_ASSIGN_OR_RETURN(machine, CreateHostMachine(command, link.optimization_level));
  link.host = machine.get();
  link.run_passes = [&](llvm::Module& device) {
    return RunPassesAt(plugins::LlvmPoint::kLinkedDeviceCode, registry.plugins(), device);
  };

  // The job is planned for every arch in the archives, before it is known which members count.
  auto image = std::make_unique<llvm::Module>(link.arch, context);
  if (!packages.empty()) {
    HETC_ASSIGN_OR_RETURN(target, registry.FindTarget(link.arch));
    HETC_ASSIGN_OR_RETURN(linked, target->LinkDeviceCode(link));
    image = std::move(linked);
  }
  HETC_RETURN_IF_ERROR(WriteObject(*image, *machine, *command.output + ".o"));
  return 0;
}

}  // namespace hetc::driver
