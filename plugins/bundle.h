// Files in the format of clang-offload-bundler, which hold one file for the host and each arch. The
// driver bundles the results of a kind's passes, and a target may bundle its images.

#ifndef HETC_PLUGINS_BUNDLE_H_
#define HETC_PLUGINS_BUNDLE_H_

#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "plugins/actions.h"

namespace hetc::plugins {

// It starts a binary bundle, and the name of each section that a bundled object has for an entry.
inline constexpr llvm::StringLiteral kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr llvm::StringLiteral kHostBundle = "host";

struct BundleId {
  static BundleId Parse(llvm::StringRef text);
  std::string Text() const;

  std::string kind;
  std::string triple;
  std::string arch;
};

struct BundleEntry {
  BundleId id;
  std::string path;
};

// `type` is the files' suffix without its dot. A binary bundle obeys --offload-compress.
absl::Status WriteBundle(llvm::ArrayRef<BundleEntry> entries, llvm::StringRef type,
                         const std::string& output, const Invocation& invocation,
                         unsigned alignment = 1);

// The contents of a binary bundle, compressed or not, by id. Any other file has none.
absl::StatusOr<std::map<std::string, std::string>> ReadBundle(llvm::MemoryBufferRef file);

}  // namespace hetc::plugins

#endif  // HETC_PLUGINS_BUNDLE_H_
