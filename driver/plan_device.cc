#include "driver/plan_device.h"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "driver/jobs.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "plugins/bundle.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using plugins::DeviceCode;
using plugins::Failure;
using plugins::File;

// A device has no runtime for them.
constexpr std::array kHostOptions = {"-coverage", "--coverage", "-fprofile-arcs",
                                     "-ftest-coverage"};

std::string SuffixOf(llvm::StringRef type) {
  if (type == plugins::kPreprocessedType) return ".i";
  if (type == plugins::kIrType) return ".ll";
  if (type == plugins::kBitcodeType) return ".bc";
  return type == plugins::kAssemblyType ? ".s" : ".o";
}

// -Xarch_ options may have changed them, so the front end's own options count.
DeviceCode DescribeCode(const Command& front_end) {
  DeviceCode code;
  for (llvm::StringRef word : front_end.words) {
    if (word.consume_front("-debug-info-kind=")) {
      code.debug =
          word == "line-directives-only" ? DeviceCode::Debug::kLines : DeviceCode::Debug::kFull;
    } else if (word.consume_front("-O") && word.getAsInteger(10, code.optimization_level)) {
      code.optimization_level = word == "fast" ? 3 : 2;
    }
  }
  code.optimization_level = std::min(code.optimization_level, 3U);
  return code;
}

}  // namespace

DevicePlanner::DevicePlanner(Planning& planning, SourceActions& actions, const Argument& source,
                             const plugins::OffloadKind& kind, const Words& archs, Words flags)
    : planning_(planning),
      actions_(actions),
      source_(source),
      kind_(kind),
      passes_(*kind.Passes()),
      flags_(std::move(flags)),
      stage_(StageOf(planning.command)),
      is_relocatable_(passes_.IsRelocatable(planning.invocation) || planning.links_devices_only),
      bundles_(passes_.Bundles(planning.invocation)) {
  const CommandLine& command = planning.command;
  has_host_pass_ = !WantsDevicesOnly(planning) && !planning.links_devices_only;
  shows_passes_ = (!has_host_pass_ || bundles_) && !planning.links_devices_only;
  const bool lists_headers = command.Has("-MD") || command.Has("-MMD");
  has_device_passes_ = !WantsHostOnly(planning) && stage_ != Stage::kOther &&
                       (stage_ != Stage::kPreprocess || shows_passes_ || lists_headers);
  Planning::Devices& linked = planning.devices[kind.Name().str()];
  for (const std::string& arch : archs) {
    const plugins::DeviceToolchain& toolchain = *planning.registry.FindToolchain(kind, arch);
    devices_.push_back({toolchain.Describe(arch), toolchain});
    linked.all.insert(arch);
    if (is_relocatable_ && has_device_passes_ && (has_host_pass_ || planning.links_devices_only)) {
      linked.relocatable.insert(arch);
    }
  }
}

DevicePlanner::Stage DevicePlanner::StageOf(const CommandLine& command) {
  if (command.Has("-M") || command.Has("-MM")) return Stage::kDependencies;
  if (command.Has("-E")) return Stage::kPreprocess;
  if (command.Has("-fsyntax-only")) return Stage::kSyntax;
  if (command.Has("--analyze") || command.Has("-emit-ast")) return Stage::kOther;
  if (command.Has("-S")) return Stage::kAssembly;
  return command.links || command.Has("-c") ? Stage::kObject : Stage::kOther;
}

// As Clang names its files.
std::string DevicePlanner::NameOf(const Device& device) const {
  const plugins::DeviceCompile& compile = device.compile;
  return actions_.stem() + "-" + kind_.Name().str() + "-" + compile.triple +
         (compile.arch == compile.triple ? "" : "-" + compile.arch);
}

// A host-only and a device-only command agree on it if they preprocess alike.
std::string DevicePlanner::CompileUnit() const {
  const CommandLine& command = planning_.command;
  const bool is_whole = has_host_pass_ && has_device_passes_;
  llvm::SmallString<128> text;
  std::ignore = llvm::sys::fs::real_path(source_.value, text);
  if (is_whole) text += command.output.value_or("");
  for (const Argument* option : command.WithRole(Argument::Role::kOption)) {
    if (is_whole || llvm::is_contained({"-D", "-U", "-I", "-include"}, option->name)) {
      text += option->text;
    }
  }
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true);
}

// Clang's driver asks some device passes for a rule's targets and not for its file.
void DevicePlanner::AskForDependencies(Command& front_end) const {
  Words& words = front_end.words;
  if (!llvm::is_contained(words, "-MT") || llvm::is_contained(words, "-dependency-file")) return;
  llvm::SmallString<128> path(planning_.output.value_or(actions_.stem() + ".o"));
  llvm::sys::path::replace_extension(path, "d");
  if (stage_ == Stage::kDependencies) path = planning_.output.value_or("-");
  words.insert(words.begin() + 2,
               {"-dependency-file", planning_.invocation.Value("-MF").value_or(path.str().str())});
}

absl::Status DevicePlanner::AddKindFlags(HostStep& step, const Device* device) const {
  if (planning_.invocation.Flag("-foffload-via-llvm", "-fno-offload-via-llvm")) {
    return Failure("'-foffload-via-llvm' is not supported: each kind has its own runtime library");
  }
  std::vector<plugins::DeviceCompile> all;
  all.reserve(devices_.size());
  for (const Device& one : devices_) all.push_back(one.compile);
  HETC_ASSIGN_OR_RETURN(flags,
                        passes_.FlagsForPass(all, device == nullptr ? nullptr : &device->compile,
                                             planning_.invocation));
  step.offloads = true;
  llvm::append_range(step.words, flags);
  const plugins::DeviceToolchain& toolchain =
      (device != nullptr ? *device : devices_.front()).toolchain;
  llvm::append_range(step.words, toolchain.FlagsForAllPasses(planning_.installation.resources));
  step.words.emplace_back(device == nullptr ? kHostOnly : kDeviceOnly);
  const bool wants_none = planning_.invocation.Value("-fuse-cuid=") == "none";
  if (!step.is_flang && !planning_.command.Has("-cuid=") && !wants_none) {
    step.words.push_back("-cuid=" + CompileUnit());
  }
  return absl::OkStatus();
}

absl::Status DevicePlanner::AddToHostStep(HostStep& step) const {
  return AddKindFlags(step, nullptr);
}

Words DevicePlanner::Settings() const {
  Words settings;
  for (const Device& device : devices_) settings.push_back("--job-device=" + device.compile.arch);
  if (is_relocatable_ && has_device_passes_) settings.push_back("--job-unit=" + CompileUnit());
  return settings;
}

// Empty if it writes no file.
llvm::StringRef DevicePlanner::FrontEndType(const Device& device) const {
  if (stage_ == Stage::kDependencies || stage_ == Stage::kSyntax) return "";
  if (stage_ == Stage::kPreprocess) return plugins::kPreprocessedType;
  const plugins::Invocation& invocation = planning_.invocation;
  const bool has_lto = invocation.Flag("-foffload-lto=", "-fno-offload-lto");
  const bool wants_ir = invocation.Has("-emit-llvm") && (shows_passes_ || !has_host_pass_);
  const bool is_ir = wants_ir || device.compile.type == plugins::kBitcodeType ||
                     (is_relocatable_ && (has_lto || device.compile.links_bitcode));
  if (shows_passes_ && stage_ == Stage::kAssembly) {
    return is_ir ? plugins::kIrType : plugins::kAssemblyType;
  }
  return is_ir ? llvm::StringRef(plugins::kBitcodeType) : device.compile.type;
}

absl::StatusOr<FrontEndPass> DevicePlanner::PlanFrontEnd(const Device& device, const File& input) {
  const llvm::StringRef type = FrontEndType(device);
  HostStep step = actions_.StartStep([&](const Argument& option) {
    if (llvm::is_contained(kHostOptions, option.name)) return true;
    return SourceActions::IsModeOption(option) && (!type.empty() || option.name == "-MJ");
  });
  if (!type.empty()) llvm::append_range(step.words, SourceActions::FlagsForType(type));
  llvm::append_range(step.words, flags_);
  HETC_ASSIGN_OR_RETURN(flags,
                        device.toolchain.FlagsForPass(device.compile.arch, planning_.invocation));
  llvm::append_range(step.words, step.is_flang ? FlagsForFlang(flags) : flags);
  HETC_RETURN_IF_ERROR(AddKindFlags(step, &device));
  for (const Argument& option : planning_.command.arguments) {
    if (SourceActions::IsModeOption(option)) planning_.toolchain.MarkUsed(option.text);
    if (option.name != "-Xarch_") continue;
    const Words named = planning_.registry.ResolveArchs(option.value).value_or(Words());
    const llvm::StringRef arch = device.compile.arch;
    if (llvm::is_contained(named, arch) || option.value == arch.split(':').first ||
        option.value == llvm::StringRef(device.compile.triple).split('-').first) {
      llvm::append_values(step.words, "-Xarch_device", option.values.back());
      planning_.toolchain.MarkUsed(option.text);
    }
  }
  actions_.EndStep(step, input);
  return planning_.toolchain.PlanFrontEnd(step);
}

// Where device passes read the host's IR, one run makes it for all. The host's own pass gives the
// warnings.
void DevicePlanner::ShareHostIr(FrontEndPass& pass, const File& input) {
  if (pass.host.empty() || pass.host.back().outputs.empty()) return;
  const std::string own = pass.host.back().outputs.front();
  if (!host_ir_) {
    for (Command& command : pass.host) command.words.insert(command.words.begin() + 2, "-w");
    actions_.Enter(kind_.Name(), "", "");
    host_ir_ = actions_.AddFrontEnd(
        "compiler", input, {actions_.TemporaryPath("host.bc"), plugins::kBitcodeType.str()},
        pass.host);
  }
  for (Command& command : pass.commands) command.Redirect(own, host_ir_->path);
}

absl::Status DevicePlanner::PlanPass(Device& device, const File& input) {
  HETC_ASSIGN_OR_RETURN(pass, PlanFrontEnd(device, input));
  ShareHostIr(pass, input);
  AskForDependencies(pass.commands.front());
  actions_.Enter(kind_.Name(), device.compile.arch, NameOf(device));
  const llvm::StringRef type = FrontEndType(device);
  File file = {.type = "none", .arch = device.compile.arch};
  if (!type.empty()) file = actions_.NewFile(type, SuffixOf(type));
  DeviceCode code = DescribeCode(pass.commands.back());
  code.arch = device.compile.arch;
  Words settings;
  if (is_relocatable_) settings.push_back("--job-relocatable=" + kind_.Name().str());
  code.files = {actions_.AddFrontEnd(stage_ <= Stage::kPreprocess ? "preprocessor" : "compiler",
                                     {input, host_ir_.value_or(input)}, file, pass.commands,
                                     settings)};
  device.results = code.files;
  if (MakesImages()) {
    HETC_ASSIGN_OR_RETURN(images, device.toolchain.MakeImage(actions_, code));
    device.results = images;
  } else if (type == device.compile.type && type != plugins::kBitcodeType &&
             !(shows_passes_ && stage_ == Stage::kAssembly)) {
    HETC_ASSIGN_OR_RETURN(object, device.toolchain.MakeRelocatable(actions_, code));
    device.results = {object};
  }
  return absl::OkStatus();
}

absl::Status DevicePlanner::PlanPasses(const File& input) {
  if (!has_device_passes_) return absl::OkStatus();
  HETC_RETURN_IF_ERROR(planning_.scratch.status());
  for (Device& device : devices_) HETC_RETURN_IF_ERROR(PlanPass(device, input));
  return absl::OkStatus();
}

bool DevicePlanner::MakesImages() const {
  if (is_relocatable_ || stage_ < Stage::kAssembly) return false;
  if (!shows_passes_) return true;
  const bool stops_early =
      !has_host_pass_ &&
      planning_.invocation.Flag("-fhip-emit-relocatable", "-fno-hip-emit-relocatable");
  return stage_ == Stage::kObject && !planning_.command.Has("-emit-llvm") && !stops_early;
}

bool DevicePlanner::BundlesWithHost() const {
  return bundles_ && has_device_passes_ && !MakesImages() &&
         !FrontEndType(devices_.front()).empty();
}

std::vector<File> DevicePlanner::Results() const {
  std::vector<File> files;
  for (const Device& device : devices_) llvm::append_range(files, device.results);
  return files;
}

// For a package or a bundle job.
Words DevicePlanner::Entries() const {
  Words words;
  for (const Device& device : devices_) {
    llvm::append_values(words, kind_.Name().str(), device.compile.triple, device.compile.arch,
                        device.results.front().path);
  }
  return words;
}

absl::StatusOr<File> DevicePlanner::MakeFatBinary() {
  const Device& first = devices_.front();
  actions_.Enter(
      kind_.Name(), "",
      (llvm::sys::path::filename(source_.value) + "-" + kind_.Name() + "-" + first.compile.triple)
          .str());
  return first.toolchain.MakeFatBinary(actions_, Results());
}

File DevicePlanner::MakePackage() {
  actions_.Enter(kind_.Name(), "",
                 actions_.stem() + "-" + kind_.Name().str() + "-" + planning_.toolchain.triple());
  return actions_.AddJob("packager", Results(), actions_.NewFile("offload-binary", ".out"),
                         planning_.Job(kPackageJob, {}), Entries());
}

File DevicePlanner::MakeBundle(const std::optional<File>& host) {
  std::vector<File> files = Results();
  Words entries = Entries();
  if (host) {
    files.push_back(*host);
    llvm::append_values(entries, plugins::kHostBundle.str(), planning_.toolchain.triple(), "",
                        host->path);
  }
  const bool is_object = host && stage_ == Stage::kObject && !planning_.command.Has("-emit-llvm");
  const bool is_assembly =
      host && stage_ == Stage::kAssembly && !planning_.command.Has("-emit-llvm");
  const std::string suffix = is_object ? ".o" : is_assembly ? ".s" : SuffixOf(files.front().type);
  Command job = planning_.JobWithOptions(kBundleJob, {});
  job.words.push_back("--job-type=" + suffix.substr(1));
  actions_.Enter(
      kind_.Name(), "",
      actions_.stem() + "-" + kind_.Name().str() + "-" + devices_.front().compile.triple);
  return actions_.AddJob("bundler", files, actions_.NewFile(files.back().type, suffix), job,
                         entries);
}

absl::StatusOr<DevicePlanner::Embedding> DevicePlanner::PlanEmbedding() {
  if (!has_device_passes_ || BundlesWithHost()) return Embedding();
  if (stage_ < Stage::kAssembly) return Embedding();
  if (is_relocatable_) {
    const File package = MakePackage();
    return Embedding{{package}, {"-fembed-offload-object=" + package.path}};
  }
  HETC_ASSIGN_OR_RETURN(fat_binary, MakeFatBinary());
  return Embedding{{fat_binary}, passes_.FlagsToEmbed(fat_binary.path)};
}

File DevicePlanner::FinishHost(File host) {
  if (!BundlesWithHost()) return host;
  const std::string result = host.path;
  actions_.Move(host, actions_.TemporaryPath("host" + SuffixOf(host.type)));
  File bundle = MakeBundle(host);
  actions_.Move(bundle, result);
  return bundle;
}

absl::StatusOr<File> DevicePlanner::PlanOneResult() {
  if (MakesImages() || (!bundles_ && !is_relocatable_)) return MakeFatBinary();
  return bundles_ ? MakeBundle(std::nullopt) : MakePackage();
}

absl::StatusOr<File> DevicePlanner::PlanResults() {
  if (!has_device_passes_) return Failure("these options leave a device pass nothing to do");
  if (planning_.links_devices_only) return MakePackage();
  std::vector<File> results;
  results.reserve(devices_.size());
  for (const Device& device : devices_) results.push_back(device.results.front());
  if (results.front().path.empty()) return results.back();
  if (planning_.invocation.Flag("--gpu-bundle-output", "--no-gpu-bundle-output",
                                bundles_ && MakesImages())) {
    HETC_ASSIGN_OR_RETURN(one, PlanOneResult());
    results = {one};
  }
  const std::optional<std::string>& output = planning_.output;
  const bool has_others = planning_.command.WithRole(Argument::Role::kSource).size() > 1;
  if (output && (results.size() > 1 || has_others)) {
    return Failure("cannot specify -o when generating multiple output files");
  }
  for (auto [index, file] : llvm::enumerate(results)) {
    const bool is_printed = stage_ == Stage::kPreprocess;
    actions_.Move(file,
                  output.value_or(is_printed ? "-" : llvm::sys::path::filename(file.path).str()));
    // Text on stdout keeps its order.
    if (is_printed && index > 0) {
      planning_.graph[file.action.value_or(0)].after = {results[index - 1].action.value_or(0)};
    }
  }
  return results.back();
}

}  // namespace hetc::driver
