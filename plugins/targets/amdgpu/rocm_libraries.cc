#include "plugins/targets/amdgpu/rocm_libraries.h"

#include <bit>
#include <string>
#include <utility>

#include "codegen/device_library/link_bitcode.h"
#include "codegen/math_calls.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/Utils/AMDGPUEmitPrintf.h"
#include "plugins/status.h"
#include "plugins/targets/lowering/callers.h"

namespace hetc::amdgpu {

// The build generates their definitions, from library/adapters.cc.
extern const char* const kLibraryBitcode;
extern const size_t kLibraryBitcodeSize;

namespace {

using plugins::ErrorAtUse;

constexpr char kAdapterPrefix[] = "hetc_amd_";

// Attributes that tell how the adapters were compiled.
constexpr const char* kHostAttributes[] = {"no-builtins", "target-cpu", "target-features",
                                           "tune-cpu"};

// What keeps the host from formatting the call's arguments, or nothing.
llvm::StringRef ObstacleIn(const llvm::CallInst& call) {
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isPointerTy()) return "no format";
  llvm::StringRef format;
  const bool is_known = llvm::getConstantStringInfo(call.getArgOperand(0), format);
  for (const llvm::Value* value : llvm::drop_begin(call.args())) {
    const llvm::Type* type = value->getType();
    if (type->isPointerTy()) {
      if (!is_known) return "a string or pointer, and a format that is not constant";
    } else if (!type->isIntegerTy(32) && !type->isIntegerTy(64) && !type->isDoubleTy()) {
      return "an argument that is no integer, double or pointer";
    }
  }
  return "";
}

llvm::Error LowerPrintf(llvm::Function& printf) {
  auto calls = plugins::OnlyCallsOf(printf);
  if (!calls) return calls.takeError();
  for (llvm::CallInst* call : *calls) {
    if (const llvm::StringRef obstacle = ObstacleIn(*call); !obstacle.empty()) {
      return ErrorAtUse(*call->getFunction(), "this construct calls printf with " + obstacle +
                                                  ", which an AMD GPU cannot print");
    }
    // LLVM's code continues at the end of a block that has no terminator.
    llvm::BasicBlock* before = call->getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(call);
    before->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(before);
    llvm::Value* result = llvm::emitAMDGPUPrintfCall(
        builder, llvm::to_vector_of<llvm::Value*>(call->args()), /*isBuffered=*/false);
    builder.CreateBr(after);
    if (!call->use_empty()) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
  return llvm::Error::success();
}

// As in "__ocml_sin_f32" for "sinf".
std::string NameInOcml(llvm::StringRef name) {
  const bool is_single = name.ends_with("f") && codegen::IsDeviceMathFunction(name.drop_back());
  return ("__ocml_" + (is_single ? name.drop_back() + "_f32" : name + "_f64")).str();
}

llvm::Function* FirstWanted(llvm::Module& device, llvm::StringRef prefix) {
  for (llvm::Function& function : device) {
    if (function.isDeclaration() && !function.use_empty() &&
        function.getName().starts_with(prefix)) {
      return &function;
    }
  }
  return nullptr;
}

// The libraries choose their code by these.
void DefineControls(llvm::Module& device, const Settings& settings) {
  const llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(settings.processor);
  const std::pair<const char*, unsigned> controls[] = {
      {"__oclc_ABI_version", 100 * settings.code_object_version},
      {"__oclc_ISA_version", 1000 * isa.Major + 100 * isa.Minor + isa.Stepping},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_daz_opt", 0},
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0},
      {"__oclc_wavefrontsize64", settings.wavefront_size == 64 ? 1 : 0},
      {"__oclc_wavefrontsize_log2", std::countr_zero(settings.wavefront_size)},
  };
  for (const auto& [name, value] : controls) {
    if (llvm::GlobalVariable* control = device.getNamedGlobal(name)) {
      control->setInitializer(llvm::ConstantInt::get(control->getValueType(), value));
    }
  }
}

}  // namespace

llvm::Error AdaptLibraryCalls(llvm::Module& device) {
  const llvm::MemoryBufferRef bitcode({kLibraryBitcode, kLibraryBitcodeSize}, "ROCm's adapters");
  auto adapters = llvm::getLazyBitcodeModule(bitcode, device.getContext());
  if (!adapters) return adapters.takeError();
  for (llvm::Function& function : llvm::make_early_inc_range(device)) {
    if (!function.isDeclaration() || function.use_empty()) continue;
    const std::string name = function.getName().str();
    if (name == "printf") {
      if (llvm::Error error = LowerPrintf(function)) return error;
    } else if ((*adapters)->getFunction(kAdapterPrefix + name) != nullptr) {
      function.setName(kAdapterPrefix + name);
    } else if (codegen::IsDeviceMathFunction(name)) {
      function.setName(NameInOcml(name));
    }
  }
  if (llvm::Error error = codegen::LinkBitcode(device, std::move(*adapters))) return error;
  for (llvm::Function& function : device) {
    for (const char* attribute : kHostAttributes) function.removeFnAttr(attribute);
  }
  return llvm::Error::success();
}

llvm::Error LinkRocmLibraries(llvm::Module& device, const Settings& settings) {
  constexpr std::pair<const char*, const char*> kLibraries[] = {
      {"ocml", "calls a math function"}, {"ockl", "can print, allocate or stop with a message"}};
  for (const auto& [name, use] : kLibraries) {
    const std::string prefix = std::string("__") + name + "_";
    llvm::Function* wanted = FirstWanted(device, prefix);
    if (wanted == nullptr) continue;
    if (!settings.libraries.ok()) {
      return ErrorAtUse(*wanted, llvm::Twine("this construct ") + use + ", and hetc " +
                                     plugins::MessageOf(settings.libraries.status()));
    }
    const std::string path = *settings.libraries + "/" + name + ".bc";
    if (llvm::Error error = codegen::LinkBitcodeFile(device, path)) return error;
    if (llvm::Function* missing = FirstWanted(device, prefix)) {
      return ErrorAtUse(*missing, "this construct needs '" + missing->getName() + "', which '" +
                                      path + "' lacks; install a newer ROCm");
    }
  }
  DefineControls(device, settings);
  for (llvm::Function& function : device) {
    // They are long, and wait for the host.
    if (function.getName().starts_with("__ockl_printf_") ||
        function.getName().starts_with("__ockl_dm_")) {
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
      function.addFnAttr(llvm::Attribute::NoInline);
    }
  }
  return llvm::Error::success();
}

}  // namespace hetc::amdgpu
