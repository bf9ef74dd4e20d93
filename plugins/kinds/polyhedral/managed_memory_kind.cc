#include "plugins/kinds/polyhedral/managed_memory_kind.h"

#include <array>
#include <string>
#include <vector>

#include "codegen/managed_memory.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kEnable = "-fmanaged-memory";
constexpr llvm::StringLiteral kShare = "-fmanaged-memory=shared";

constexpr std::array kOptions = {
    Option{kEnable, Option::Form::kFlag, "", "Allocate heap memory that GPU kernels use in place"},
    Option{kShare, Option::Form::kFlag, "", "The same, and data clauses do not copy that memory"},
    Option{"-fno-managed-memory", Option::Form::kFlag, "",
           "Allocate ordinary memory (the default)"},
};

class ManagedMemoryKind final : public OffloadKind {
 public:
  llvm::StringRef Name() const override { return "managed-memory"; }
  llvm::StringRef Description() const override { return "a heap that GPUs share with the host"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    is_shared_ = option.spelling == kShare;
    enabled_ = is_shared_ || option.spelling == kEnable;
    return absl::OkStatus();
  }

  bool IsEnabled() const override { return enabled_; }
  bool Claims(Language language) const override { return IsHostLanguage(language); }

  std::vector<std::string> ChooseArchs(std::vector<std::string> archs,
                                       const ArchSurvey& survey) const override {
    return archs;
  }

  // It is late, so that device code keeps the device's own heap.
  std::vector<Step> Steps() const override {
    auto redirect = [this](Unit& unit) {
      codegen::UseManagedMemory(unit.host);
      if (is_shared_) codegen::ShareManagedMemory(unit.host);
      return absl::OkStatus();
    };
    return {{"allocations", redirect, /*is_late=*/true}};
  }

  const SharedRuntime* Runtime() const override { return &KernelRuntime(); }

  // Only an executable can replace `free` for the whole process.
  LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const override {
    if (output == LinkOutput::kSharedLibrary) return {};
    return {.runtime = WholeArchive(resources + "/libhetc_free.a")};
  }

 private:
  bool enabled_ = false;
  bool is_shared_ = false;
};

}  // namespace

std::unique_ptr<OffloadKind> NewManagedMemoryKind() {
  return std::make_unique<ManagedMemoryKind>();
}

}  // namespace hetc::plugins
