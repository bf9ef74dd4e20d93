#include "plugins/targets/emu/emu_toolchain.h"

#include <memory>
#include <utility>

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "plugins/kinds/kernel_runtime/kernel_runtime.h"
#include "plugins/status.h"
#include "plugins/targets/emu/translate/translate.h"

namespace hetc::plugins {
namespace {

// runtime/emu_api, in place of the vendors' libraries.
class StandIn final : public SharedRuntime {
 public:
  std::vector<Step> Steps() const override { return {}; }

  LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const override {
    LinkInputs inputs = {.runtime = WholeArchive(resources + "/libhetc_emu.a")};
    // With them, a call that emu lacks would link, and then look for a GPU.
    for (const std::string name : {"cudart", "cudart_static", "cudadevrt", "cuda", "amdhip64"}) {
      llvm::append_values(inputs.replaced, "-l" + name, "lib" + name + ".so", "lib" + name + ".a");
    }
    if (output != LinkOutput::kExecutable) return inputs;
    // Shared libraries then use this copy, and know the program's streams and allocations.
    for (const std::string prefix : {"cuda", "hip", "__cuda", "__hip"}) {
      inputs.flags.push_back("--export-dynamic-symbol=" + prefix + "[A-Z]*");
    }
    return inputs;
  }
};

absl::StatusOr<std::unique_ptr<llvm::Module>> Parse(llvm::StringRef bitcode,
                                                    llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bitcode, "the device code for emu"}, context);
  if (!module) return ToStatus(module.takeError());
  return std::move(*module);
}

}  // namespace

// Both have warps of 32 lanes. HIP 5's headers know of no later processor that has.
DeviceCompile EmuToolchain::Describe(llvm::StringRef arch) const {
  const bool is_amd = vendor_ == Vendor::kAmd;
  return {.arch = arch.str(),
          .triple = is_amd ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda",
          .processor = is_amd ? "gfx1030" : "sm_80",
          .type = kBitcodeType,
          .links_bitcode = true};
}

absl::StatusOr<Words> EmuToolchain::FlagsForPass(llvm::StringRef arch,
                                                 const Invocation& invocation) const {
  if (invocation.Flag("-mwavefrontsize64", "-mno-wavefrontsize64")) {
    return Failure("'emu' has 32 lanes in a wavefront, so it cannot take -mwavefrontsize64");
  }
  if (arch != target_.Name()) {
    return Failure("the arch '" + arch +
                   "' is for OpenACC and plain loops; CUDA and HIP take 'emu'");
  }
  // Errors and traces need the lines in any case.
  const bool debugs = !invocation.LastOf({"-g", "-g2", "-g3", "-ggdb"}).empty();
  Words flags = {"-nogpulib", "-Xclang", "-disable-llvm-passes", "-Xclang",
                 debugs ? "-debug-info-kind=constructor" : "-debug-info-kind=line-tables-only"};
  // Without libdevice, Clang would expect the launch calls of CUDA 9.
  if (vendor_ == Vendor::kNvidia) llvm::append_values(flags, "-Xclang", "-target-sdk-version=12.0");
  return flags;
}

Words EmuToolchain::FlagsForAllPasses(llvm::StringRef resources) const {
  if (vendor_ == Vendor::kAmd) return {};
  return {"-include", (resources + "/emu_managed.h").str()};
}

absl::StatusOr<std::vector<File>> EmuToolchain::MakeImage(ActionBuilder& builder,
                                                          const DeviceCode& code) const {
  if (code.files.size() != 1 || code.files.front().type != kBitcodeType) {
    return Failure("device code for 'emu' must be bitcode");
  }
  HETC_ASSIGN_OR_RETURN(
      image, builder.RunJob("backend", code.files, builder.NewFile("image", ".host.bc"), target_));
  return std::vector{image};
}

absl::Status EmuToolchain::RunJob(const Job& job) {
  llvm::LLVMContext context;
  HETC_ASSIGN_OR_RETURN(bitcode, ReadFile(job.inputs.front()));
  HETC_ASSIGN_OR_RETURN(device, Parse(bitcode, context));
  HETC_RETURN_IF_ERROR(ToStatus(emu::Translate(*device, job.host)));
  std::string image;
  llvm::raw_string_ostream out(image);
  llvm::WriteBitcodeToFile(*device, out);
  return WriteFile(job.output, image);
}

absl::Status EmuToolchain::AdoptFatBinary(llvm::GlobalVariable& fat_binary) const {
  llvm::Module& host = *fat_binary.getParent();
  const auto* bytes = llvm::dyn_cast<llvm::ConstantDataArray>(fat_binary.getInitializer());
  HETC_ASSIGN_OR_RETURN(
      image, Parse(bytes != nullptr ? bytes->getRawDataValues() : "", host.getContext()));
  image->setTargetTriple(host.getTargetTriple());
  if (image->getNamedGlobal(emu::kTableName) == nullptr ||
      llvm::Linker::linkModules(host, std::move(image))) {
    return Failure("cannot add the device code for 'emu' to the host's");
  }
  llvm::GlobalVariable* table = host.getNamedGlobal(emu::kTableName);
  table->setLinkage(llvm::GlobalValue::InternalLinkage);
  fat_binary.replaceAllUsesWith(table);
  fat_binary.eraseFromParent();
  return absl::OkStatus();
}

std::vector<const SharedRuntime*> EmuToolchain::Runtimes() const {
  static const StandIn stand_in;
  return {&stand_in, &KernelRuntime()};
}

}  // namespace hetc::plugins
