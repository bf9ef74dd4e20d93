// Lets Flang use gfortran's module files. The linker reroutes three calls inside Flang (`--wrap` in
// BUILD.bazel): the one that opens a file, which gets the module's translation, and the two that
// make the symbols of a module's procedures and variables, which get gfortran's.

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "flang/Parser/source.h"
#include "frontend/flang/gfortran/module_file.h"
#include "frontend/flang/gfortran/translate.h"
#include "frontend/flang/reroute.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace hetc::frontend::flang::gfortran {
namespace {

using Names = llvm::ArrayRef<llvm::StringRef>;

// By the name of the module that was translated.
thread_local std::map<std::string, Translation, std::less<>> translations;

// Nothing if the file is not one of gfortran's modules.
std::optional<std::string> ReadModuleFile(const std::string& path) {
  if (!path.ends_with(".mod")) return std::nullopt;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  std::string text;
  std::array<char, 1 << 14> piece;
  for (int bytes = 0; (bytes = gzread(file.get(), piece.data(), piece.size())) > 0;) {
    text.append(piece.data(), bytes);
    if (!text.starts_with(kSignature)) break;
  }
  return text.starts_with(kSignature) ? std::optional(std::move(text)) : std::nullopt;
}

// Null unless the file is a sound module of gfortran's.
const ModuleFile* ModuleAt(const std::string& path) {
  thread_local std::map<std::string, std::optional<ModuleFile>> parsed;
  const auto [entry, is_new] = parsed.try_emplace(path);
  if (is_new) entry->second = ParseModuleFile(ReadModuleFile(path).value_or(""));
  return entry->second ? &*entry->second : nullptr;
}

std::optional<std::string> LinkName(Names modules, Names procedures, llvm::StringRef name) {
  if (modules.size() != 1 || !procedures.empty()) return std::nullopt;
  const auto module = translations.find(modules[0]);
  if (module == translations.end()) return std::nullopt;
  const auto found = module->second.link_names.find(name.str());
  return found != module->second.link_names.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

HETC_REROUTE(bool, OpenFile,
             (Fortran::parser::SourceFile & file, std::string path, llvm::raw_ostream& error),
             "_ZN7Fortran6parser10SourceFile4OpenENSt7__cxx1112basic_stringIcSt11char_"
             "traitsIcESaIcEEERN4llvm11raw_ostreamE") {
  const ModuleFile* module = ModuleAt(path);
  if (module == nullptr) {
    if (!ReadModuleFile(path)) return FlangOpenFile(file, std::move(path), error);
    error << "'" << path << "' is damaged, or is not from gfortran 8 to 16";
    return false;
  }
  const std::string name = llvm::sys::path::stem(path).str();
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const Translation& translation = translations[name] = Translate(
      name, *module, [&](const std::string& other) { return ModuleAt(folder + other + ".mod"); });
  const int descriptor = memfd_create("module", MFD_CLOEXEC);
  if (descriptor < 0) {
    error << "cannot translate '" << path << "': " << std::strerror(errno);
    return false;
  }
  llvm::raw_fd_ostream copy(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  copy << translation.text;
  const bool opened = FlangOpenFile(file, "/proc/self/fd/" + std::to_string(descriptor), error);
  // Messages are to name the module file.
  const_cast<std::string&>(file.path()) = std::move(path);
  return opened;
}

HETC_REROUTE(std::string, ProcedureSymbol, (Names modules, Names procedures, llvm::StringRef name),
             "_ZN3fir11NameUniquer11doProcedureB5cxx11EN4llvm8ArrayRefINS1_9StringRefEEES4_S3_") {
  return LinkName(modules, procedures, name)
      .value_or(FlangProcedureSymbol(modules, procedures, name));
}

HETC_REROUTE(std::string, VariableSymbol,
             (Names modules, Names procedures, int64_t block, llvm::StringRef name),
             "_ZN3fir11NameUniquer10doVariableB5cxx11EN4llvm8ArrayRefINS1_9StringRefEEES4_lS3_") {
  return LinkName(modules, procedures, name)
      .value_or(FlangVariableSymbol(modules, procedures, block, name));
}

}  // namespace hetc::frontend::flang::gfortran
