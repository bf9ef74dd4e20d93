// Reads an input as an object or an archive, and as each kind of section that holds device code.

#include <cstdlib>

#include "absl/status/status.h"
#include "driver/device_image.h"
#include "driver/object_reader.h"
#include "driver/package.h"
#include "llvm/Support/MemoryBuffer.h"
#include "plugins/bundle.h"

namespace hetc::fuzz {
namespace {

// What has been read can be stored again.
void CheckPackages(const absl::StatusOr<std::vector<driver::Package>>& packages) {
  if (!packages.ok()) return;
  for (const driver::Package& package : *packages) {
    const auto again = driver::ParsePackages(driver::SerializePackage(package), "again");
    if (!again.ok() || again->size() != 1) std::abort();
  }
}

absl::Status ReadObject(llvm::MemoryBufferRef object, bool /*is_member*/) {
  driver::ReadSectionNames(object);
  driver::ReadSymbols(object);
  return driver::ReadPackages(object).status();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const llvm::MemoryBufferRef file({data, size}, "input");
  // It would open the files that it names.
  if (file.getBuffer().starts_with("!<thin>")) return -1;
  CheckPackages(driver::ParsePackages(file.getBuffer(), "input"));
  driver::ParseImages(file.getBuffer(), "input").IgnoreError();
  if (const auto bundle = plugins::ReadBundle(file); bundle.ok()) {
    for (const auto& [id, contents] : *bundle) plugins::BundleId::Parse(id);
  }
  driver::ForEachObject(file, ReadObject).IgnoreError();
  return 0;
}

}  // namespace hetc::fuzz
