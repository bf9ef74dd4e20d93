// The named points at which a plugin's own MLIR and LLVM passes run. At each point, plugins take
// turns in the order in which they were loaded.

#ifndef HETC_PLUGINS_PASSES_H_
#define HETC_PLUGINS_PASSES_H_

#include <cstdint>
#include <functional>

namespace llvm {
class Module;
template <typename IRUnitT, typename... ExtraArgTs>
class AnalysisManager;
template <typename IRUnitT, typename AnalysisManagerT, typename... ExtraArgTs>
class PassManager;
using ModulePassManager = PassManager<Module, AnalysisManager<Module>>;
}  // namespace llvm

namespace mlir {
class PassManager;
}

namespace hetc::plugins {

// Both are reached only by files with OpenACC directives. The module is of the LLVM dialect.
enum class MlirPoint : uint8_t {
  kBeforeOpenAccLowering,  // It has `acc` ops, with no implicit clause left.
  kAfterOpenAccLowering,   // They have become runtime calls and unmapped kernels.
};

enum class LlvmPoint : uint8_t {
  kAfterFrontEnd,     // Any file's unoptimised IR, before the steps of its offload kinds.
  kBeforeOptimizer,   // The same file after them, with its launch code and its CPU kernels.
  kFileDeviceCode,    // The device code that those steps made, before it goes into the object.
  kLinkedDeviceCode,  // A program's kernels, mapped for one arch and not yet optimised.
};

struct MlirPasses {
  MlirPoint point;
  std::function<void(mlir::PassManager&)> add;
};

struct LlvmPasses {
  LlvmPoint point;
  std::function<void(llvm::ModulePassManager&)> add;
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_PASSES_H_
