// A plugin with only options and passes. -fprobe has a pass at each point say what it sees, and
// -fprobe-action= has an LLVM pass do something to the function `answer`.

#include <array>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "plugins/plugin.h"

namespace hetc::plugins {
namespace {

constexpr std::array kOptions = {
    Option{"-fprobe", Option::Form::kFlag, "", "Say what each point sees"},
    Option{"-fprobe-action=", Option::Form::kJoined, "<action>", "Change, break or refuse code"},
};

struct FindDirectives : mlir::PassWrapper<FindDirectives, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FindDirectives)

  explicit FindDirectives(const char* point) : point(point) {}

  void runOnOperation() override {
    bool found = false;
    getOperation()->walk(
        [&](mlir::Operation* op) { found |= op->getName().getDialectNamespace() == "acc"; });
    llvm::errs() << point << (found ? ": directives\n" : ": none\n");
  }

  const char* point;
};

struct FindMarkers : llvm::PassInfoMixin<FindMarkers> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    const llvm::Function* marker = module.getFunction("hetc.loop.begin");
    llvm::errs() << point << (marker != nullptr && !marker->use_empty() ? ": loops\n" : ": none\n");
    return llvm::PreservedAnalyses::all();
  }

  const char* point;
};

struct Act : llvm::PassInfoMixin<Act> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    llvm::Function* answer = module.getFunction("answer");
    if (answer == nullptr) return llvm::PreservedAnalyses::all();
    if (action == "refuse") module.getContext().emitError("no answers here");
    answer->deleteBody();
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", answer));
    if (action != "break") builder.CreateRet(builder.getInt32(42));
    return llvm::PreservedAnalyses::none();
  }

  std::string action;
};

class Probe final : public Plugin {
 public:
  llvm::StringRef Name() const override { return "probe"; }
  llvm::StringRef Description() const override { return "a pass at each point"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    reports_ |= option.form == Option::Form::kFlag;
    if (option.form == Option::Form::kJoined) action_ = value;
    return absl::OkStatus();
  }

  std::vector<MlirPasses> PassesOnMlir() const override {
    if (!reports_) return {};
    auto at = [](MlirPoint point, const char* name) -> MlirPasses {
      return {point, [name](mlir::PassManager& passes) {
                passes.addPass(std::make_unique<FindDirectives>(name));
              }};
    };
    return {at(MlirPoint::kAfterOpenAccLowering, "lowered"),
            at(MlirPoint::kBeforeOpenAccLowering, "read")};
  }

  std::vector<LlvmPasses> PassesOnLlvm() const override {
    auto at = [](LlvmPoint point, const auto& pass) -> LlvmPasses {
      return {point, [pass](llvm::ModulePassManager& passes) {
                passes.addPass(std::decay_t<decltype(pass)>(pass));
              }};
    };
    if (!action_.empty()) return {at(LlvmPoint::kAfterFrontEnd, Act{.action = action_})};
    if (!reports_) return {};
    return {at(LlvmPoint::kAfterFrontEnd, FindMarkers{.point = "front end"}),
            at(LlvmPoint::kBeforeOptimizer, FindMarkers{.point = "host"}),
            at(LlvmPoint::kFileDeviceCode, FindMarkers{.point = "device"}),
            at(LlvmPoint::kLinkedDeviceCode, FindMarkers{.point = "mapped"})};
  }

 private:
  bool reports_ = false;
  std::string action_;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_probe(hetc::plugins::Registrar& registrar) {
  registrar.AddPlugin(std::make_unique<hetc::plugins::Probe>());
}
