// The plugins of one compiler. It is the driver's only way to offload kinds, targets and archs.

#ifndef HETC_PLUGINS_REGISTRY_H_
#define HETC_PLUGINS_REGISTRY_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "plugins/offload_kind.h"
#include "plugins/plugin.h"
#include "plugins/target.h"

namespace hetc::plugins {

// Whether `word`, in a command, is a use of `option`.
bool Takes(const Option& option, llvm::StringRef word);

struct OwnedStep {
  Step step;
  std::string kinds;  // The names of those that ask for it, with `+` between.
};

// The steps of a file with these kinds, in order.
std::vector<OwnedStep> StepsOf(llvm::ArrayRef<const OffloadKind*> kinds);

// Where plugins come from.
struct Origin {
  std::string folder;  // For Registrar::Folder.
  std::string file;    // The library as the user named it; empty for those that are linked in.
};

struct ClaimedType {
  const OffloadKind* kind;
  InputType type;
};

class Registry final : public Registrar {
 public:
  // It is an error if two plugins have one name, option, suffix or arch.
  absl::Status Load(llvm::ArrayRef<Entry> entries, Origin origin = {});
  // Fails if a plugin claims one of the driver's own options.
  absl::Status CheckNoneClaims(llvm::ArrayRef<Option> options) const;

  void AddKind(std::unique_ptr<OffloadKind> kind) override;
  void AddTarget(std::unique_ptr<Target> target) override;
  void AddPlugin(std::unique_ptr<Plugin> plugin) override;
  std::string Folder() const override { return loading_.folder; }

  llvm::ArrayRef<Plugin*> plugins() const { return plugins_; }
  llvm::ArrayRef<std::unique_ptr<OffloadKind>> kinds() const { return kinds_; }
  llvm::ArrayRef<std::unique_ptr<Target>> targets() const { return targets_; }
  llvm::ArrayRef<std::unique_ptr<Plugin>> others() const { return others_; }
  // As Origin::file.
  std::string FileOf(const Plugin& plugin) const { return files_.lookup(&plugin); }

  // Null if there is none.
  const OffloadKind* FindKind(llvm::StringRef name) const;
  // The input type that `-x name` names, or with no name the one that has `suffix`.
  std::optional<ClaimedType> FindInputType(llvm::StringRef name, llvm::StringRef suffix = {}) const;
  // The enabled kinds that claim `language`.
  std::vector<const OffloadKind*> KindsFor(Language language) const;

  absl::StatusOr<const Target*> FindTarget(llvm::StringRef arch) const;
  // Expands `native`, canonicalises, and drops repeats.
  absl::StatusOr<std::vector<std::string>> ResolveArchs(llvm::ArrayRef<std::string> archs) const;

  // Those of `archs`, which are canonical, that `kind` can use.
  std::vector<std::string> ArchsFor(const OffloadKind& kind,
                                    llvm::ArrayRef<std::string> archs) const;
  // Null if `kind` has none for `arch`.
  const DeviceToolchain* FindToolchain(const OffloadKind& kind, llvm::StringRef arch) const;

  std::vector<std::string> NativeArchs() const;
  std::vector<std::string> PortableArchs() const;

 private:
  void Remember(Plugin& plugin);
  // Its name in quotes, and its file.
  std::string Describe(const Plugin& plugin) const;
  absl::Status BothClaim(const Plugin& first, const Plugin& second, const llvm::Twine& what) const;
  absl::Status CheckNames() const;
  absl::Status CheckOptions() const;
  absl::Status CheckInputTypes() const;
  absl::Status CheckArchs() const;

  // What follows the complaint about an unknown arch.
  std::string Suggest(llvm::StringRef arch) const;

  std::vector<Plugin*> plugins_;
  std::vector<std::unique_ptr<OffloadKind>> kinds_;
  std::vector<std::unique_ptr<Target>> targets_;
  std::vector<std::unique_ptr<Plugin>> others_;
  llvm::DenseMap<const Plugin*, std::string> files_;
  Origin loading_;
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_REGISTRY_H_
