#include "plugins/toolkits/cuda_toolkit.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include "plugins/status.h"

namespace hetc::plugins {

std::optional<CudaToolkit> CudaToolkit::At(llvm::StringRef root) {
  CudaToolkit toolkit;
  toolkit.root_ = root;
  if (!llvm::sys::fs::exists(toolkit.Libdevice()) ||
      !llvm::sys::fs::can_execute(toolkit.Tool("ptxas"))) {
    return std::nullopt;
  }
  return toolkit;
}

llvm::Expected<std::optional<CudaToolkit>> CudaToolkit::Find(llvm::StringRef path) {
  if (path == "none") return std::nullopt;
  if (!path.empty()) {
    if (std::optional<CudaToolkit> toolkit = At(path)) return toolkit;
    return llvm::createStringError("no CUDA toolkit at '" + path +
                                   "': it needs bin/ptxas and nvvm/libdevice/libdevice.10.bc; "
                                   "install one there, or correct --cuda-path=");
  }
  std::vector<std::string> roots;
  if (const auto named = llvm::sys::Process::GetEnv("CUDA_PATH")) roots.push_back(*named);
  llvm::SmallString<128> ptxas;
  if (const auto found = llvm::sys::findProgramByName("ptxas");
      found && !llvm::sys::fs::real_path(*found, ptxas)) {
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(ptxas)).str());
  }
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  for (const std::string& root : roots) {
    if (std::optional<CudaToolkit> toolkit = At(root)) return toolkit;
  }
  return std::nullopt;
}

absl::StatusOr<CudaToolkit> CudaToolkit::Require(const Invocation& invocation) {
  std::optional<CudaToolkit> toolkit;
  HETC_RETURN_IF_ERROR(
      ToStatus(Find(invocation.Value("--cuda-path=").value_or("")).moveInto(toolkit)));
  if (toolkit) return *toolkit;
  return Failure(
      "cannot find a CUDA toolkit: install NVIDIA's, and if it is not in /usr/local/cuda "
      "name it with --cuda-path= or CUDA_PATH");
}

absl::StatusOr<Words> CudaToolkit::FlagsForClang(const Invocation& invocation) {
  const absl::StatusOr<CudaToolkit> toolkit = Require(invocation);
  if (toolkit.ok()) {
    // Clang warns of any toolkit that is newer than itself, and does not know where CUDA 13 has
    // Thrust, CUB and libcu++.
    return Words{"--cuda-path=" + toolkit->root_, "-Wno-unknown-cuda-version", "-idirafter",
                 toolkit->root_ + "/include/cccl"};
  }
  if (invocation.Has("--no-offload-inc") && invocation.Has("--no-offloadlib")) return Words();
  return toolkit.status();
}

std::string CudaToolkit::LibraryFolder() const {
  return root_ + (llvm::sys::fs::exists(root_ + "/lib64") ? "/lib64" : "/lib");
}

llvm::Expected<std::string> CudaToolkit::Assemble(llvm::StringRef ptx, const DeviceLink& link,
                                                  llvm::ArrayRef<std::string> options) const {
  const std::string ptxas = Tool("ptxas");
  const std::string source = link.file_prefix + ".ptx";
  const std::string cubin = link.file_prefix + ".cubin";
  if (llvm::Error error = llvm::writeToOutput(source, [&](llvm::raw_ostream& stream) {
        stream << ptx;
        return llvm::Error::success();
      })) {
    return error;
  }
  llvm::SmallVector<llvm::StringRef> command = {ptxas, "--gpu-name", link.arch,
                                                "-o",  cubin,        source};
  command.append(options.begin(), options.end());
  if (link.verbose) {
    command.push_back("-v");
    for (const llvm::StringRef word : command) {
      llvm::sys::printArg(llvm::errs() << ' ', word, /*Quote=*/true);
    }
    llvm::errs() << '\n';
  }
  if (!RunProgram(Words(command.begin(), command.end()))) {
    return llvm::createStringError("'" + ptxas + "' failed for " + link.arch);
  }
  const auto contents = llvm::MemoryBuffer::getFile(cubin);
  if (!contents) return llvm::createFileError(cubin, contents.getError());
  return (*contents)->getBuffer().str();
}

std::vector<std::string> InstalledNvidiaArchs() {
  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  auto driver = llvm::sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1");
  if (!driver.isValid()) return {};
  auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    auto* entry = reinterpret_cast<int (*)(Arguments...)>(driver.getAddressOfSymbol(name));
    return entry != nullptr && entry(arguments...) == 0;
  };
  int count = 0;
  if (!call("cuInit", 0U) || !call("cuDeviceGetCount", &count)) return {};
  std::vector<std::string> archs;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    if (call("cuDeviceGet", &device, ordinal) &&
        call("cuDeviceGetAttribute", &major, kMajor, device) &&
        call("cuDeviceGetAttribute", &minor, kMinor, device)) {
      archs.push_back("sm_" + std::to_string(10 * major + minor));
    }
  }
  return archs;
}

}  // namespace hetc::plugins
