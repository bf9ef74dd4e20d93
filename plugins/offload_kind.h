// An offload kind is one way of asking for offload, such as OpenACC. It claims inputs, chooses
// their archs, adds steps to their compiles and says what their objects need at link time.

#ifndef HETC_PLUGINS_OFFLOAD_KIND_H_
#define HETC_PLUGINS_OFFLOAD_KIND_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "frontend/frontend.h"
#include "llvm/ADT/StringRef.h"
#include "plugins/actions.h"
#include "plugins/link_inputs.h"
#include "plugins/plugin.h"

namespace hetc::plugins {

class DevicePasses;

// A header or a preprocessed file counts as its language.
enum class Language : uint8_t { kC, kCxx, kFortran, kOther };

// Sources that belong to a kind whether or not an option turns it on.
struct InputType {
  std::string name;  // For -x.
  Words suffixes;    // Such as ".cu".
  // That of their host code. The other kinds that claim it work on that code too.
  Language language = Language::kOther;
  Words flags;  // Options of Clang's driver for the host's pass, after the user's.
};

// What a kind may ask when it chooses archs. It knows only those that the kind can use.
class ArchSurvey {
 public:
  virtual ~ArchSurvey() = default;

  // The GPUs of this machine.
  virtual std::vector<std::string> NativeArchs() const = 0;
  // What to build for when GPU code is wanted and this machine has no GPU.
  virtual std::vector<std::string> PortableArchs() const = 0;
  // What the kind's device passes compile for; empty if it has none.
  virtual std::string TripleOf(llvm::StringRef arch) const = 0;
};

// What became of one place in the source, or why nothing did.
struct Remark {
  std::string file;
  unsigned line = 0;
  std::string text;
};

// One file between its front end and the optimiser.
struct Unit {
  llvm::Module& host;
  unsigned optimization_level = 0;
  bool wants_device_code = false;  // Whether one of its archs has device code.

  // For the steps to set. The device code serves every arch.
  std::unique_ptr<llvm::Module>& device;
  bool has_kernels = false;

  // Null without -Minfo. It takes remarks in any order, and the same one any number of times.
  std::function<void(const Remark&)> remark;
};

// An action of the driver's graph, which runs inside the file's compile job.
struct Step {
  std::string name;
  std::function<absl::Status(Unit&)> run;
  bool is_late = false;  // It follows the steps of the runtimes, so it sees the host's code alone.
};

// What several kinds may have in common: the steps that take their kernels to calls of a runtime,
// and that runtime. A file or a link gets each once, however many of its kinds name it.
// `resources` is the folder of the files that come with the compiler.
class SharedRuntime {
 public:
  virtual ~SharedRuntime() = default;

  // They follow the kinds' own.
  virtual std::vector<Step> Steps() const = 0;
  virtual LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const = 0;
};

class OffloadKind : public Plugin {
 public:
  // Called once after the options, where a command is planned. With `has_spare_archs`, the command
  // names archs that it can use, and neither an option nor an input has turned a kind on.
  virtual absl::Status Inspect(const Invocation& invocation, bool has_spare_archs) {
    return absl::OkStatus();
  }
  // Whether the command's options turn this kind on.
  virtual bool IsEnabled() const = 0;
  // Whether, if it is on, it works on the sources of `language`.
  virtual bool Claims(Language language) const = 0;

  virtual std::vector<InputType> InputTypes() const { return {}; }
  // Gets each source of those types, and returns what Clang compiles for the host in its place: a
  // file whose type is a name that Clang's -x takes. The kind's Steps() then get its IR.
  virtual absl::StatusOr<File> Translate(SourceBuilder& builder, File source) const {
    return source;
  }
  // Null unless Clang compiles its sources again for each arch (device_passes.h). It then uses the
  // targets with a toolchain for its runtime; any other kind, those that run kernels.
  virtual const DevicePasses* Passes() const { return nullptr; }

  // The archs to build for, given the canonical ones, if any, that `--offload-arch` names or the
  // file's kinds before this one have chosen.
  virtual std::vector<std::string> ChooseArchs(std::vector<std::string> requested,
                                               const ArchSurvey& survey) const = 0;

  // Searched for headers and Fortran modules after the user's.
  virtual std::vector<std::string> IncludeFolders(llvm::StringRef resources) const { return {}; }
  // Options for the device passes that another kind adds to its sources, in which no hook runs.
  virtual Words FlagsForOtherPasses() const { return {}; }
  // `transform_module` is the driver's: it runs the steps.
  virtual void AddHooks(frontend::Hooks& hooks) const {}
  virtual std::vector<Step> Steps() const { return {}; }
  // It outlives the kind. May be null.
  virtual const SharedRuntime* Runtime() const { return nullptr; }
  // Whether the device link is to print the kernels' assembly.
  virtual bool WantsAssemblyPrinted() const { return false; }

  // Asked if the kind is enabled or a linked object was compiled with it.
  virtual LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const {
    return {};
  }
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_OFFLOAD_KIND_H_
