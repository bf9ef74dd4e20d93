// For languages such as CUDA, whose sources Clang compiles once for the host and once for each
// arch. The kind supplies DevicePasses and the target a DeviceToolchain. They meet by the name of
// the library that loads the images at run time, such as "cudart".
//
//   source ─► device pass ─► MakeImage ─► MakeFatBinary ─► host pass
//   source ─► device pass ─► MakeRelocatable ─► in the object;  and at link time, for each arch:
//   objects and archive members ─► MakeImage ─► MakeFatBinary ─► Register ─► host object

#ifndef HETC_PLUGINS_DEVICE_PASSES_H_
#define HETC_PLUGINS_DEVICE_PASSES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "plugins/actions.h"
#include "plugins/link_inputs.h"

namespace llvm {
class GlobalVariable;
class Module;
}  // namespace llvm

namespace hetc::plugins {

class SharedRuntime;

// How device code is compiled for one arch.
struct DeviceCompile {
  std::string arch;
  std::string triple;
  std::string processor;  // As Clang's --offload-arch takes it; empty for the triple's default.
  std::string features;   // For LLVM's back end at a link, beyond those in the code.
  // What MakeImage takes: kBitcodeType, kAssemblyType or kObjectType.
  llvm::StringRef type;
  // Whether relocatable code is bitcode even without -foffload-lto.
  bool links_bitcode = false;
};

// The code of one image, or of one relocatable file.
struct DeviceCode {
  enum class Debug : uint8_t { kNone, kLines, kFull };

  std::string arch;
  // At most one has the DeviceCompile's type and is the front end's; at a link, it is all the
  // bitcode, joined and (unless it stays bitcode) optimised. The others are relocatable objects.
  std::vector<File> files;
  unsigned optimization_level = 0;
  Debug debug = Debug::kNone;
  Words undefined;  // At a link: the symbols that the files need and lack.
  Words libraries;  // At a link: the paths of the host link's libraries.
};

class DeviceToolchain {
 public:
  virtual ~DeviceToolchain() = default;

  virtual DeviceCompile Describe(llvm::StringRef arch) const = 0;
  // Options of Clang's driver for the arch's pass. The error of a missing toolkit or library says
  // what to install.
  virtual absl::StatusOr<Words> FlagsForPass(llvm::StringRef arch,
                                             const Invocation& invocation) const {
    return Words();
  }
  // Those for the host's pass too. `resources` is the folder of the files that come with hetc.
  virtual Words FlagsForAllPasses(llvm::StringRef resources) const { return {}; }
  // Tools may tell a relocatable object by it.
  virtual std::string ObjectSuffix() const { return ".o"; }
  virtual std::string FatBinarySuffix() const { return ".fatbin"; }
  // Whether code that was compiled for `compiled` can be part of an image for `linked`.
  virtual bool Serves(llvm::StringRef compiled, llvm::StringRef linked) const {
    return compiled == linked;
  }

  // Gets one file that is not bitcode.
  virtual absl::StatusOr<File> MakeRelocatable(ActionBuilder& builder,
                                               const DeviceCode& code) const {
    return code.files.front();
  }
  // The first file is the image. Any others go into the fat binary with it.
  virtual absl::StatusOr<std::vector<File>> MakeImage(ActionBuilder& builder,
                                                      const DeviceCode& code) const = 0;
  // Gets the files of all archs.
  virtual absl::StatusOr<File> MakeFatBinary(ActionBuilder& builder,
                                             llvm::ArrayRef<File> images) const;
  // Gets the variable that holds the fat binary's bytes, in the unoptimised host module that
  // registers it. A target whose images are host code replaces it here.
  virtual absl::Status AdoptFatBinary(llvm::GlobalVariable& fat_binary) const {
    return absl::OkStatus();
  }

  // The runtime library, or what stands in for it.
  virtual absl::StatusOr<LinkInputs> InputsForLink(LinkOutput output, llvm::StringRef resources,
                                                   const Invocation& invocation) const {
    return LinkInputs();
  }
  // Runtimes that other kinds of the program may need too (offload_kind.h).
  virtual std::vector<const SharedRuntime*> Runtimes() const { return {}; }

 protected:
  // The arguments of the user's -Xoffload-linker options that are for `arch`.
  Words UsersLinkerFlags(llvm::StringRef arch, const Invocation& invocation) const;
};

// What a device link has made for one kind.
struct LinkedImages {
  struct Image {
    std::string triple;
    std::string processor;
    std::string bytes;
  };

  std::vector<Image> images;  // The fat binary, or if the kind has none, one for each arch.
  // Whether an object lists its kernels and variables as LLVM's offload entries. Bundled objects
  // register their own, and leave the symbols in `undefined` to the link.
  bool has_entries = false;
  Words undefined;
};

class DevicePasses {
 public:
  virtual ~DevicePasses() = default;

  virtual llvm::StringRef RuntimeLibrary() const = 0;
  // Where a host object holds its fat binary. Empty if the kind has none: its code is then always
  // relocatable, and its archs may be those of several targets.
  virtual llvm::StringRef FatBinarySection() const { return {}; }

  // Whether device code awaits a device link.
  virtual bool IsRelocatable(const Invocation& invocation) const;
  // Whether the passes' results go into one file as clang-offload-bundler writes it, whenever they
  // are no fat binary.
  virtual bool Bundles(const Invocation& invocation) const { return false; }

  // The options that make Clang's driver offload to `device`, or for the host's pass (null) to all
  // of `devices`. The error of a missing toolkit or library says what to install.
  virtual absl::StatusOr<Words> FlagsForPass(llvm::ArrayRef<DeviceCompile> devices,
                                             const DeviceCompile* device,
                                             const Invocation& invocation) const = 0;
  // Gets the unoptimised IR of each device pass whose code is relocatable, perhaps more than once.
  virtual void PrepareRelocatable(llvm::Module& device) const {}
  // The options of the front end itself that make the host's pass embed and register a fat binary.
  virtual Words FlagsToEmbed(const std::string& fat_binary) const { return {}; }

  // Bitcode files, and archives of them, from which a device link takes what it needs.
  virtual absl::StatusOr<Words> DeviceLibraries(const DeviceCompile& device,
                                                const Invocation& invocation) const {
    return Words();
  }
  // Whether Register() defines `symbol`, which a bundled object refers to.
  virtual bool Defines(llvm::StringRef symbol) const { return false; }
  // Adds the images to an empty host module, with the code that registers them.
  virtual absl::Status Register(llvm::Module& host, const LinkedImages& linked) const = 0;
};

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_DEVICE_PASSES_H_
