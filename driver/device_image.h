// What one device pass (plugins/device_passes.h) leaves for the link, or what the link makes of it.
// Objects carry these as Clang's do: as offload binaries, or as the sections of a bundle.

#ifndef HETC_DRIVER_DEVICE_IMAGE_H_
#define HETC_DRIVER_DEVICE_IMAGE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"

namespace hetc::driver {

inline constexpr llvm::StringLiteral kImageSection = ".llvm.offloading";
// The kind of a plain bitcode file, which does not name one.
inline constexpr llvm::StringLiteral kAnyKind = "none";

struct DeviceImage {
  std::string kind;
  std::string triple;
  std::string arch;
  std::string bytes;

  // The rest is stored only between the jobs of a link.
  std::string file;  // Where it was found.
  std::string type;  // Of a linked image, as plugins::File has it.
  unsigned optimization_level = 0;
  bool is_optional = false;  // The host's link does not take its archive member.
  bool is_bundled = false;
  std::vector<std::string> undefined;  // If it is bundled: the symbols that its host object lacks.
};

std::string SerializeImage(const DeviceImage& image);

// `file` is for errors.
absl::StatusOr<std::vector<DeviceImage>> ParseImages(llvm::StringRef bytes, llvm::StringRef file);

}  // namespace hetc::driver

#endif  // HETC_DRIVER_DEVICE_IMAGE_H_
