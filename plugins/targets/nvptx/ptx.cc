#include "plugins/targets/nvptx/ptx.h"

#include <memory>

#include "codegen/kernel_form.h"
#include "codegen/math_calls.h"
#include "codegen/optimize.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Target/TargetMachine.h"
#include "plugins/targets/nvptx/circular_data.h"

namespace hetc::plugins {
namespace {

namespace Intrinsic = llvm::Intrinsic;

constexpr uint32_t kWholeWarp = 0xffffffff;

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
void LowerPrintf(llvm::Module& device) {
  llvm::Function* printf = device.getFunction("printf");
  if (printf == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(printf->users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr) continue;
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
}

llvm::Error LinkLibdevice(llvm::Module& device, llvm::StringRef path) {
  std::string needed;
  for (llvm::Function& function : llvm::make_early_inc_range(device)) {
    if (!function.isDeclaration() || function.use_empty() ||
        !codegen::IsDeviceMathFunction(function.getName())) {
      continue;
    }
    needed = function.getName();
    // `long` is `long long` here.
    const bool is_long = needed.starts_with("lrint") || needed.starts_with("lround");
    function.replaceAllUsesWith(device
                                    .getOrInsertFunction((is_long ? "__nv_l" : "__nv_") + needed,
                                                         function.getFunctionType())
                                    .getCallee());
  }
  if (needed.empty()) return llvm::Error::success();
  if (path.empty()) {
    return llvm::createStringError("a kernel calls '" + needed +
                                   "', which needs libdevice: install the CUDA toolkit, or name it "
                                   "with --cuda-path=");
  }
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return llvm::createFileError(path, file.getError());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), device.getContext());
  if (!library) return llvm::createFileError(path, library.takeError());
  (*library)->setTargetTriple(device.getTargetTriple());
  (*library)->setDataLayout(device.getDataLayout());
  if (llvm::Linker::linkModules(device, std::move(*library), llvm::Linker::LinkOnlyNeeded)) {
    return llvm::createStringError("cannot link " + path);
  }
  for (llvm::Function& function : device) {
    if (!function.isDeclaration() && !codegen::IsKernel(function)) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  return llvm::Error::success();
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
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string reason;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, reason);
  if (target == nullptr) return llvm::createStringError(reason);
  const std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      triple, arch, "+ptx" + std::to_string(ptx_version), llvm::TargetOptions(), std::nullopt,
      std::nullopt, llvm::CodeGenOptLevel::Aggressive));

  llvm::Module& device = *program.device;
  codegen::SimplifyLibraryCalls(device);
  device.setTargetTriple(triple);
  device.setDataLayout(machine->createDataLayout());
  for (const codegen::MappedKernel& kernel : program.kernels) {
    MakeEntry(*device.getFunction(kernel.symbol), kernel);
  }
  LowerPrintf(device);
  if (llvm::Error error = LinkLibdevice(device, libdevice)) return error;
  codegen::RunPasses(device, "default<O3>", machine.get());
  OpenCircularData(device);

  llvm::SmallString<0> ptx;
  llvm::raw_svector_ostream stream(ptx);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(device);
  return ptx.str().str();
}

}  // namespace hetc::plugins
