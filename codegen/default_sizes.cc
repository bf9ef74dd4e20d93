#include "codegen/default_sizes.h"

#include <string>

#include "codegen/kernel_form.h"
#include "runtime/abi.h"

namespace hetc::codegen {
namespace {

struct Level {
  const char* attribute;
  LaunchOperand operand;
};

constexpr std::array kLevels = {Level{"hetc.default_gangs", kLaunchGangs},
                                Level{"hetc.default_workers", kLaunchWorkers},
                                Level{"hetc.default_lanes", kLaunchLanes}};

// Each of many gangs would repeat a loop that they do not share.
bool GangsShareTheLoops(llvm::Function& kernel) {
  LoopNest nest(kernel);
  bool has_one = false;
  for (const Loop& loop : nest.Loops()) {
    if (loop.next == nullptr || !loop.IsIndependentAnywhere()) continue;
    const Loop* outer = loop.parent;
    while (outer != nullptr && (outer->next == nullptr || !outer->IsIndependentAnywhere())) {
      outer = outer->parent;
    }
    if (outer != nullptr) continue;
    const bool asks_gang = (loop.Request() & kGangDimensionMask) == 1;
    if (!asks_gang && loop.AsksAnywhere(kAllLevels | kRequestNoGang)) return false;
    has_one = true;
  }
  return has_one;
}

// A CPU's team is better served by one gang for each thread.
llvm::Value* OnGpuOnly(llvm::IRBuilderBase& builder, llvm::CallInst& launch, llvm::Value* size) {
  llvm::Value* device = EmitCall(builder, "hetc_device_type", builder.getInt32Ty(),
                                 {launch.getArgOperand(kLaunchSite)});
  llvm::Value* is_cpu =
      builder.CreateOr(builder.CreateICmpEQ(device, builder.getInt32(kHetcDeviceHost)),
                       builder.CreateICmpEQ(device, builder.getInt32(kHetcDeviceMulticore)));
  return builder.CreateSelect(is_cpu, builder.getInt64(0), size);
}

}  // namespace

void SetDefaultSizes(llvm::Module& host, const DefaultSizes& sizes) {
  for (llvm::Function* kernel : KernelsOf(host)) {
    for (const auto [level, size] : llvm::zip(kLevels, sizes)) {
      if (size != 0) kernel->addFnAttr(level.attribute, std::to_string(size));
    }
  }
}

void ApplyDefaultSizes(llvm::CallInst& launch) {
  llvm::Function& kernel = KernelOf(launch);
  llvm::IRBuilder<> builder(&launch);
  for (const auto& [attribute, operand] : kLevels) {
    const uint64_t size = kernel.getFnAttributeAsParsedInteger(attribute);
    if (size == 0 || launch.getArgOperand(operand) != builder.getInt64(0)) continue;
    if (operand != kLaunchGangs) {
      launch.setArgOperand(operand, builder.getInt64(size));
    } else if (GangsShareTheLoops(kernel)) {
      launch.setArgOperand(operand, OnGpuOnly(builder, launch, builder.getInt64(size)));
    }
  }
}

}  // namespace hetc::codegen
