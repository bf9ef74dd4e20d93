#include "plugins/registry.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "plugins/device_passes.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

constexpr llvm::StringLiteral kNative = "native";

}  // namespace

bool Takes(const Option& option, llvm::StringRef word) {
  return option.form == Option::Form::kJoined ? word.starts_with(option.spelling)
                                              : word == option.spelling;
}

std::vector<OwnedStep> StepsOf(llvm::ArrayRef<const OffloadKind*> kinds) {
  std::vector<OwnedStep> steps;
  std::vector<OwnedStep> late;
  auto add = [&](const auto& owner, const std::string& names) {
    for (const Step& step : owner.Steps()) (step.is_late ? late : steps).push_back({step, names});
  };
  llvm::MapVector<const SharedRuntime*, std::vector<llvm::StringRef>> users;
  for (const OffloadKind* kind : kinds) {
    add(*kind, kind->Name().str());
    if (kind->Runtime() != nullptr) users[kind->Runtime()].push_back(kind->Name());
  }
  for (const auto& [runtime, names] : users) add(*runtime, llvm::join(names, "+"));
  llvm::append_range(steps, late);
  return steps;
}

absl::Status Registry::Load(llvm::ArrayRef<Entry> entries, Origin origin) {
  loading_ = std::move(origin);
  for (Entry entry : entries) entry(*this);
  HETC_RETURN_IF_ERROR(CheckNames());
  HETC_RETURN_IF_ERROR(CheckOptions());
  HETC_RETURN_IF_ERROR(CheckInputTypes());
  return CheckArchs();
}

void Registry::Remember(Plugin& plugin) {
  plugins_.push_back(&plugin);
  files_[&plugin] = loading_.file;
}

void Registry::AddPlugin(std::unique_ptr<Plugin> plugin) {
  Remember(*plugin);
  others_.push_back(std::move(plugin));
}

void Registry::AddKind(std::unique_ptr<OffloadKind> kind) {
  Remember(*kind);
  kinds_.push_back(std::move(kind));
}

void Registry::AddTarget(std::unique_ptr<Target> target) {
  Remember(*target);
  targets_.push_back(std::move(target));
}

const OffloadKind* Registry::FindKind(llvm::StringRef name) const {
  for (const auto& kind : kinds_) {
    if (kind->Name() == name) return kind.get();
  }
  return nullptr;
}

std::optional<ClaimedType> Registry::FindInputType(llvm::StringRef name,
                                                   llvm::StringRef suffix) const {
  for (const auto& kind : kinds_) {
    for (InputType& type : kind->InputTypes()) {
      if (name.empty() ? llvm::is_contained(type.suffixes, suffix) : type.name == name) {
        return ClaimedType{kind.get(), std::move(type)};
      }
    }
  }
  return std::nullopt;
}

std::vector<const OffloadKind*> Registry::KindsFor(Language language) const {
  std::vector<const OffloadKind*> found;
  for (const auto& kind : kinds_) {
    if (kind->IsEnabled() && kind->Claims(language)) found.push_back(kind.get());
  }
  return found;
}

absl::StatusOr<const Target*> Registry::FindTarget(llvm::StringRef arch) const {
  const Target* found = nullptr;
  for (const auto& target : targets_) {
    if (!target->Claims(arch)) continue;
    if (found != nullptr) return BothClaim(*found, *target, "the arch '" + arch + "'");
    found = target.get();
  }
  if (found != nullptr) return found;
  return Failure("unknown offload arch '" + arch + "'" + Suggest(arch));
}

absl::StatusOr<std::vector<std::string>> Registry::ResolveArchs(
    llvm::ArrayRef<std::string> archs) const {
  std::vector<std::string> resolved;
  for (const std::string& name : archs) {
    for (const std::string& arch : name == kNative ? NativeArchs() : std::vector{name}) {
      HETC_ASSIGN_OR_RETURN(target, FindTarget(arch));
      absl::StatusOr<std::string> canonical = target->Canonicalize(arch);
      if (absl::IsNotFound(canonical.status())) {
        return Failure(MessageOf(canonical.status()) + Suggest(arch));
      }
      HETC_RETURN_IF_ERROR(canonical.status());
      if (!llvm::is_contained(resolved, *canonical)) resolved.push_back(*std::move(canonical));
    }
  }
  if (resolved.empty() && !archs.empty()) {
    return Failure("'--offload-arch=native' finds no GPU on this machine; name the arch instead");
  }
  for (const auto& target : targets_) {
    std::vector<std::string> own = resolved;
    llvm::erase_if(own, [&](const std::string& arch) { return !target->Claims(arch); });
    HETC_RETURN_IF_ERROR(target->CheckArchs(own));
  }
  return resolved;
}

std::vector<std::string> Registry::ArchsFor(const OffloadKind& kind,
                                            llvm::ArrayRef<std::string> archs) const {
  std::vector<std::string> usable;
  for (const std::string& arch : archs) {
    const absl::StatusOr<const Target*> target = FindTarget(arch);
    if (!target.ok()) continue;
    if (kind.Passes() == nullptr ? (*target)->RunsKernels(arch)
                                 : FindToolchain(kind, arch) != nullptr) {
      usable.push_back(arch);
    }
  }
  return usable;
}

const DeviceToolchain* Registry::FindToolchain(const OffloadKind& kind,
                                               llvm::StringRef arch) const {
  const absl::StatusOr<const Target*> target = FindTarget(arch);
  if (!target.ok() || kind.Passes() == nullptr) return nullptr;
  return (*target)->ToolchainFor(kind.Passes()->RuntimeLibrary());
}

std::vector<std::string> Registry::NativeArchs() const {
  std::vector<std::string> archs;
  for (const auto& target : targets_) llvm::append_range(archs, target->NativeArchs());
  return archs;
}

std::vector<std::string> Registry::PortableArchs() const {
  std::vector<std::string> archs;
  for (const auto& target : targets_) {
    if (std::string arch = target->PortableArch(); !arch.empty()) archs.push_back(std::move(arch));
  }
  return archs;
}

std::string Registry::Suggest(llvm::StringRef arch) const {
  std::vector<std::string> names = {kNative.str()};
  for (const auto& target : targets_) llvm::append_range(names, target->Archs());
  auto distance = [&](llvm::StringRef name) { return name.edit_distance_insensitive(arch); };
  const std::string& nearest = *llvm::min_element(
      names, [&](llvm::StringRef a, llvm::StringRef b) { return distance(a) < distance(b); });
  if (distance(nearest) <= arch.size() / 2) return "; did you mean '" + nearest + "'?";
  return "; --list-plugins shows the known ones";
}

}  // namespace hetc::plugins
