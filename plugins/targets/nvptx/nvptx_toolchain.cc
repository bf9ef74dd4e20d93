#include "plugins/targets/nvptx/nvptx_toolchain.h"

#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "plugins/status.h"
#include "plugins/toolkits/cuda_toolkit.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kCubinType = "cubin";

bool IncludesPtx(const std::string& arch, const Invocation& invocation) {
  auto lists = [&](const char* option) {
    const Words archs = invocation.Values(option);
    return llvm::is_contained(archs, arch) || llvm::is_contained(archs, "all");
  };
  constexpr const char* kYes = "--cuda-include-ptx=";
  constexpr const char* kNo = "--no-cuda-include-ptx=";
  if (lists(kNo)) return lists(kYes) && invocation.Flag(kYes, kNo);
  return lists(kYes) || arch == kPortableNvidiaArch;
}

bool NeedsDeviceRuntime(const DeviceCode& code) {
  return llvm::any_of(code.undefined,
                      [](llvm::StringRef name) { return name.ltrim('_').starts_with("cuda"); });
}

// As libomptarget takes them: one cubin for each arch.
class CubinToolchain : public DeviceToolchain {
 public:
  DeviceCompile Describe(llvm::StringRef arch) const override {
    return {.arch = arch.str(),
            .triple = "nvptx64-nvidia-cuda",
            .processor = arch.str(),
            .type = kAssemblyType};
  }

  absl::StatusOr<Words> FlagsForPass(llvm::StringRef arch,
                                     const Invocation& invocation) const override {
    HETC_ASSIGN_OR_RETURN(flags, CudaToolkit::FlagsForClang(invocation));
    // Clang asks for no later PTX than that of the toolkits that it knows.
    if (arch.starts_with("sm_110")) flags.emplace_back("--cuda-feature=+ptx90");
    return flags;
  }

  std::string ObjectSuffix() const override { return ".cubin"; }

  absl::StatusOr<File> MakeRelocatable(ActionBuilder& builder,
                                       const DeviceCode& code) const override {
    return Assemble(builder, code, builder.NewFile(kObjectType, ".o"), {"-c"});
  }

  absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                              const DeviceCode& code) const override {
    const File& first = code.files.front();
    const bool is_whole = code.files.size() == 1 && first.type == kAssemblyType &&
                          !NeedsDeviceRuntime(code) &&
                          UsersLinkerFlags(code.arch, builder.invocation()).empty();
    HETC_ASSIGN_OR_RETURN(cubin,
                          is_whole ? Assemble(builder, code, builder.NewFile(kCubinType, ".o"), {})
                                   : Link(builder, code));
    if (is_whole && IncludesPtx(code.arch, builder.invocation())) return std::vector{cubin, first};
    return std::vector{cubin};
  }

 private:
  static absl::StatusOr<File> Assemble(ActionBuilder& builder, const DeviceCode& code,
                                       const File& cubin, const Words& flags) {
    const Invocation& invocation = builder.invocation();
    HETC_ASSIGN_OR_RETURN(toolkit, CudaToolkit::Require(invocation));
    Words command = {invocation.Value("--ptxas-path=").value_or(toolkit.Tool("ptxas")), "-m64"};
    if (code.debug == DeviceCode::Debug::kFull) {
      // It does not optimise code that has debug information.
      llvm::append_values(command, "-g", "--dont-merge-basicblocks", "--return-at-end");
    } else {
      command.push_back("-O" + std::to_string(code.optimization_level));
    }
    if (code.debug == DeviceCode::Debug::kLines) command.emplace_back("-lineinfo");
    const File& ptx = code.files.front();
    llvm::append_values(command, "--gpu-name", code.arch, "--output-file", cubin.path, ptx.path);
    llvm::append_range(command, flags);
    llvm::append_range(command, invocation.Values("-Xcuda-ptxas"));
    return builder.RunTool("assembler", ptx, cubin, command);
  }

  absl::StatusOr<File> Link(ActionBuilder& builder, const DeviceCode& code) const {
    HETC_ASSIGN_OR_RETURN(toolkit, CudaToolkit::Require(builder.invocation()));
    std::vector<File> objects = code.files;
    if (objects.front().type == kAssemblyType) {
      HETC_ASSIGN_OR_RETURN(
          object, Assemble(builder, code, builder.NewFile(kObjectType, ".lto.cubin"), {"-c"}));
      objects.front() = object;
    }
    const File cubin = builder.NewFile(kCubinType, ".cubin");
    Words command = {toolkit.Tool("nvlink"),        "-arch", code.arch, "-o", cubin.path,
                     "-L" + toolkit.LibraryFolder()};
    for (const File& object : objects) command.push_back(object.path);
    if (NeedsDeviceRuntime(code)) command.emplace_back("-lcudadevrt");
    llvm::append_range(command, UsersLinkerFlags(code.arch, builder.invocation()));
    return builder.RunTool("linker", objects, cubin, command);
  }
};

class CudaToolchain final : public CubinToolchain {
 public:
  absl::StatusOr<File> MakeFatBinary(ActionBuilder& builder,
                                     llvm::ArrayRef<File> images) const override {
    const Invocation& invocation = builder.invocation();
    HETC_ASSIGN_OR_RETURN(toolkit, CudaToolkit::Require(invocation));
    const File fat_binary = builder.NewFile("cuda-fatbin", FatBinarySuffix());
    Words command = {toolkit.Tool("fatbinary"), "-64", "--create", fat_binary.path};
    for (const File& image : images) {
      if (image.type != kCubinType && image.type != kAssemblyType) {
        return Failure("a CUDA fat binary holds only cubins and PTX");
      }
      command.push_back(std::string("--image3=kind=") + (image.type == kCubinType ? "elf" : "ptx") +
                        ",sm=" + image.arch.substr(image.arch.find('_') + 1) + ",file=\"" +
                        image.path + "\"");
    }
    if (invocation.Flag("--offload-compress", "--no-offload-compress")) {
      command.emplace_back("--compress-all");
    }
    llvm::append_range(command, invocation.Values("-Xcuda-fatbinary"));
    return builder.RunTool("fat-binary", images, fat_binary, command);
  }

  // Statically, as nvcc does. It comes last, so a runtime that the user names is taken instead.
  absl::StatusOr<LinkInputs> InputsForLink(LinkOutput output, llvm::StringRef resources,
                                           const Invocation& invocation) const override {
    if (output == LinkOutput::kObject) return LinkInputs();
    HETC_ASSIGN_OR_RETURN(toolkit, CudaToolkit::Require(invocation));
    const std::string folder = toolkit.LibraryFolder();
    return LinkInputs{.flags = {"-L" + folder, "-L" + folder + "/stubs", "-lcudart_static", "-ldl",
                                "-lrt", "-lpthread"}};
  }
};

}  // namespace

const DeviceToolchain* NvptxToolchainFor(llvm::StringRef runtime) {
  static const CubinToolchain cubins;
  static const CudaToolchain fat_binaries;
  if (runtime == "cudart") return &fat_binaries;
  return runtime == "omptarget" ? &cubins : nullptr;
}

}  // namespace hetc::plugins
