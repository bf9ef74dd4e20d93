#include "plugins/loading.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <set>
#include <system_error>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

namespace fs = llvm::sys::fs;
using Elf = llvm::object::ELF64LEFile;

constexpr char kPathVariable[] = "HETC_PLUGIN_PATH";
constexpr llvm::StringLiteral kEntryPrefix = "hetc_plugin_";
constexpr llvm::StringLiteral kVersionSymbol = "hetc_api_version";

struct Exports {
  std::optional<Version> version;
  std::set<std::string> entries;
};

template <typename T>
absl::StatusOr<T> Checked(llvm::Expected<T> value) {
  if (!value) return ToStatus(value.takeError());
  return *std::move(value);
}

absl::StatusOr<Version> ReadVersion(const Elf& elf, const Elf::Elf_Sym& symbol) {
  Version version = {};
  HETC_ASSIGN_OR_RETURN(section, Checked(elf.getSection(symbol.st_shndx)));
  if (section->sh_type == llvm::ELF::SHT_NOBITS) return version;
  HETC_ASSIGN_OR_RETURN(bytes, Checked(elf.getSectionContents(*section)));
  const llvm::StringRef value =
      llvm::toStringRef(bytes).substr(symbol.st_value - section->sh_addr, symbol.st_size);
  if (!value.empty()) std::memcpy(&version, value.data(), std::min(value.size(), sizeof version));
  return version;
}

absl::StatusOr<Exports> ReadExports(llvm::StringRef file) {
  if (!file.starts_with(llvm::ELF::ElfMagic)) return Failure("it is not a shared library");
  HETC_ASSIGN_OR_RETURN(elf, Checked(Elf::create(file)));
  if (elf.getHeader().e_type != llvm::ELF::ET_DYN) return Failure("it is not a shared library");
  Exports exports;
  HETC_ASSIGN_OR_RETURN(sections, Checked(elf.sections()));
  for (const Elf::Elf_Shdr& table : sections) {
    if (table.sh_type != llvm::ELF::SHT_DYNSYM) continue;
    HETC_ASSIGN_OR_RETURN(names, Checked(elf.getStringTableForSymtab(table)));
    HETC_ASSIGN_OR_RETURN(symbols, Checked(elf.symbols(&table)));
    for (const Elf::Elf_Sym& symbol : symbols) {
      if (symbol.isUndefined()) continue;
      HETC_ASSIGN_OR_RETURN(name, Checked(symbol.getName(names)));
      if (name == kVersionSymbol) {
        HETC_ASSIGN_OR_RETURN(version, ReadVersion(elf, symbol));
        exports.version = version;
      } else if (name.starts_with(kEntryPrefix) && symbol.getType() == llvm::ELF::STT_FUNC) {
        exports.entries.insert(name.str());
      }
    }
  }
  return exports;
}

absl::Status CheckExports(const Exports& exports) {
  if (exports.entries.empty()) {
    return Failure("it has no entry point; it must export 'extern \"C\" void " + kEntryPrefix +
                   "<name>(hetc::plugins::Registrar&)'");
  }
  if (!exports.version) {
    return Failure("it has no API version; it must export '" + kVersionSymbol +
                   "', which plugins/plugin.h defines");
  }
  if (exports.version->api != kApiVersion) {
    return Failure("it is built for version " + llvm::Twine(exports.version->api) +
                   " of the plugin API, and this compiler has version " + llvm::Twine(kApiVersion) +
                   "; rebuild it with this compiler's headers");
  }
  if (exports.version->llvm != LLVM_VERSION_MAJOR) {
    return Failure("it is built with LLVM " + llvm::Twine(exports.version->llvm) +
                   ", and this compiler with LLVM " + llvm::Twine(LLVM_VERSION_MAJOR));
  }
  return absl::OkStatus();
}

// The library stays for the life of the process.
absl::StatusOr<std::vector<Entry>> Open(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return Failure(file.getError().message());
  HETC_ASSIGN_OR_RETURN(exports, ReadExports((*file)->getBuffer()));
  HETC_RETURN_IF_ERROR(CheckExports(exports));
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Failure(dlerror());
  std::vector<Entry> entries;
  for (const std::string& name : exports.entries) {
    entries.push_back(reinterpret_cast<Entry>(dlsym(library, name.c_str())));
    if (entries.back() == nullptr) return Failure("its entry point '" + name + "' is not exported");
  }
  return entries;
}

absl::Status CannotLoad(llvm::StringRef name, llvm::StringRef why) {
  return Failure("cannot load the plugin '" + name + "': " + why);
}

// As with other search paths, an item that does not exist adds nothing. Unlike with them, an empty
// item does not stand for the current folder.
absl::StatusOr<std::vector<std::string>> LibrariesOnPath() {
  const char* variable = std::getenv(kPathVariable);
  std::vector<std::string> libraries;
  for (const llvm::StringRef item : llvm::split(variable != nullptr ? variable : "", ':')) {
    if (item.empty() || !fs::exists(item)) continue;
    if (!fs::is_directory(item)) {
      libraries.push_back(item.str());
      continue;
    }
    std::set<std::string> sorted;
    std::error_code error;
    for (fs::directory_iterator file(item, error), end; !error && file != end;
         file.increment(error)) {
      if (file->path().ends_with(".so")) sorted.insert(file->path());
    }
    if (error) {
      return Failure("cannot read '" + item + "', in " + kPathVariable + ": " + error.message());
    }
    llvm::append_range(libraries, sorted);
  }
  return libraries;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> LoadLibraries(llvm::ArrayRef<std::string> words,
                                                       Registry& registry) {
  HETC_ASSIGN_OR_RETURN(names, LibrariesOnPath());
  for (llvm::StringRef word : words) {
    if (word == "--") break;
    if (word.consume_front(kLoadOption)) names.push_back(word.str());
  }
  std::vector<std::string> loaded;
  for (const std::string& name : names) {
    llvm::SmallString<256> real;
    if (const std::error_code error = fs::real_path(name, real)) {
      return CannotLoad(name, error.message());
    }
    if (llvm::is_contained(loaded, real.str())) continue;
    const std::string& path = loaded.emplace_back(real);
    const absl::StatusOr<std::vector<Entry>> entries = Open(path);
    if (!entries.ok()) return CannotLoad(name, MessageOf(entries.status()));
    HETC_RETURN_IF_ERROR(registry.Load(
        *entries, {.folder = llvm::sys::path::parent_path(path).str(), .file = name}));
  }
  return loaded;
}

}  // namespace hetc::plugins
