#include "driver/device_image.h"

#include <string>
#include <vector>

#include "driver/offload_binary.h"
#include "llvm/ADT/StringExtras.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

// Clang's name for the arch of a triple that has no processors. Here the triple is the arch.
constexpr llvm::StringLiteral kGeneric = "generic";

}  // namespace

std::string SerializeImage(const DeviceImage& image) {
  OffloadBinary binary = {.kind = image.kind, .image = image.bytes};
  binary.fields["triple"] = image.triple;
  binary.fields["arch"] = image.arch == image.triple ? llvm::StringRef(kGeneric) : image.arch;
  binary.fields["hetc-kind"] = image.kind;
  const std::string level = llvm::utostr(image.optimization_level);
  const std::string undefined = llvm::join(image.undefined, "\n");
  if (!image.file.empty()) {
    binary.fields["file"] = image.file;
    binary.fields["type"] = image.type;
    binary.fields["optimization"] = level;
    binary.fields["optional"] = image.is_optional ? "1" : "0";
    binary.fields["bundled"] = image.is_bundled ? "1" : "0";
    binary.fields["undefined"] = undefined;
  }
  return WriteOffloadBinary(binary);
}

absl::StatusOr<std::vector<DeviceImage>> ParseImages(llvm::StringRef bytes, llvm::StringRef file) {
  HETC_ASSIGN_OR_RETURN(binaries, ReadOffloadBinaries(bytes, file));
  std::vector<DeviceImage> images;
  for (const OffloadBinary& binary : binaries) {
    auto field = [&](llvm::StringRef key) { return binary.fields.lookup(key); };
    DeviceImage& image = images.emplace_back(DeviceImage{.kind = field("hetc-kind").str(),
                                                         .triple = field("triple").str(),
                                                         .arch = field("arch").str(),
                                                         .bytes = binary.image.str(),
                                                         .file = field("file").str(),
                                                         .type = field("type").str(),
                                                         .is_optional = field("optional") == "1",
                                                         .is_bundled = field("bundled") == "1"});
    if (image.kind.empty()) image.kind = binary.kind;
    if (image.arch.empty() || image.arch == kGeneric) image.arch = image.triple;
    llvm::to_integer(field("optimization"), image.optimization_level);
    for (llvm::StringRef symbol : llvm::split(field("undefined"), '\n')) {
      if (!symbol.empty()) image.undefined.push_back(symbol.str());
    }
  }
  return images;
}

}  // namespace hetc::driver
