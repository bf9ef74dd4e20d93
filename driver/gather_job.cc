#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/job_files.h"
#include "driver/jobs.h"
#include "driver/object_reader.h"
#include "driver/object_writer.h"
#include "driver/package.h"
#include "driver/package_search.h"
#include "driver/package_symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "plugins/actions.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::Failure;

bool IsOptional(const Package& package) { return package.is_optional; }

// Of the symbols that bundled objects lack, keeps those that their kind's device link defines.
void KeepAwaitedSymbols(std::vector<Package>& packages, const plugins::Registry& registry) {
  for (Package& package : packages) {
    for (DeviceImage& image : package.images) {
      const plugins::OffloadKind* kind = registry.FindKind(image.kind);
      llvm::erase_if(image.undefined, [&](const std::string& symbol) {
        return kind == nullptr || kind->Passes() == nullptr || !kind->Passes()->Defines(symbol);
      });
    }
  }
}

// An object that stands in for all that the device links define.
absl::Status WriteStandIn(llvm::ArrayRef<Package> packages, const CommandLine& command,
                          const std::string& path) {
  llvm::LLVMContext context;
  llvm::Module symbols("stand-in", context);
  llvm::Type* word = llvm::Type::getInt64Ty(context);
  for (const Package& package : packages) {
    DefineDeviceLinkSymbol(package, symbols);
    for (const DeviceImage& image : package.images) {
      for (const std::string& name : image.undefined) {
        symbols.getOrInsertGlobal(name, word)->setInitializer(llvm::Constant::getNullValue(word));
      }
    }
  }
  HETC_ASSIGN_OR_RETURN(machine, CreateHostMachine(command, /*optimization_level=*/0));
  return WriteObject(symbols, *machine, path);
}

// Only the linker knows for certain which archive members it takes, so a trial link asks it.
absl::Status FindTakenMembers(std::vector<Package>& packages, const CommandLine& command,
                              const std::string& prefix) {
  Words link = command.trailing;
  const std::string trial = prefix + ".trial";
  const std::string log = prefix + ".log";
  llvm::erase_if(link, [](llvm::StringRef word) { return word == "-s" || word == "--strip-all"; });
  llvm::append_values(link, "-o", trial, "--unresolved-symbols=ignore-all", "--no-gc-sections",
                      "--strip-debug", "--allow-multiple-definition");
  link.push_back(trial + ".o");
  HETC_RETURN_IF_ERROR(WriteStandIn(packages, command, link.back()));
  HETC_ASSIGN_OR_RETURN(words, FitCommand(std::move(link), prefix + ".rsp"));
  if (!plugins::RunProgram(words, log)) {
    const std::string messages = ReadFile(log).value_or("");
    return Failure(messages.empty() ? "the linker '" + words.front() + "' failed" : messages);
  }
  HETC_ASSIGN_OR_RETURN(program, ReadFile(trial));
  const LinkedProgram linked({program, trial});
  for (Package& package : packages) package.is_optional &= !linked.Holds(package);
  return absl::OkStatus();
}

// The objects of this command's own sources have names that mean nothing to the user.
void NameTemporaryObjectsBySource(std::vector<Package>& packages, llvm::StringRef prefix) {
  for (Package& package : packages) {
    const std::string folder = llvm::sys::path::parent_path(prefix).str() + "/";
    if (package.file.starts_with(folder) && !package.source.empty()) {
      package.file = package.source;
    }
  }
}

void AddMissing(Words& to, llvm::ArrayRef<std::string> from) {
  for (const std::string& word : from) {
    if (!llvm::is_contained(to, word)) to.push_back(word);
  }
}

// A program may take any device that one of its objects was built for.
absl::Status CheckArchs(std::vector<Package> packages, const Words& requested) {
  Words archs = requested;
  llvm::erase_if(packages, IsOptional);
  for (const Package& package : packages) AddMissing(archs, package.archs);
  for (const std::string& arch : archs) {
    auto has_arch = [&](const Package& package) { return llvm::is_contained(package.archs, arch); };
    for (const Package& package : packages) {
      if (!package.has_kernels || has_arch(package)) continue;
      const auto other = llvm::find_if(packages, has_arch);
      return Failure("the kernels in '" + package.file + "' have no code for '" + arch +
                     "', which " +
                     (other == packages.end() ? "this command asks for"
                                              : "'" + other->file + "' is built for") +
                     "; compile it with --offload-arch=" + llvm::join(archs, ","));
    }
  }
  return absl::OkStatus();
}

// Those that the object of an earlier --device-link serves, and that object's own.
void DropLinked(std::vector<Package>& packages) {
  llvm::StringSet<> linked;
  for (const Package& package : packages) {
    if (!package.is_optional) linked.insert_range(package.linked);
  }
  llvm::erase_if(packages, [&](const Package& package) {
    return !package.linked.empty() || linked.contains(package.DeviceLinkSymbol());
  });
}

// Device code may need an archive member that the host's code does not.
absl::Status WriteImages(llvm::ArrayRef<Package> packages, const std::string& path) {
  std::string bytes;
  for (const Package& package : packages) {
    for (DeviceImage image : package.images) {
      image.file = package.file;
      image.is_optional = package.is_optional;
      image.optimization_level = package.optimization_level;
      bytes += SerializeImage(image);
    }
  }
  return WriteFile(path, bytes);
}

absl::Status WriteResults(llvm::ArrayRef<Package> packages, const CommandLine& command,
                          const std::string& prefix) {
  llvm::LLVMContext context;
  llvm::Module symbols("gathered", context);
  // It stands for the command, whose archs get an image even if no object names them.
  std::string gathered = SerializePackage({.archs = command.archs});
  Package record;
  for (const Package& package : packages) {
    gathered += SerializePackage(package);
    if (package.AwaitsDeviceLink() && !package.is_made_up) DefineDeviceLinkSymbol(package, symbols);
    record.linked.push_back(package.DeviceLinkSymbol());
    if (!command.Has("-nostdlib")) AddMissing(record.runtimes, package.kinds);
  }
  if (command.device_link) EmbedPackage(record, symbols);
  HETC_RETURN_IF_ERROR(WriteFile(prefix + ".packages", gathered));
  HETC_ASSIGN_OR_RETURN(machine, CreateHostMachine(command, /*optimization_level=*/0));
  return WriteObject(symbols, *machine, prefix + ".o");
}

}  // namespace

absl::StatusOr<int> RunGatherJob(const CommandLine& command, const plugins::Registry& registry) {
  if (!command.output || command.trailing.empty()) {
    return Failure("a gather job needs '-o' and, after '--', a linker's command");
  }
  HETC_ASSIGN_OR_RETURN(packages, FindPackages(command.trailing));
  KeepAwaitedSymbols(packages, registry);
  const bool has_host = command.Setting("host") != "none";
  if (has_host && llvm::any_of(packages, IsOptional)) {
    HETC_RETURN_IF_ERROR(FindTakenMembers(packages, command, *command.output));
  }
  NameTemporaryObjectsBySource(packages, *command.output);
  HETC_RETURN_IF_ERROR(CheckArchs(packages, command.archs));
  DropLinked(packages);
  HETC_RETURN_IF_ERROR(WriteImages(packages, *command.output + ".images"));
  llvm::erase_if(packages, IsOptional);
  HETC_RETURN_IF_ERROR(WriteResults(packages, command, *command.output));
  return 0;
}

}  // namespace hetc::driver
