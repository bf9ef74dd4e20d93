// The `spirv64` arch: kernels as SPIR-V, for any OpenCL device with generic and shared virtual
// addresses.

#include <memory>

#include "codegen/device_code.h"
#include "codegen/kernel_form.h"
#include "codegen/optimize.h"
#include "llvm/IR/DebugInfo.h"
#include "plugins/actions.h"
#include "plugins/status.h"
#include "plugins/target.h"
#include "plugins/targets/lowering/callers.h"
#include "plugins/targets/lowering/code_generator.h"
#include "plugins/targets/spirv/steps.h"
#include "plugins/targets/spirv/writer.h"
#include "runtime/opencl/kernel_abi.h"

namespace hetc::plugins::spirv {
namespace {

namespace abi = runtime::opencl;

constexpr llvm::StringLiteral kArch = "spirv64";

class OpenClGpu : public codegen::GpuTarget {
 public:
  HetcDeviceType DeviceType() const override { return kHetcDeviceOpenCl; }
  codegen::DeviceFamily Family() const override { return codegen::DeviceFamily::kOther; }
  unsigned WarpSize() const override { return abi::kWarpSize; }

  llvm::Value* EmitIndex(llvm::IRBuilderBase& builder, Index index,
                         unsigned dimension) const override {
    return EmitQuery(builder, kIndexMarker, builder.getInt32Ty(),
                     {builder.getInt32(static_cast<unsigned>(index)), builder.getInt32(dimension)});
  }

  void EmitBlockBarrier(llvm::IRBuilderBase& builder) const override {
    EmitMarker(builder, kBlockBarrierMarker, builder.getVoidTy(), {})->setConvergent();
  }

  void EmitWarpBarrier(llvm::IRBuilderBase& builder) const override {
    EmitMarker(builder, kWarpBarrierMarker, builder.getVoidTy(), {})->setConvergent();
  }

  llvm::Value* EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                           llvm::Value* source) const override {
    llvm::CallInst* call = EmitMarker(builder, kShuffleMarker, value->getType(), {value, source});
    call->setConvergent();
    call->setOnlyAccessesInaccessibleMemory();
    return call;
  }

  llvm::Value* EmitSharedMemory(llvm::IRBuilderBase& builder) const override {
    llvm::Value* start = EmitQuery(builder, kSharedMarker, builder.getPtrTy(), {});
    llvm::Value* padding =
        builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty())),
                          abi::kSharedAlignment - 1);
    return builder.CreateInBoundsPtrAdd(start, padding);
  }

 private:
  static llvm::CallInst* EmitMarker(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                    llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::CallInst* call = codegen::EmitCall(builder, name, result, operands);
    call->getCalledFunction()->addFnAttr(codegen::kProvidedAttribute);
    return call;
  }

  static llvm::Value* EmitQuery(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::CallInst* call = EmitMarker(builder, name, result, operands);
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return call;
  }
};

// Only a kernel itself can run in rounds.
void InlineBarriers(llvm::Module& device) {
  const codegen::ConstantSet waiting =
      Reaching({device.getFunction(kBlockBarrierMarker), device.getFunction(kWarpBarrierMarker),
                device.getFunction(kShuffleMarker)});
  for (llvm::Function& function : device) {
    if (waiting.contains(&function) && !function.isDeclaration() && !codegen::IsKernel(function)) {
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
}

// What the instruction needs, in the user's terms as far as that goes.
std::string Describe(const llvm::Instruction& instruction) {
  const auto is_short = [](const llvm::Value* value) {
    return value->getType()->getScalarType()->is16bitFPTy();
  };
  if (is_short(&instruction) || llvm::any_of(instruction.operand_values(), is_short)) {
    return "uses 16-bit floating-point arithmetic";
  }
  if (instruction.isAtomic()) return "uses an atomic operation on more than 64 bits";
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return "calls '" + call->getCalledOperand()->getName().str() + "'";
  }
  return "uses LLVM's '" + std::string(instruction.getOpcodeName()) + "' on such a type";
}

template <typename T>
std::string BytesOf(llvm::ArrayRef<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// The image's binary (runtime/opencl/kernel_abi.h), and the SPIR-V in it.
struct Image {
  std::string binary;
  std::string spirv;
};

llvm::Expected<Image> WriteImage(const codegen::DeviceProgram& program) {
  const llvm::Module& device = *program.device;
  const auto library = [&](const char* name) {
    return device.getFunction(std::string(kLibraryPrefix) + name);
  };
  Output output = {StaticData(device.getDataLayout())};
  const codegen::ConstantSet reporting =
      Reaching({library("printf"), device.getFunction(kSiteMarker)});
  std::string reports;
  for (const codegen::MappedKernel& facts : program.kernels) {
    const llvm::Function* kernel = device.getFunction(facts.symbol);
    output.IdOf(*kernel);
    reports.push_back(reporting.contains(kernel) ? 1 : 0);
  }
  for (size_t i = 0; i < output.functions.size(); ++i) {
    const bool is_kernel = i < program.kernels.size();
    const llvm::Instruction* obstacle =
        WriteFunction(output, *output.functions.begin()[i].first,
                      (is_kernel ? abi::kEntryPrefix : "hetc_function_") + std::to_string(i),
                      is_kernel ? &program.kernels[i] : nullptr);
    if (obstacle != nullptr) {
      return ErrorAtUse(*obstacle->getFunction(),
                        "this construct " + Describe(*obstacle) + ", which OpenCL does not have");
    }
  }
  Image image = {.spirv = output.binary.Bytes()};
  const abi::ImageHeader header = {
      image.spirv.size(), output.data.Bytes().size(),
      static_cast<uint32_t>(output.data.Addresses().size()),
      (output.binary.Requires(spv::CapabilityFloat64) ? abi::kNeedsDoubles : 0U) |
          (output.binary.Requires(spv::CapabilityInt64Atomics) ? abi::kNeedsWideAtomics : 0U) |
          (output.functions.contains(library("malloc")) ? abi::kNeedsHeap : 0U)};
  image.binary = BytesOf(llvm::ArrayRef(header)) + image.spirv + output.data.Bytes() +
                 BytesOf(llvm::ArrayRef(output.data.Addresses())) + reports;
  return image;
}

llvm::Expected<Image> Compile(codegen::DeviceProgram& program, const OpenClGpu& gpu,
                              bool prints_assembly) {
  llvm::Module& device = *program.device;
  llvm::StripDebugInfo(device);
  if (llvm::Error error = LinkLibrary(device)) return error;
  InlineBarriers(device);
  // The driver optimises too, but without the languages' rules on aliasing.
  codegen::RunPasses(device,
                     "always-inline,cgscc(inline,function(sroa,early-cse<memssa>,"
                     "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm))),"
                     "function(lower-constant-intrinsics,expand-reductions,adce,simplifycfg)");
  SimplifyCalls(device);
  // The library was kept whole, for the steps that call it.
  InternalizeAllButKernels(device);
  codegen::RunPasses(device, "globaldce");
  LowerTraps(device);
  for (codegen::MappedKernel& kernel : program.kernels) {
    RunInRounds(*device.getFunction(kernel.symbol), gpu, kernel);
  }
  for (llvm::Function& function : device) {
    if (function.isDeclaration()) continue;
    codegen::RunPasses(function,
                       "scalarizer<variable-insert-extract>,lower-switch,unreachableblockelim");
    GiveCyclesOneEntry(function, gpu);
    ExpandOperations(function);
    SplitIntoParts(function);
  }
  if (prints_assembly) llvm::errs() << device;
  if (llvm::Error error = VerifyDeviceCode(device, "OpenCL")) return error;
  return WriteImage(program);
}

class SpirvTarget : public Target {
 public:
  llvm::StringRef Name() const override { return "spirv"; }
  llvm::StringRef Description() const override { return "OpenCL devices, through SPIR-V"; }
  bool Claims(llvm::StringRef arch) const override { return arch.starts_with("spirv"); }
  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override {
    if (arch == kArch) return arch.str();
    return absl::NotFoundError("unknown SPIR-V arch '" + arch.str() + "'");
  }
  std::vector<std::string> Archs() const override { return {kArch.str()}; }
  bool HasDeviceCode() const override { return true; }

  absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const DeviceLink& link) const override {
    const OpenClGpu gpu;
    llvm::Expected<codegen::DeviceProgram> program =
        codegen::LinkDeviceProgram(link.bitcode, gpu, *link.context, *link.host);
    if (!program) return ToStatus(program.takeError());
    HETC_RETURN_IF_ERROR(link.run_passes(*program->device));
    llvm::Expected<Image> image = Compile(*program, gpu, link.prints_assembly);
    if (!image) return ToStatus(image.takeError());
    if (link.save_temps) HETC_RETURN_IF_ERROR(WriteFile(link.file_prefix + ".spv", image->spirv));
    codegen::AddImage(*program, gpu, {.arch = link.arch, .binary = image->binary});
    return std::move(program->host);
  }
};

}  // namespace
}  // namespace hetc::plugins::spirv

extern "C" void hetc_plugin_spirv(hetc::plugins::Registrar& registrar) {
  registrar.AddTarget(std::make_unique<hetc::plugins::spirv::SpirvTarget>());
}
