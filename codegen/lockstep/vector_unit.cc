#include "codegen/lockstep/vector_unit.h"

#include <memory>
#include <string>

#include "codegen/kernel_form.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

namespace hetc::codegen {
namespace {

constexpr char kPreferredWidth[] = "prefer-vector-width";

bool IsX86(const llvm::Function& function) {
  return function.getParent()->getTargetTriple().isX86_64();
}

}  // namespace

std::optional<VectorUnit> VectorUnitOf(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr || !IsX86(function)) return std::nullopt;
  const std::unique_ptr<llvm::MCSubtargetInfo> processor(target->createMCSubtargetInfo(
      triple, AttributeOf(function, "target-cpu"), AttributeOf(function, "target-features")));
  const uint64_t asked = function.getFnAttributeAsParsedInteger(kPreferredWidth, 512);
  if (asked < 256 || !processor->checkFeatures("+avx2")) return std::nullopt;
  if (!processor->checkFeatures("+avx512vl")) return VectorUnit{256, 16, false};
  return VectorUnit{asked < 512 ? 256U : 512U, 32, true};
}

bool IsForBaselineProcessor(const llvm::Function& function) {
  const llvm::StringRef features = AttributeOf(function, "target-features");
  return IsX86(function) && AttributeOf(function, "target-cpu") == "x86-64" &&
         !features.contains("avx") && !features.contains("-sse");
}

void UseFullWidth(llvm::Function& function, const VectorUnit& unit) {
  function.addFnAttr(kPreferredWidth, std::to_string(unit.bits));
  llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(function, unit.bits);
}

}  // namespace hetc::codegen
