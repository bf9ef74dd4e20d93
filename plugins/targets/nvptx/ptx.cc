#include "plugins/targets/nvptx/ptx.h"

#include <algorithm>
#include <memory>

#include "codegen/device_library/link_bitcode.h"
#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Target/TargetMachine.h"
#include "plugins/targets/lowering/callers.h"
#include "plugins/targets/lowering/code_generator.h"
#include "plugins/targets/nvptx/circular_data.h"

namespace hetc::plugins {
namespace {

namespace Intrinsic = llvm::Intrinsic;

constexpr uint32_t kWholeWarp = 0xffffffff;
constexpr unsigned kFirstPtxWithAlloca = 73;

void MakeEntry(llvm::Function& function, const codegen::MappedKernel& kernel) {
  llvm::LLVMContext& context = function.getContext();
  function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  function.addFnAttr("nvvm.maxntid", std::to_string(kernel.max_threads));
  function.addParamAttr(0, llvm::Attribute::getWithByValType(
                               context, llvm::ArrayType::get(llvm::Type::getInt8Ty(context),
                                                             kernel.parameter_bytes)));
  function.addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(8)));
}

// The device's printf takes its arguments as one structure.
llvm::Error LowerPrintf(llvm::Module& device) {
  llvm::Function* printf = device.getFunction("printf");
  if (printf == nullptr) return llvm::Error::success();
  auto calls = OnlyCallsOf(*printf);
  if (!calls) return calls.takeError();
  for (llvm::CallInst* call : *calls) {
    llvm::SmallVector<llvm::Type*> types;
    for (llvm::Value* value : llvm::drop_begin(call->args())) types.push_back(value->getType());
    llvm::Type* packed = llvm::StructType::get(device.getContext(), types);
    llvm::IRBuilder<> builder(call);
    llvm::Value* buffer =
        codegen::StackBlock(builder, device.getDataLayout().getTypeAllocSize(packed), 8);
    for (unsigned i = 0; i < types.size(); ++i) {
      builder.CreateStore(call->getArgOperand(i + 1), builder.CreateStructGEP(packed, buffer, i));
    }
    call->replaceAllUsesWith(
        codegen::EmitCall(builder, "vprintf", call->getType(), {call->getArgOperand(0), buffer}));
    call->eraseFromParent();
  }
  return llvm::Error::success();
}

llvm::Error LinkLibdevice(llvm::Module& device, llvm::StringRef path) {
  std::string needed;
  for (llvm::Function& function : llvm::make_early_inc_range(device)) {
    if (!function.isDeclaration() || function.use_empty() ||
        !codegen::IsDeviceMathFunction(function.getName())) {
      continue;
    }
    needed = function.getName();
    if (path.empty()) {
      return ErrorAtUse(
          function,
          "this construct calls '" + needed +
              "', which needs libdevice: install the CUDA toolkit, or name it with --cuda-path=");
    }
    // `long` is `long long` here.
    const bool is_long = needed.starts_with("lrint") || needed.starts_with("lround");
    function.replaceAllUsesWith(device
                                    .getOrInsertFunction((is_long ? "__nv_l" : "__nv_") + needed,
                                                         function.getFunctionType())
                                    .getCallee());
  }
  if (needed.empty()) return llvm::Error::success();
  if (llvm::Error error = codegen::LinkBitcodeFile(device, path)) return error;
  InternalizeAllButKernels(device);
  return llvm::Error::success();
}

// As a routine with an array of run-time size does, if it cannot be inlined.
bool MovesStackPointer(const llvm::Function& function) {
  if (function.getIntrinsicID() == Intrinsic::stacksave) return !function.use_empty();
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& step) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&step);
    return variable != nullptr && !variable->isStaticAlloca();
  });
}

}  // namespace

llvm::Value* NvidiaGpu::EmitIndex(llvm::IRBuilderBase& builder, Index index,
                                  unsigned dimension) const {
  constexpr const char* kRegisters[] = {"tid", "ntid", "ctaid", "nctaid"};
  const std::string name = std::string("llvm.nvvm.read.ptx.sreg.") +
                           kRegisters[static_cast<size_t>(index)] + "." + "xyz"[dimension];
  return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name), {});
}

void NvidiaGpu::EmitBlockBarrier(llvm::IRBuilderBase& builder) const {
  // Not the aligned form: after a guard, a warp's threads may arrive apart.
  builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {builder.getInt32(0)});
}

void NvidiaGpu::EmitWarpBarrier(llvm::IRBuilderBase& builder) const {
  builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(kWholeWarp)});
}

llvm::Value* NvidiaGpu::EmitShuffle(llvm::IRBuilderBase& builder, llvm::Value* value,
                                    llvm::Value* source) const {
  return builder.CreateIntrinsic(
      Intrinsic::nvvm_shfl_sync_idx_i32,
      {builder.getInt32(kWholeWarp), value, source, builder.getInt32(WarpSize() - 1)});
}

llvm::Value* NvidiaGpu::EmitSharedMemory(llvm::IRBuilderBase& builder) const {
  return codegen::EmitDynamicSharedMemory(builder, llvm::NVPTXAS::ADDRESS_SPACE_SHARED);
}

llvm::Expected<std::string> CompileToPtx(codegen::DeviceProgram& program, llvm::StringRef arch,
                                         unsigned ptx_version, llvm::StringRef libdevice) {
  llvm::Module& device = *program.device;
  codegen::SimplifyLibraryCalls(device);
  if (llvm::any_of(device, MovesStackPointer)) {
    ptx_version = std::max(ptx_version, kFirstPtxWithAlloca);
  }
  std::unique_ptr<llvm::TargetMachine> machine;
  if (llvm::Error error =
          CreateGpuMachine("nvptx64-nvidia-cuda", arch, "+ptx" + std::to_string(ptx_version))
              .moveInto(machine)) {
    return error;
  }
  device.setTargetTriple(machine->getTargetTriple());
  device.setDataLayout(machine->createDataLayout());
  for (const codegen::MappedKernel& kernel : program.kernels) {
    MakeEntry(*device.getFunction(kernel.symbol), kernel);
  }
  if (llvm::Error error = LowerPrintf(device)) return error;
  if (llvm::Error error = LinkLibdevice(device, libdevice)) return error;
  codegen::RunPasses(device, "default<O3>", machine.get());
  OpenCircularData(device);
  return GenerateCode(device, *machine, llvm::CodeGenFileType::AssemblyFile);
}

}  // namespace hetc::plugins
