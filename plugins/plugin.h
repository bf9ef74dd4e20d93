// What every plugin has: a name, options and passes. Offload kinds (offload_kind.h) and targets
// (target.h) build on it. An entry point hands them to the compiler; see docs/plugins.md.
//
//   extern "C" void hetc_plugin_cpu(hetc::plugins::Registrar& registrar) {
//     registrar.AddTarget(std::make_unique<CpuTarget>());
//   }

#ifndef HETC_PLUGINS_PLUGIN_H_
#define HETC_PLUGINS_PLUGIN_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"
#include "plugins/passes.h"

namespace hetc::plugins {

// Any change to the headers of //plugins:api or //plugins:kernel_api that a compiled plugin would
// notice raises it.
inline constexpr uint32_t kApiVersion = 1;

struct Version {
  uint32_t api;
  uint32_t llvm;
};

// Every library that includes this file exports it, and is loaded only if it is the compiler's.
extern "C" {
[[gnu::used, gnu::visibility("default")]] inline const Version hetc_api_version = {
    kApiVersion, LLVM_VERSION_MAJOR};
}

// One row of a plugin's option table. It hides an option of Clang or Flang with the same spelling.
struct Option {
  enum class Form : uint8_t {
    kFlag,      // -fopenacc
    kJoined,    // --cuda-path=DIR; the spelling ends in `=`
    kSeparate,  // -Xptxas ARG
  };

  llvm::StringRef spelling;
  Form form = Form::kFlag;
  llvm::StringRef value_name;  // For --help, such as "<dir>".
  llvm::StringRef help;
};

struct Job;

class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual llvm::StringRef Name() const = 0;
  // One line for --list-plugins.
  virtual llvm::StringRef Description() const = 0;

  virtual llvm::ArrayRef<Option> Options() const { return {}; }
  // Gets each use of one of Options(), in the command's order, before any other work. Every job
  // has plugins of its own, which get the same calls.
  virtual absl::Status TakeOption(const Option& option, llvm::StringRef value) {
    return absl::OkStatus();
  }

  // Does the work that the plugin has asked for with ActionBuilder::RunJob (actions.h).
  virtual absl::Status RunJob(const Job& job) const {
    return absl::UnimplementedError("the plugin '" + Name().str() + "' has no jobs");
  }

  // Asked after the options, whether or not the command uses the plugin's kind or archs.
  virtual std::vector<MlirPasses> PassesOnMlir() const { return {}; }
  virtual std::vector<LlvmPasses> PassesOnLlvm() const { return {}; }
};

class OffloadKind;
class Target;

class Registrar {
 public:
  virtual ~Registrar() = default;

  virtual void AddKind(std::unique_ptr<OffloadKind> kind) = 0;
  virtual void AddTarget(std::unique_ptr<Target> target) = 0;
  // One that has only options and passes.
  virtual void AddPlugin(std::unique_ptr<Plugin> plugin) = 0;

  // Where the files that come with the plugin are: beside its library, or for one that is linked
  // in, among the compiler's own.
  virtual std::string Folder() const = 0;
};

// The type of `extern "C" hetc_plugin_<name>`. It runs for every command, so it must be cheap.
using Entry = void (*)(Registrar& registrar);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_PLUGIN_H_
