// The two jobs that link what device passes have made: one for each arch, and one for them all.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "driver/device_image.h"
#include "driver/device_lto.h"
#include "driver/job_builder.h"
#include "driver/job_files.h"
#include "driver/jobs.h"
#include "driver/llvm_diagnostics.h"
#include "driver/object_reader.h"
#include "driver/object_writer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;
using plugins::File;
using Images = std::vector<DeviceImage>;

absl::StatusOr<Images> ReadImages(const Words& paths) {
  Images all;
  for (const std::string& path : paths) {
    HETC_ASSIGN_OR_RETURN(bytes, ReadFile(path));
    HETC_ASSIGN_OR_RETURN(images, ParseImages(bytes, path));
    llvm::move(images, std::back_inserter(all));
  }
  return all;
}

// Takes the images that the host's link takes, and then those of the archive members that define
// what they lack.
class Selection {
 public:
  explicit Selection(Images images) {
    for (DeviceImage& image : images) {
      Symbols symbols = ReadSymbols({image.bytes, image.file});
      candidates_.push_back({std::move(image), std::move(symbols)});
    }
    while (TakeMore()) {
    }
  }

  struct Candidate {
    DeviceImage image;
    Symbols symbols;
    bool is_taken = false;
  };
  auto taken() const {
    return llvm::make_filter_range(candidates_, [](const Candidate& one) { return one.is_taken; });
  }

  Words Undefined() const {
    Words names(undefined_.keys().begin(), undefined_.keys().end());
    llvm::sort(names);
    return names;
  }

 private:
  bool TakeMore() {
    auto is_required = [](const Candidate& one) { return !one.is_taken && !one.image.is_optional; };
    auto is_needed = [&](const Candidate& one) {
      return !one.is_taken && llvm::any_of(one.symbols.global, [&](const std::string& name) {
        return undefined_.contains(name);
      });
    };
    auto next = llvm::find_if(candidates_, is_required);
    if (next == candidates_.end()) next = llvm::find_if(candidates_, is_needed);
    if (next == candidates_.end()) return false;
    next->is_taken = true;
    defined_.insert_range(next->symbols.global);
    for (const std::string& name : next->symbols.global) undefined_.erase(name);
    for (const std::string& name : next->symbols.undefined) {
      if (!defined_.contains(name)) undefined_.insert(name);
    }
    return true;
  }

  std::vector<Candidate> candidates_;
  llvm::StringSet<> defined_;
  llvm::StringSet<> undefined_;
};

class ImageLink {
 public:
  ImageLink(const CommandLine& command, const plugins::DevicePasses& passes,
            const plugins::DeviceToolchain& toolchain)
      : command_(command),
        passes_(passes),
        toolchain_(toolchain),
        builder_(command),
        code_({.arch = command.archs.front(),
               .optimization_level = command.optimization_level,
               .libraries = command.Settings("library")}),
        linked_({.kind = command.Setting("kind"), .arch = code_.arch, .file = code_.arch}) {
    PrintDiagnostics(context_, /*is_quiet=*/command.Has("-w"));
  }

  // Returns what the job is to write.
  absl::StatusOr<std::string> Run(Images images) {
    HETC_RETURN_IF_ERROR(KeepImagesOfArch(images));
    if (!Selection(images).Undefined().empty()) HETC_RETURN_IF_ERROR(AddLibraries(images));
    const Selection selection(std::move(images));
    const std::string result = command_.Setting("result");
    // The job is planned for every arch in the archives, before it is known which members count.
    if (selection.taken().empty() && result.empty()) return "";
    code_.undefined = selection.Undefined();
    for (const Selection::Candidate& one : selection.taken()) HETC_RETURN_IF_ERROR(Add(one));

    HETC_ASSIGN_OR_RETURN(module, JoinBitcode(bitcode_, context_));
    if (result == plugins::kBitcodeType) {
      if (code_.files.empty()) return ToBitcode(*module);
      return Failure("-emit-llvm needs device code that is bitcode; compile it with -foffload-lto");
    }
    if (!bitcode_.empty()) HETC_RETURN_IF_ERROR(Compile(*module));
    builder_.optimization_level = code_.optimization_level;
    if (code_.files.empty()) return Failure("no input has device code for '" + code_.arch + "'");
    HETC_ASSIGN_OR_RETURN(files, toolchain_.MakeImage(builder_, code_));
    return result.empty() ? Serialize(files) : ReadFile(files.front().path);
  }

 private:
  absl::Status KeepImagesOfArch(Images& images) const {
    llvm::erase_if(images, [&](const DeviceImage& image) {
      return image.kind != linked_.kind && image.kind != kAnyKind;
    });
    auto serves = [&](const DeviceImage& image) {
      return toolchain_.Serves(image.arch, code_.arch);
    };
    llvm::StringSet<> served;
    for (const DeviceImage& image : images) {
      if (serves(image) && !image.is_optional) served.insert(image.file);
    }
    for (const DeviceImage& image : images) {
      if (served.empty() || image.is_optional || served.contains(image.file)) continue;
      return Failure("'" + image.file + "' has no device code for '" + code_.arch + "', which '" +
                     served.begin()->getKey() +
                     "' is built for; compile it with --offload-arch=" + code_.arch);
    }
    llvm::erase_if(images, [&](const DeviceImage& image) { return !serves(image); });
    return absl::OkStatus();
  }

  absl::Status AddLibraries(Images& images) const {
    const plugins::DeviceCompile device = toolchain_.Describe(code_.arch);
    HETC_ASSIGN_OR_RETURN(paths, passes_.DeviceLibraries(device, builder_.invocation()));
    for (const std::string& path : paths) {
      HETC_ASSIGN_OR_RETURN(bytes, ReadFile(path));
      HETC_RETURN_IF_ERROR(ForEachObject({bytes, path}, [&](llvm::MemoryBufferRef object, bool) {
        images.push_back({.triple = device.triple,
                          .bytes = object.getBuffer().str(),
                          .file = object.getBufferIdentifier().str(),
                          .is_optional = true});
        return absl::OkStatus();
      }));
    }
    return absl::OkStatus();
  }

  absl::Status Add(const Selection::Candidate& candidate) {
    const DeviceImage& image = candidate.image;
    code_.optimization_level = std::max(code_.optimization_level, image.optimization_level);
    linked_.triple = image.triple;
    if (!image.is_optional) {
      has_entries_ |= !image.is_bundled;
      llvm::append_range(linked_.undefined, image.undefined);
    }
    if (llvm::identify_magic(image.bytes) == llvm::file_magic::bitcode) {
      bitcode_.emplace_back(image.bytes, image.file);
      return absl::OkStatus();
    }
    referenced_.insert_range(candidate.symbols.undefined);
    // The linker's messages name it.
    const std::string suffix = "-" + std::to_string(code_.files.size()) + "-" +
                               llvm::sys::path::filename(image.file).str() +
                               toolchain_.ObjectSuffix();
    HETC_ASSIGN_OR_RETURN(file, builder_.Write(plugins::kObjectType, suffix, image.bytes));
    code_.files.push_back(file);
    return absl::OkStatus();
  }

  absl::Status Compile(llvm::Module& module) {
    const plugins::DeviceCompile device = toolchain_.Describe(code_.arch);
    code_.debug = DebugInfoOf(module);
    code_.optimization_level = OptimizationLevelOf(module, code_.optimization_level);
    HETC_ASSIGN_OR_RETURN(file, builder_.Write(plugins::kBitcodeType, ".bc", ToBitcode(module)));
    if (device.type != plugins::kBitcodeType) {
      HETC_ASSIGN_OR_RETURN(
          code, CompileWholeProgram(module, device, code_.optimization_level, referenced_));
      const char* suffix = device.type == plugins::kAssemblyType ? ".lto.s" : ".lto.o";
      HETC_ASSIGN_OR_RETURN(compiled, builder_.Write(device.type, suffix, code));
      file = compiled;
    }
    code_.files.insert(code_.files.begin(), file);
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Serialize(llvm::ArrayRef<File> files) {
    std::string serialized;
    linked_.is_bundled = !has_entries_;
    for (const File& file : files) {
      HETC_ASSIGN_OR_RETURN(bytes, ReadFile(file.path));
      linked_.bytes = std::move(bytes);
      linked_.type = file.type;
      serialized += SerializeImage(linked_);
    }
    return serialized;
  }

  static std::string ToBitcode(const llvm::Module& module) {
    std::string bitcode;
    llvm::raw_string_ostream out(bitcode);
    llvm::WriteBitcodeToFile(module, out);
    return bitcode;
  }

  const CommandLine& command_;
  const plugins::DevicePasses& passes_;
  const plugins::DeviceToolchain& toolchain_;
  JobBuilder builder_;
  llvm::LLVMContext context_;
  plugins::DeviceCode code_;
  DeviceImage linked_;
  bool has_entries_ = false;
  std::vector<llvm::MemoryBufferRef> bitcode_;
  llvm::StringSet<> referenced_;  // By the objects.
};

absl::StatusOr<std::string> MakeFatBinary(const Images& images, const CommandLine& command,
                                          const plugins::DeviceToolchain& toolchain) {
  JobBuilder builder(command);
  std::vector<File> files;
  for (const DeviceImage& image : images) {
    HETC_ASSIGN_OR_RETURN(
        file, builder.Write(image.type, "-" + image.arch + "." + image.type, image.bytes));
    file.arch = image.arch;
    files.push_back(file);
  }
  HETC_ASSIGN_OR_RETURN(fat_binary, toolchain.MakeFatBinary(builder, files));
  return ReadFile(fat_binary.path);
}

absl::StatusOr<plugins::LinkedImages> Collect(const Images& images, const CommandLine& command,
                                              const plugins::OffloadKind& kind,
                                              const plugins::Registry& registry) {
  plugins::LinkedImages linked;
  llvm::StringSet<> archs;
  for (const DeviceImage& image : images) {
    if (!archs.insert(image.arch).second) continue;
    HETC_ASSIGN_OR_RETURN(toolchain, RequireToolchain(registry, kind, image.arch));
    linked.images.push_back({image.triple, toolchain->Describe(image.arch).processor, image.bytes});
    linked.has_entries |= !image.is_bundled;
    llvm::append_range(linked.undefined, image.undefined);
  }
  if (!kind.Passes()->FatBinarySection().empty()) {
    HETC_ASSIGN_OR_RETURN(
        bytes, MakeFatBinary(images, command, *registry.FindToolchain(kind, images.front().arch)));
    linked.images = {{.triple = images.front().triple, .bytes = std::move(bytes)}};
  }
  return linked;
}

}  // namespace

absl::StatusOr<int> RunImageLinkJob(const CommandLine& command, const plugins::Registry& registry) {
  if (!command.output || command.archs.size() != 1) {
    return Failure("an image-link job needs '-o' and one arch");
  }
  HETC_ASSIGN_OR_RETURN(kind, RequireKind(registry, command.Setting("kind")));
  HETC_ASSIGN_OR_RETURN(toolchain, RequireToolchain(registry, *kind, command.archs.front()));
  HETC_ASSIGN_OR_RETURN(images, ReadImages(command.trailing));
  InitializeBackEnds();
  HETC_ASSIGN_OR_RETURN(result,
                        ImageLink(command, *kind->Passes(), *toolchain).Run(std::move(images)));
  HETC_RETURN_IF_ERROR(WriteFile(*command.output, result));
  return 0;
}

absl::StatusOr<int> RunRegisterJob(const CommandLine& command, const plugins::Registry& registry) {
  if (!command.output) return Failure("a register job needs '-o'");
  HETC_ASSIGN_OR_RETURN(kind, RequireKind(registry, command.Setting("kind")));
  HETC_ASSIGN_OR_RETURN(images, ReadImages(command.trailing));
  HETC_ASSIGN_OR_RETURN(machine, CreateHostMachine(command, /*optimization_level=*/2));
  llvm::LLVMContext context;
  PrintDiagnostics(context, /*is_quiet=*/command.Has("-w"));
  llvm::Module host(kind->Name(), context);
  host.setTargetTriple(machine->getTargetTriple());
  host.setDataLayout(machine->createDataLayout());
  const bool wants_fat_binary = !command.Setting("result").empty();
  if (images.empty() && wants_fat_binary) return Failure("no input has device code");
  if (!images.empty()) {
    HETC_ASSIGN_OR_RETURN(linked, Collect(images, command, *kind, registry));
    if (wants_fat_binary) {
      HETC_RETURN_IF_ERROR(WriteFile(*command.output, linked.images.front().bytes));
      return 0;
    }
    HETC_RETURN_IF_ERROR(kind->Passes()->Register(host, linked));
    HETC_RETURN_IF_ERROR(
        AdoptFatBinary(*kind->Passes(), *registry.FindToolchain(*kind, images.front().arch), host));
  }
  HETC_RETURN_IF_ERROR(WriteObject(host, *machine, *command.output));
  return 0;
}

}  // namespace hetc::driver
