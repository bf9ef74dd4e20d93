#include "driver/offload_binary.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/OffloadBinary.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using Format = llvm::object::OffloadBinary;

template <typename Record>
std::optional<Record> ReadAt(llvm::StringRef bytes, uint64_t offset) {
  if (bytes.substr(offset).size() < sizeof(Record)) return std::nullopt;
  Record record;
  std::memcpy(&record, bytes.data() + offset, sizeof(Record));
  return record;
}

// LLVM's own reader trusts the offsets of the strings, which a damaged file does not deserve.
absl::StatusOr<OffloadBinary> TakeBinary(llvm::StringRef& rest, llvm::StringRef file) {
  const auto header = ReadAt<Format::Header>(rest, 0);
  if (!header || llvm::ArrayRef(header->Magic) != llvm::ArrayRef(Format::Header().Magic) ||
      header->Size > rest.size()) {
    return DamagedDeviceCode(file);
  }
  if (header->Version > Format::Version) {
    return plugins::Failure("the device code in '" + file +
                            "' has the format of a newer LLVM; compile it again");
  }
  const llvm::StringRef bytes = rest.take_front(header->Size);
  rest = rest.drop_front(header->Size);
  const auto entry = ReadAt<Format::Entry>(bytes, header->EntryOffset);
  if (!entry || entry->ImageSize > bytes.substr(entry->ImageOffset).size()) {
    return DamagedDeviceCode(file);
  }
  OffloadBinary binary = {.kind = llvm::object::getOffloadKindName(entry->TheOffloadKind),
                          .image = bytes.substr(entry->ImageOffset, entry->ImageSize)};
  auto text_at = [&](uint64_t offset) { return bytes.substr(offset).split('\0').first; };
  const llvm::StringRef table = bytes.substr(entry->StringOffset);
  for (uint64_t i = 0; i < entry->NumStrings; ++i) {
    const auto row = ReadAt<Format::StringEntry>(table, i * sizeof(Format::StringEntry));
    if (!row) return DamagedDeviceCode(file);
    binary.fields[text_at(row->KeyOffset)] = text_at(row->ValueOffset);
  }
  return binary;
}

llvm::object::ImageKind ImageKindOf(llvm::StringRef image) {
  if (image.empty() || llvm::identify_magic(image) == llvm::file_magic::bitcode) {
    return llvm::object::IMG_Bitcode;
  }
  return image.starts_with("\177ELF") ? llvm::object::IMG_Object : llvm::object::IMG_None;
}

}  // namespace

std::string WriteOffloadBinary(const OffloadBinary& binary) {
  return std::string(Format::write({.TheImageKind = ImageKindOf(binary.image),
                                    .TheOffloadKind = llvm::object::getOffloadKind(binary.kind),
                                    .StringData = binary.fields,
                                    .Image = llvm::MemoryBuffer::getMemBuffer(
                                        binary.image, "", /*RequiresNullTerminator=*/false)}));
}

absl::StatusOr<std::vector<OffloadBinary>> ReadOffloadBinaries(llvm::StringRef bytes,
                                                               llvm::StringRef file) {
  std::vector<OffloadBinary> binaries;
  // A linker may pad between them.
  while (!(bytes = bytes.ltrim('\0')).empty()) {
    HETC_ASSIGN_OR_RETURN(binary, TakeBinary(bytes, file));
    binaries.push_back(std::move(binary));
  }
  return binaries;
}

absl::Status DamagedDeviceCode(llvm::StringRef file) {
  return plugins::Failure("the device code in '" + file + "' is damaged; compile it again");
}

}  // namespace hetc::driver
