// The OpenMP offload kind: `target` constructs in C, C++ and Fortran, for LLVM's libomptarget.
// `-fopenmp` alone stays with Clang and Flang, and runs them on the host.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Frontend/Offloading/OffloadWrapper.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "plugins/device_passes.h"
#include "plugins/offload_kind.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kLibraryFolder = HETC_LLVM_PREFIX "/lib";

constexpr std::array kOptions = {
    Option{"-fopenmp-targets=", Option::Form::kJoined, "<triples>",
           "With -fopenmp, compile target regions for a list of triples"},
    Option{"--offload-targets=", Option::Form::kJoined, "<triples>",
           "The same as -fopenmp-targets="},
};

// The names that a GPU's device library goes by, in options and as a file.
struct Gpu {
  llvm::Triple::ArchType arch;
  llvm::StringLiteral name;
};
constexpr std::array kGpus = {Gpu{llvm::Triple::nvptx64, "nvptx"},
                              Gpu{llvm::Triple::amdgcn, "amdgpu"}};

bool IsSameMachine(llvm::StringRef a, llvm::StringRef b) {
  return llvm::Triple(a).getArch() == llvm::Triple(b).getArch();
}

std::string Package(const LinkedImages::Image& image) {
  llvm::object::OffloadBinary::OffloadingImage binary;
  binary.TheImageKind = llvm::object::IMG_Object;
  binary.TheOffloadKind = llvm::object::OFK_OpenMP;
  binary.StringData["triple"] = image.triple;
  binary.StringData["arch"] = image.processor;
  binary.Image = llvm::MemoryBuffer::getMemBuffer(image.bytes);
  return std::string(llvm::object::OffloadBinary::write(binary));
}

class OpenMpKind final : public OffloadKind, public DevicePasses {
 public:
  llvm::StringRef Name() const override { return "openmp"; }
  llvm::StringRef Description() const override { return "OpenMP target in C, C++ and Fortran"; }
  llvm::ArrayRef<Option> Options() const override { return kOptions; }

  absl::Status TakeOption(const Option& option, llvm::StringRef value) override {
    triples_.clear();
    for (const llvm::StringRef triple : llvm::split(value, ',')) {
      if (!triple.empty()) triples_.push_back(triple.str());
    }
    return absl::OkStatus();
  }

  absl::Status Inspect(const Invocation& invocation, bool has_spare_archs) override {
    if (triples_.empty() && !has_spare_archs) return absl::OkStatus();
    const llvm::StringRef mode = invocation.LastOf({"-fopenmp", "-fopenmp=", "-fno-openmp"});
    enabled_ = mode.starts_with("-fopenmp");
    if (!enabled_ && !triples_.empty()) return Failure("'-fopenmp-targets=' needs '-fopenmp'");
    if (enabled_ && invocation.Value("-fopenmp=") == "libgomp") {
      return Failure(
          "OpenMP offload cannot work with '-fopenmp=libgomp': its device code calls "
          "LLVM's runtime, so use '-fopenmp' or '-fopenmp=libomp'");
    }
    for (const std::string& flag : invocation.Values("-Xopenmp-target")) {
      if (triples_.size() == 1) TakeProcessor(triples_.front(), flag);
    }
    const Words pairs = invocation.Values("-Xopenmp-target=");
    for (size_t i = 0; i + 1 < pairs.size(); i += 2) TakeProcessor(pairs[i], pairs[i + 1]);
    return absl::OkStatus();
  }

  bool IsEnabled() const override { return enabled_; }
  bool Claims(Language language) const override { return language != Language::kOther; }
  const DevicePasses* Passes() const override { return this; }

  Words ChooseArchs(Words requested, const ArchSurvey& survey) const override {
    if (triples_.empty()) return requested;
    llvm::append_range(requested, processors_);
    Words archs;
    for (const std::string& triple : triples_) {
      auto of_triple = [&](Words all) {
        llvm::erase_if(all, [&](const std::string& arch) {
          return survey.TripleOf(arch).empty() || !IsSameMachine(survey.TripleOf(arch), triple);
        });
        return all;
      };
      Words own = of_triple(requested);
      if (own.empty()) own = of_triple(survey.NativeArchs());
      if (own.empty()) own = of_triple(survey.PortableArchs());
      llvm::append_range(archs, own.empty() ? Words{triple} : own);
    }
    llvm::append_range(archs, processors_);  // So that one that no target knows is reported.
    return archs;
  }

  LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const override {
    if (output == LinkOutput::kObject) return {};
    const std::string folder = kLibraryFolder.str();
    return {.flags = {"-L" + folder, "-rpath", folder, "-lomp", "-lomptarget"}};
  }

  llvm::StringRef RuntimeLibrary() const override { return "omptarget"; }

  absl::StatusOr<Words> FlagsForPass(llvm::ArrayRef<DeviceCompile> devices,
                                     const DeviceCompile* device,
                                     const Invocation& invocation) const override {
    Words triples;
    for (const DeviceCompile& one : device == nullptr ? devices : llvm::ArrayRef(*device)) {
      if (!llvm::is_contained(triples, one.triple)) triples.push_back(one.triple);
    }
    Words flags = {"-fopenmp-targets=" + llvm::join(triples, ",")};
    if (device == nullptr || device->processor.empty()) return flags;
    if (processors_.empty()) {
      flags.push_back("--offload-arch=" + device->processor);
    } else {
      // It overrides the user's options of this form, which name all archs.
      llvm::append_values(flags, "-Xopenmp-target=" + device->triple,
                          "-march=" + device->processor);
    }
    return flags;
  }

  absl::StatusOr<Words> DeviceLibraries(const DeviceCompile& device,
                                        const Invocation& invocation) const override {
    const auto* gpu = llvm::find_if(
        kGpus, [&](const Gpu& row) { return row.arch == llvm::Triple(device.triple).getArch(); });
    if (gpu == kGpus.end() || invocation.Flag("--no-offloadlib", "--offloadlib")) return Words();
    const std::string option = ("--libomptarget-" + gpu->name + "-bc-path=").str();
    const std::string place = invocation.Value(option).value_or(kLibraryFolder.str());
    const std::string bitcode = ("/libomptarget-" + gpu->name + ".bc").str();
    for (const std::string& folder : {place, place + "/" + device.triple}) {
      for (const std::string& path : {folder, folder + "/libompdevice.a", folder + bitcode}) {
        if (llvm::sys::fs::is_regular_file(path)) return Words{path};
      }
    }
    return Failure("cannot find OpenMP's device library for " + device.triple + " in '" + place +
                   "': Debian has no package of it, so install one that is built from LLVM's "
                   "runtimes, and name libompdevice.a or its folder with " +
                   option);
  }

  absl::Status Register(llvm::Module& host, const LinkedImages& linked) const override {
    if (!llvm::sys::fs::exists(kLibraryFolder + "/libomptarget.so")) {
      return Failure("cannot find libomptarget.so in '" + kLibraryFolder +
                     "': install Debian's liboffload-22-dev");
    }
    Words packages;
    for (const LinkedImages::Image& image : linked.images) packages.push_back(Package(image));
    std::vector<llvm::ArrayRef<char>> images;
    for (const std::string& package : packages) images.emplace_back(package.data(), package.size());
    return ToStatus(llvm::offloading::wrapOpenMPBinaries(
        host, images, llvm::offloading::getOffloadEntryArray(host)));
  }

 private:
  // For a GPU, -march= names the arch.
  void TakeProcessor(llvm::StringRef triple, llvm::StringRef flag) {
    if (llvm::Triple(triple).isGPU() && flag.consume_front("-march="))
      processors_.push_back(flag.str());
  }

  bool enabled_ = false;
  Words triples_;
  Words processors_;
};

}  // namespace
}  // namespace hetc::plugins

extern "C" void hetc_plugin_openmp(hetc::plugins::Registrar& registrar) {
  registrar.AddKind(std::make_unique<hetc::plugins::OpenMpKind>());
}
