// The registry's checks that no name, option, suffix or arch belongs to two plugins.

#include <string>

#include "llvm/ADT/StringMap.h"
#include "plugins/registry.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

// An option of the plugin that a word for one of `others` would match too, or the reverse; or null.
const Option* FindShared(const Plugin& plugin, llvm::ArrayRef<Option> others) {
  for (const Option& option : plugin.Options()) {
    for (const Option& other : others) {
      if (Takes(option, other.spelling) || Takes(other, option.spelling)) return &option;
    }
  }
  return nullptr;
}

}  // namespace

std::string Registry::Describe(const Plugin& plugin) const {
  const std::string file = FileOf(plugin);
  return "'" + plugin.Name().str() + "' (" + (file.empty() ? "linked in" : file) + ")";
}

absl::Status Registry::BothClaim(const Plugin& first, const Plugin& second,
                                 const llvm::Twine& what) const {
  return Failure("the plugins " + Describe(first) + " and " + Describe(second) + " both claim " +
                 what);
}

absl::Status Registry::CheckNames() const {
  llvm::StringMap<const Plugin*> owners;
  for (const Plugin* plugin : plugins_) {
    if (const auto [owner, is_new] = owners.try_emplace(plugin->Name(), plugin); !is_new) {
      return BothClaim(*owner->second, *plugin, "that name");
    }
  }
  return absl::OkStatus();
}

absl::Status Registry::CheckOptions() const {
  for (size_t index = 0; index < plugins_.size(); ++index) {
    for (const Plugin* earlier : plugins().take_front(index)) {
      if (const Option* shared = FindShared(*plugins_[index], earlier->Options())) {
        return BothClaim(*earlier, *plugins_[index], "the option '" + shared->spelling + "'");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Registry::CheckNoneClaims(llvm::ArrayRef<Option> options) const {
  for (const Plugin* plugin : plugins_) {
    if (const Option* shared = FindShared(*plugin, options)) {
      return Failure("the plugin " + Describe(*plugin) + " claims the option '" + shared->spelling +
                     "', which is the driver's own");
    }
  }
  return absl::OkStatus();
}

absl::Status Registry::CheckInputTypes() const {
  llvm::StringMap<const Plugin*> owners;
  for (const auto& kind : kinds_) {
    for (const InputType& type : kind->InputTypes()) {
      Words claims;
      for (const std::string& suffix : type.suffixes)
        claims.push_back("the suffix '" + suffix + "'");
      claims.push_back("the language '" + type.name + "'");
      for (const std::string& claim : claims) {
        const Plugin* owner = owners.try_emplace(claim, kind.get()).first->second;
        if (owner != kind.get()) return BothClaim(*owner, *kind, claim);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Registry::CheckArchs() const {
  for (const auto& target : targets_) {
    for (const std::string& arch : target->Archs()) HETC_RETURN_IF_ERROR(FindTarget(arch).status());
  }
  return absl::OkStatus();
}

}  // namespace hetc::plugins
