// The CUDA offload kind: `.cu` files, for libcudart.

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Frontend/Offloading/OffloadWrapper.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "plugins/kinds/fat_binary/fat_binary_kind.h"
#include "plugins/status.h"
#include "plugins/toolkits/cuda_toolkit.h"

namespace hetc::plugins {
namespace {

// Libraries put it into their symbols' names, so all passes must see all archs.
std::string ArchList(llvm::ArrayRef<DeviceCompile> devices) {
  std::set<unsigned> numbers;
  for (const DeviceCompile& device : devices) {
    llvm::StringRef digits = llvm::StringRef(device.processor).split('_').second;
    if (unsigned number = 0; !digits.consumeInteger(10, number)) numbers.insert(10 * number);
  }
  std::string list;
  for (const unsigned number : numbers) list += (list.empty() ? "" : ",") + std::to_string(number);
  return list;
}

class CudaKind final : public FatBinaryKind {
 public:
  llvm::StringRef Name() const override { return "cuda"; }
  llvm::StringRef Description() const override { return "CUDA C++ (.cu)"; }

  bool IsEnabled() const override { return false; }
  bool Claims(Language language) const override { return false; }
  std::vector<InputType> InputTypes() const override {
    return {{"cuda", {".cu"}, Language::kCxx}, {"cuda-cpp-output", {".cui"}, Language::kCxx}};
  }

  llvm::StringRef RuntimeLibrary() const override { return "cudart"; }
  llvm::StringRef FatBinarySection() const override { return ".nv_fatbin"; }

  absl::StatusOr<Words> FlagsForPass(llvm::ArrayRef<DeviceCompile> devices,
                                     const DeviceCompile* device,
                                     const Invocation& invocation) const override {
    HETC_ASSIGN_OR_RETURN(flags, CudaToolkit::FlagsForClang(invocation));
    llvm::append_values(flags, "--offload-arch=" + DeviceOrFirst(devices, device).processor,
                        "-U__CUDA_ARCH_LIST__", "-D__CUDA_ARCH_LIST__=" + ArchList(devices));
    return flags;
  }

  absl::Status Register(llvm::Module& host, const LinkedImages& linked) const override {
    return ToStatus(llvm::offloading::wrapCudaBinary(
        host, FatBinaryOf(linked), llvm::offloading::getOffloadEntryArray(host), /*Suffix=*/"",
        /*EmitSurfacesAndTextures=*/false));  // CUDA 12 has dropped their references.
  }
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_cuda(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<hetc::plugins::CudaKind>());
}
