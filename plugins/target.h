// A target is a family of archs that `--offload-arch` can name. It prepares host code for them as
// each file is compiled, and turns the program's device code into an image when it is linked.

#ifndef HETC_PLUGINS_TARGET_H_
#define HETC_PLUGINS_TARGET_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "plugins/link_inputs.h"
#include "plugins/plugin.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace hetc::plugins {

class DeviceToolchain;

// The device link of one executable or shared library for one arch. All of LLVM's back ends are
// initialised when it runs.
struct DeviceLink {
  std::string arch;  // Canonical.
  // Of each linked object that has device code, in link order; perhaps of none. A buffer's
  // identifier is the file's name, such as "a.c", "a.o" or "libm.a(a.o)".
  std::vector<llvm::MemoryBufferRef> bitcode;
  unsigned optimization_level = 0;  // The highest that any of those objects was compiled with.
  bool verbose = false;             // -v: print each tool's command to stderr.
  // Append a suffix, such as ".ptx", to name a file. The driver removes these files, or with
  // -save-temps places them where the user finds them.
  std::string file_prefix;
  bool save_temps = false;       // Files that only a reader needs are wanted too.
  bool prints_assembly = false;  // Of the kernels, to stderr.
  llvm::LLVMContext* context = nullptr;
  llvm::TargetMachine* host = nullptr;  // What the result is compiled with.
  // The plugins' passes for LlvmPoint::kLinkedDeviceCode. Call it before optimising the kernels.
  std::function<absl::Status(llvm::Module&)> run_passes;
};

class Target : public Plugin {
 public:
  // Whether `arch` has the form of this target's archs, valid or not.
  virtual bool Claims(llvm::StringRef arch) const = 0;
  // The one spelling of a claimed arch. To a NotFound error the driver adds the nearest name.
  virtual absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const = 0;
  // For --list-plugins and for suggestions.
  virtual std::vector<std::string> Archs() const = 0;
  // The archs of this machine's GPUs, for `native`.
  virtual std::vector<std::string> NativeArchs() const { return {}; }
  // The arch whose code runs on the most GPUs, for a GPU build on a machine with none; or empty.
  virtual std::string PortableArch() const { return {}; }

  // Refuses canonical archs of its own that cannot be in one program.
  virtual absl::Status CheckArchs(llvm::ArrayRef<std::string> archs) const {
    return absl::OkStatus();
  }

  // For the images that the library `runtime`, such as "cudart", loads (device_passes.h); or null.
  virtual const DeviceToolchain* ToolchainFor(llvm::StringRef runtime) const { return nullptr; }

  // Whether `arch` takes the kernels of kinds without device passes. The rest of this class is for
  // those.
  virtual bool RunsKernels(llvm::StringRef arch) const { return true; }
  // False if all its code lives in the host object, so that it needs no device link.
  virtual bool HasDeviceCode() const = 0;

  // Gets each file's unoptimised host IR once, after the offload kinds' steps.
  virtual absl::Status PrepareHostModule(llvm::Module& host) const { return absl::OkStatus(); }

  // Returns host IR that holds the image and its tables and registers them. The driver compiles it
  // to a position-independent object without optimising it. An error's text is printed as it is if
  // it holds "error: ", as "a.c:3:1: error: ..." does, and otherwise after "hetc: error: ".
  virtual absl::StatusOr<std::unique_ptr<llvm::Module>> LinkDeviceCode(
      const DeviceLink& link) const;

  // Asked if a link has one of its archs: the runtime's back end for it (runtime/back_end.h).
  virtual LinkInputs InputsForLink(LinkOutput output, llvm::StringRef resources) const {
    return {};
  }
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_TARGET_H_
