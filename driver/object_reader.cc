#include "driver/object_reader.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"
#include "plugins/bundle.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using llvm::support::endian::read32le;
using Sections = std::map<std::string, std::string, std::less<>>;

// What another compiler's device code is linked with, unless the command asks for more.
constexpr unsigned kDefaultOptimization = 2;

bool IsWanted(llvm::StringRef section) {
  return section == kPackageSection || section == kIdSection || section == kImageSection ||
         section.starts_with(plugins::kBundleMagic);
}

absl::Status Damaged(llvm::MemoryBufferRef file, llvm::Error why) {
  return plugins::Failure("'" + file.getBufferIdentifier() +
                          "' is truncated or damaged: " + llvm::toString(std::move(why)));
}

// LLVM itself would walk through a symbol table of any length that the file claims.
llvm::Expected<std::unique_ptr<llvm::object::ObjectFile>> OpenElf(llvm::MemoryBufferRef buffer) {
  if (!buffer.getBuffer().starts_with(llvm::ELF::ElfMagic))
    return llvm::createStringError("not ELF");
  auto object = llvm::object::ObjectFile::createELFObjectFile(buffer);
  if (!object) return object;
  for (const llvm::object::SectionRef& section : (*object)->sections()) {
    if (llvm::Error error = section.getContents().takeError()) return error;
  }
  return object;
}

// Null unless it is sound ELF or bitcode.
std::unique_ptr<llvm::object::SymbolicFile> OpenSymbols(llvm::MemoryBufferRef buffer,
                                                        llvm::LLVMContext& context) {
  constexpr llvm::file_magic::Impl kBitcode = llvm::file_magic::bitcode;
  if (llvm::identify_magic(buffer.getBuffer()) != kBitcode)
    return llvm::expectedToOptional(OpenElf(buffer)).value_or(nullptr);
  return llvm::expectedToOptional(
             llvm::object::SymbolicFile::createSymbolicFile(buffer, kBitcode, &context))
      .value_or(nullptr);
}

absl::StatusOr<Sections> ReadElfSections(llvm::MemoryBufferRef buffer) {
  Sections sections;
  auto object = OpenElf(buffer);
  if (!object) return Damaged(buffer, object.takeError());
  for (const llvm::object::SectionRef& section : (*object)->sections()) {
    const llvm::StringRef name = llvm::expectedToOptional(section.getName()).value_or("");
    if (IsWanted(name)) sections[name.str()] += llvm::cantFail(section.getContents());
  }
  return sections;
}

// For the objects of -flto.
absl::StatusOr<Sections> ReadBitcodeSections(llvm::MemoryBufferRef buffer) {
  if (llvm::Error error = llvm::getBitcodeFileContents(buffer).takeError()) {
    return Damaged(buffer, std::move(error));
  }
  Sections sections;
  const llvm::StringRef bytes = buffer.getBuffer();
  if (!bytes.contains(kPackageVariable) && !bytes.contains("llvm.embedded.object")) return sections;
  llvm::LLVMContext context;
  const auto module = llvm::expectedToOptional(llvm::getLazyBitcodeModule(buffer, context));
  if (!module) return sections;
  for (const llvm::GlobalVariable& variable : (*module)->globals()) {
    if (!IsWanted(variable.getSection()) || !variable.hasInitializer()) continue;
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer())) {
      sections[variable.getSection().str()] += data->getRawDataValues();
    }
  }
  return sections;
}

absl::StatusOr<Sections> ReadSections(llvm::MemoryBufferRef buffer) {
  const llvm::StringRef bytes = buffer.getBuffer();
  const llvm::file_magic magic = llvm::identify_magic(bytes);
  if (magic == llvm::file_magic::elf_relocatable) return ReadElfSections(buffer);
  if (magic == llvm::file_magic::bitcode) return ReadBitcodeSections(buffer);
  Sections sections;
  if (magic == llvm::file_magic::offload_binary) sections[kImageSection.str()] = bytes;
  HETC_ASSIGN_OR_RETURN(entries, plugins::ReadBundle(buffer));
  for (auto& [id, contents] : entries) {
    sections[plugins::kBundleMagic.str() + id] = std::move(contents);
  }
  return sections;
}

// `ld -r` puts the bitcode of several objects end to end. Each is a magic word and then blocks,
// whose second word counts the words that follow.
std::vector<llvm::StringRef> SplitBitcode(llvm::StringRef bytes) {
  constexpr llvm::StringLiteral kMagic = "BC\xC0\xDE";
  constexpr size_t kWord = 4;
  std::vector<llvm::StringRef> files;
  while (bytes.starts_with(kMagic)) {
    size_t end = kWord;
    while (end + 2 * kWord <= bytes.size() && !bytes.substr(end).starts_with(kMagic)) {
      end += kWord * (size_t{2} + read32le(bytes.data() + end + kWord));
    }
    files.push_back(bytes.take_front(end));
    bytes = bytes.substr(end);
  }
  if (files.empty()) files.push_back(bytes);
  return files;
}

void AddBundledImages(const Sections& sections, llvm::MemoryBufferRef object,
                      std::vector<DeviceImage>& images) {
  for (const auto& [section, bytes] : sections) {
    llvm::StringRef name = section;
    if (!name.consume_front(plugins::kBundleMagic)) continue;
    const plugins::BundleId id = plugins::BundleId::Parse(name);
    if (id.kind == plugins::kHostBundle) continue;
    const std::vector<std::string> undefined = ReadSymbols(object).undefined;
    for (const llvm::StringRef file : SplitBitcode(bytes)) {
      images.push_back({.kind = id.kind,
                        .triple = id.triple,
                        .arch = id.arch,
                        .bytes = file.str(),
                        .is_bundled = true,
                        .undefined = undefined});
    }
  }
}

// As --offload-device-only writes it.
void AddPlainBitcode(llvm::MemoryBufferRef file, std::vector<DeviceImage>& images) {
  if (llvm::identify_magic(file.getBuffer()) != llvm::file_magic::bitcode) return;
  const std::string triple =
      llvm::expectedToOptional(llvm::getBitcodeTargetTriple(file)).value_or("");
  if (!llvm::Triple(triple).isGPU()) return;
  llvm::LLVMContext context;
  const auto module = llvm::expectedToOptional(llvm::getLazyBitcodeModule(file, context));
  if (!module) return;
  for (const llvm::Function& function : **module) {
    const llvm::StringRef arch = function.getFnAttribute("target-cpu").getValueAsString();
    if (arch.empty()) continue;
    images.push_back({kAnyKind.str(), triple, arch.str(), file.getBuffer().str()});
    return;
  }
}

Package MakeUpPackage(llvm::MemoryBufferRef object) {
  return {.optimization_level = kDefaultOptimization,
          .unit = llvm::utohexstr(llvm::xxh3_64bits(object.getBuffer())),
          .file = object.getBufferIdentifier().str(),
          .is_made_up = true,
          .symbols = ReadSymbols(object).global};
}

}  // namespace

absl::Status ForEachObject(
    llvm::MemoryBufferRef file,
    llvm::function_ref<absl::Status(llvm::MemoryBufferRef, bool is_member)> visit) {
  if (llvm::identify_magic(file.getBuffer()) != llvm::file_magic::archive)
    return visit(file, false);
  auto archive = llvm::object::Archive::create(file);
  if (!archive) return Damaged(file, archive.takeError());
  // LLVM finds that a member ends past the file's end only when it steps to the next.
  std::vector<llvm::object::Archive::Child> children;
  llvm::Error error = llvm::Error::success();
  for (const auto& child : (*archive)->children(error)) children.push_back(child);
  if (error) return Damaged(file, std::move(error));
  for (const llvm::object::Archive::Child& child : children) {
    llvm::Expected<llvm::MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member) return Damaged(file, member.takeError());
    const std::string name =
        (file.getBufferIdentifier() + "(" + member->getBufferIdentifier() + ")").str();
    HETC_RETURN_IF_ERROR(visit({member->getBuffer(), name}, true));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Package>> ReadPackages(llvm::MemoryBufferRef object) {
  const llvm::StringRef name = object.getBufferIdentifier();
  HETC_ASSIGN_OR_RETURN(sections, ReadSections(object));
  HETC_ASSIGN_OR_RETURN(packages, ParsePackages(sections[kPackageSection.str()], name));
  HETC_ASSIGN_OR_RETURN(images, ParseImages(sections[kImageSection.str()], name));
  AddBundledImages(sections, object, images);
  AddPlainBitcode(object, images);
  if (images.empty()) return std::move(packages);
  auto owner = llvm::find_if(packages, [](const Package& one) { return !one.unit.empty(); });
  if (owner == packages.end()) owner = packages.insert(owner, MakeUpPackage(object));
  owner->images = std::move(images);
  return std::move(packages);
}

std::vector<std::string> ReadSectionNames(llvm::MemoryBufferRef object) {
  std::vector<std::string> names;
  const auto file = llvm::expectedToOptional(OpenElf(object));
  if (!file || !(*file)->isRelocatableObject()) return names;
  for (const llvm::object::SectionRef& section : (*file)->sections()) {
    names.push_back(llvm::expectedToOptional(section.getName()).value_or("").str());
  }
  return names;
}

Symbols ReadSymbols(llvm::MemoryBufferRef object) {
  using Symbol = llvm::object::BasicSymbolRef;
  Symbols symbols;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::object::SymbolicFile> file = OpenSymbols(object, context);
  if (file == nullptr) return symbols;
  for (const Symbol& symbol : file->symbols()) {
    const uint32_t flags = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    std::string name;
    llvm::raw_string_ostream out(name);
    if (llvm::errorToBool(symbol.printName(out)) || (flags & Symbol::SF_FormatSpecific) != 0)
      continue;
    if ((flags & Symbol::SF_Undefined) == 0) {
      ((flags & Symbol::SF_Global) != 0 ? symbols.global : symbols.local).push_back(name);
    } else if ((flags & Symbol::SF_Weak) == 0) {
      symbols.undefined.push_back(name);
    }
  }
  return symbols;
}

LinkedProgram::LinkedProgram(llvm::MemoryBufferRef program) {
  const std::string ids = ReadElfSections(program).value_or(Sections())[kIdSection.str()];
  for (size_t at = 0; at + sizeof(uint64_t) <= ids.size(); at += sizeof(uint64_t)) {
    ids_.insert(llvm::support::endian::read64le(ids.data() + at));
  }
  const Symbols symbols = ReadSymbols(program);
  symbols_.insert_range(symbols.global);
  symbols_.insert_range(symbols.local);
}

bool LinkedProgram::Holds(const Package& package) const {
  if (!package.is_made_up) return ids_.contains(package.Id());
  return !package.symbols.empty() && llvm::all_of(package.symbols, [&](const std::string& symbol) {
    return symbols_.contains(symbol);
  });
}

}  // namespace hetc::driver
