// A package is what one source file's offload kinds leave in its object for the link: its archs and
// its device code. It is an LLVM OffloadBinary; `ld -r` puts several end to end in one section.

#ifndef HETC_DRIVER_PACKAGE_H_
#define HETC_DRIVER_PACKAGE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/device_image.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::driver {

// Holds the packages. Linkers drop it, except under -r.
inline constexpr llvm::StringLiteral kPackageSection = ".hetc.offload";
// Holds each package's id. Linkers keep it, so it shows which archive members a link took.
inline constexpr llvm::StringLiteral kIdSection = ".hetc.ids";
// The name of the package's variable in LLVM IR.
inline constexpr llvm::StringLiteral kPackageVariable = "hetc.package";

struct Package {
  // A hash of all that is stored but `file`.
  uint64_t Id() const;
  // What an object with device code refers to and only the device link defines.
  std::string DeviceLinkSymbol() const;
  bool AwaitsDeviceLink() const { return !bitcode.empty() || !unit.empty(); }

  std::string source;
  std::vector<std::string> kinds;
  std::vector<std::string> archs;
  unsigned optimization_level = 0;
  bool has_kernels = false;
  std::string bitcode;  // The same for every arch; empty if there is no device code.

  // Of a source with device passes: KIND=ARCH for each, and if their code is relocatable, what sets
  // the source apart from others of its name.
  std::vector<std::string> devices;
  std::string unit;

  // In the object that --device-link writes: the packages that it serves, by DeviceLinkSymbol(),
  // and the kinds whose runtimes it holds.
  std::vector<std::string> linked;
  std::vector<std::string> runtimes;

  std::string file;          // Where it was found.
  bool is_optional = false;  // It is in an archive, so a link may not take it. Not stored.
  // The object's relocatable code, which is stored beside the package.
  std::vector<DeviceImage> images;
  // Another compiler's object has no package, so one is made up for it, with its global symbols.
  bool is_made_up = false;
  std::vector<std::string> symbols;
};

std::string SerializePackage(const Package& package);

// `file` is for errors, and for the packages that do not name theirs.
absl::StatusOr<std::vector<Package>> ParsePackages(llvm::StringRef bytes, llvm::StringRef file);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_PACKAGE_H_
