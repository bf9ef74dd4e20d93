#include "plugins/kinds/kernel_runtime/kernel_runtime.h"

#include <utility>

#include "codegen/compile_kernels.h"
#include "llvm/IR/Module.h"
#include "plugins/status.h"
#include "polyhedral/independence/independence.h"

namespace hetc::plugins {
namespace {

absl::Status CompileKernels(Unit& unit) {
  polyhedral::LoopReport report;
  if (unit.remark) {
    report = [&](const std::string& file, unsigned line, const std::string& text) {
      unit.remark({file, line, text});
    };
  }
  auto judge_loops = [&](llvm::ArrayRef<llvm::CallInst*> launches) {
    polyhedral::FindIndependentLoops(launches, report);
  };
  auto device = codegen::CompileKernels(unit.host, {.wants_device_code = unit.wants_device_code,
                                                    .optimizes = unit.optimization_level > 0,
                                                    .reporter = report,
                                                    .judge_loops = judge_loops});
  if (!device) return ToStatus(device.takeError());
  unit.device = std::move(*device);
  for (const char* name : {"hetc_launch", "hetc_launch_control"}) {
    const llvm::Function* launch = unit.host.getFunction(name);
    unit.has_kernels |= launch != nullptr && !launch->use_empty();
  }
  return absl::OkStatus();
}

class HetcRuntime final : public SharedRuntime {
 public:
  std::vector<Step> Steps() const override { return {{"kernels", CompileKernels}}; }

  LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const override {
    LinkInputs inputs;
    if (output == LinkOutput::kSharedLibrary) {
      inputs.runtime = {(resources + "/libhetc_rt.so").str(), "-rpath", resources.str()};
    } else {
      inputs.runtime = WholeArchive(resources + "/libhetc_rt.a");
    }
    if (output != LinkOutput::kObject) inputs.flags = {"-lm"};
    if (output == LinkOutput::kExecutable) {
      // Shared libraries then use this copy of the runtime, so the process has one present table.
      inputs.flags.push_back(("--dynamic-list=" + resources + "/hetc_rt.exports").str());
    }
    return inputs;
  }
};

}  // namespace

std::vector<std::string> WholeArchive(const llvm::Twine& path) {
  return {"--whole-archive", path.str(), "--no-whole-archive"};
}

const SharedRuntime& KernelRuntime() {
  static const HetcRuntime runtime;
  return runtime;
}

}  // namespace hetc::plugins
