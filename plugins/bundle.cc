#include "plugins/bundle.h"

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "clang/Driver/OffloadBundler.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/DataExtractor.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

bool IsHost(const BundleEntry& entry) { return entry.id.kind == kHostBundle; }

bool IsBinary(llvm::ArrayRef<BundleEntry> entries, llvm::StringRef type) {
  if (type != "o") return type == "bc";
  return llvm::none_of(entries, [](const BundleEntry& entry) {
    llvm::file_magic magic;
    return IsHost(entry) && !llvm::identify_magic(entry.path, magic) && magic.is_object();
  });
}

// Clang's reader trusts the version and the size that a compressed bundle's header gives.
bool HasSoundHeader(llvm::StringRef compressed) {
  constexpr uint64_t kBestRatio = 1 << 15;  // Zstandard's.
  const llvm::DataExtractor data(compressed, /*IsLittleEndian=*/true, sizeof(uint64_t));
  uint64_t offset = 4;
  const unsigned version = data.getU16(&offset);
  if (version < 1 || version > 3) return false;
  offset = uint64_t{4} * (version + 1);
  const uint64_t size = version == 3 ? data.getU64(&offset) : data.getU32(&offset);
  return size / kBestRatio <= compressed.size();
}

absl::Status Unreadable(llvm::MemoryBufferRef file) {
  return Failure("the bundle '" + file.getBufferIdentifier() +
                 "' is truncated, damaged or of a newer format");
}

}  // namespace

// KIND-ARCH-VENDOR-SYSTEM-ENVIRONMENT-PROCESSOR, where the environment may be empty or absent.
BundleId BundleId::Parse(llvm::StringRef text) {
  auto [kind, rest] = text.split('-');
  llvm::StringRef arch = rest;
  for (int part = 0; part < 3; ++part) arch = arch.split('-').second;
  const llvm::StringRef triple = rest.drop_back(arch.size()).rtrim('-');
  return {kind.str(), triple.str(), arch.ltrim('-').str()};
}

std::string BundleId::Text() const {
  const bool has_environment = llvm::count(triple, '-') > 2;
  return kind + "-" + triple + (has_environment ? "-" : "--") + arch;
}

absl::Status WriteBundle(llvm::ArrayRef<BundleEntry> entries, llvm::StringRef type,
                         const std::string& output, const Invocation& invocation,
                         unsigned alignment) {
  clang::OffloadBundlerConfig config;
  config.AllowNoHost = llvm::none_of(entries, IsHost);
  config.BundleAlignment = alignment;
  config.FilesType = type;
  config.ObjcopyPath = LlvmTool("llvm-objcopy");
  config.OutputFileNames = {output};
  for (const auto& [index, entry] : llvm::enumerate(entries)) {
    if (IsHost(entry)) config.HostInputIndex = index;
    config.TargetNames.push_back(entry.id.Text());
    config.InputFileNames.push_back(entry.path);
  }
  config.Compress =
      invocation.Flag("--offload-compress", "--no-offload-compress") && IsBinary(entries, type);
  const auto level = invocation.Value("--offload-compression-level=");
  if (level && llvm::StringRef(*level).getAsInteger(10, config.CompressionLevel)) {
    return Failure("invalid value '" + *level + "' in '--offload-compression-level='");
  }
  return ToStatus(clang::OffloadBundler(config).BundleFiles());
}

absl::StatusOr<std::map<std::string, std::string>> ReadBundle(llvm::MemoryBufferRef file) {
  std::map<std::string, std::string> entries;
  const llvm::file_magic magic = llvm::identify_magic(file.getBuffer());
  if (magic != llvm::file_magic::offload_bundle &&
      magic != llvm::file_magic::offload_bundle_compressed) {
    return entries;
  }
  if (magic == llvm::file_magic::offload_bundle_compressed && !HasSoundHeader(file.getBuffer())) {
    return Unreadable(file);
  }
  auto plain = clang::CompressedOffloadBundle::decompress(
      *llvm::MemoryBuffer::getMemBuffer(file, /*RequiresNullTerminator=*/false));
  if (!plain) return ToStatus(llvm::createFileError(file.getBufferIdentifier(), plain.takeError()));

  llvm::DataExtractor data((*plain)->getBuffer(), /*IsLittleEndian=*/true, sizeof(uint64_t));
  llvm::DataExtractor::Cursor cursor(kBundleMagic.size());
  for (uint64_t count = data.getU64(cursor); cursor && count > 0; --count) {
    const uint64_t offset = data.getU64(cursor);
    const uint64_t size = data.getU64(cursor);
    const llvm::StringRef id = data.getBytes(cursor, data.getU64(cursor));
    const llvm::StringRef contents = data.getData().substr(offset, size);
    if (cursor && contents.size() < size) return Unreadable(file);
    entries[id.str()] = contents;
  }
  if (llvm::errorToBool(cursor.takeError())) return Unreadable(file);
  return entries;
}

}  // namespace hetc::plugins
