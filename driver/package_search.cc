#include "driver/package_search.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/command_line.h"
#include "driver/job_files.h"
#include "driver/object_reader.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

// The linker's options whose separate value may name a file that is not linked.
constexpr std::array kOptionsWithFiles = {
    "-o", "-h", "-soname", "-R", "--just-symbols", "-Map", "-T", "-plugin", "-dynamic-linker"};
constexpr std::array kStaticOptions = {"-Bstatic", "-static", "--static", "-dn", "-non_shared"};
constexpr std::array kDynamicOptions = {"-Bdynamic", "-dy", "-call_shared"};

// The value of `-Xvalue`, `-X value`, `--long=value` or `--long value` at the front of `words`.
std::optional<std::string> TakeValue(llvm::ArrayRef<std::string>& words, llvm::StringRef brief,
                                     llvm::StringRef full) {
  llvm::StringRef word = words.front();
  if (word == brief || word == full) {
    if (words.size() < 2) return std::nullopt;
    words = words.drop_front();
    return words.consume_front();
  }
  if (!word.consume_front((full + "=").str()) && !word.consume_front(brief)) return std::nullopt;
  words = words.drop_front();
  return word.str();
}

std::optional<std::string> SearchFolders(llvm::ArrayRef<std::string> command,
                                         llvm::ArrayRef<std::string> names) {
  while (!command.empty()) {
    const std::optional<std::string> folder = TakeValue(command, "-L", "--library-path");
    if (!folder) {
      command = command.drop_front();
      continue;
    }
    for (const std::string& name : names) {
      std::string path = *folder + "/" + name;
      if (llvm::sys::fs::exists(path)) return path;
    }
  }
  return std::nullopt;
}

Words LibraryFileNames(const std::string& library, bool is_static) {
  if (library.starts_with(':')) return {library.substr(1)};
  if (is_static) return {"lib" + library + ".a"};
  return {"lib" + library + ".so", "lib" + library + ".a"};
}

struct LinkedFile {
  std::string path;
  bool is_optional = false;  // Between --start-lib and --end-lib.
};

std::vector<LinkedFile> ListFiles(llvm::ArrayRef<std::string> command) {
  std::vector<LinkedFile> files;
  std::vector<bool> is_static = {false};  // A stack, for --push-state.
  bool in_library = false;
  for (llvm::ArrayRef<std::string> rest = command.drop_front(); !rest.empty();) {
    if (const std::optional<std::string> library = TakeValue(rest, "-l", "--library")) {
      const auto path = SearchFolders(command, LibraryFileNames(*library, is_static.back()));
      if (path) files.push_back({*path});
      continue;
    }
    const std::string& word = rest.consume_front();
    if (!word.starts_with('-')) files.push_back({word, in_library});
    if (llvm::is_contained(kOptionsWithFiles, word) && !rest.empty()) rest = rest.drop_front();
    if (llvm::is_contained(kStaticOptions, word)) is_static.back() = true;
    if (llvm::is_contained(kDynamicOptions, word)) is_static.back() = false;
    if (word == "--push-state") is_static.push_back(is_static.back());
    if (word == "--pop-state" && is_static.size() > 1) is_static.pop_back();
    if (word == "--start-lib" || word == "--end-lib") in_library = word == "--start-lib";
  }
  return files;
}

// A file that cannot be read is left for the linker to judge.
absl::Status VisitObjects(const std::string& path,
                          llvm::function_ref<absl::Status(llvm::MemoryBufferRef, bool)> visit) {
  if (!llvm::sys::fs::is_regular_file(path)) return absl::OkStatus();
  const auto buffer =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer ? ForEachObject(**buffer, visit) : absl::OkStatus();
}

class Search {
 public:
  absl::Status AddFile(const LinkedFile& file) {
    return VisitObjects(file.path, [&](llvm::MemoryBufferRef object, bool is_member) {
      return AddObject(object, is_member || file.is_optional);
    });
  }

  std::vector<Package> TakePackages() { return std::move(packages_); }

 private:
  absl::Status AddObject(llvm::MemoryBufferRef object, bool is_optional) {
    HETC_ASSIGN_OR_RETURN(packages, ReadPackages(object));
    for (Package& package : packages) {
      package.is_optional = is_optional;
      const auto [place, is_new] =
          places_.try_emplace(package.DeviceLinkSymbol(), packages_.size());
      if (is_new) packages_.push_back(std::move(package));
      packages_[place->second].is_optional &= is_optional;
    }
    return absl::OkStatus();
  }

  std::vector<Package> packages_;
  llvm::StringMap<size_t> places_;
};

}  // namespace

absl::StatusOr<std::vector<Package>> FindPackages(llvm::ArrayRef<std::string> linker_command,
                                                  llvm::ArrayRef<std::string> ignored) {
  HETC_ASSIGN_OR_RETURN(command, ExpandResponseFiles(linker_command));
  Search search;
  for (const LinkedFile& file : ListFiles(command)) {
    if (!llvm::is_contained(ignored, file.path)) HETC_RETURN_IF_ERROR(search.AddFile(file));
  }
  return search.TakePackages();
}

absl::StatusOr<std::set<std::string>> FindSections(llvm::ArrayRef<std::string> linker_command,
                                                   llvm::ArrayRef<std::string> names) {
  HETC_ASSIGN_OR_RETURN(command, ExpandResponseFiles(linker_command));
  std::set<std::string> found;
  for (const LinkedFile& file : ListFiles(command)) {
    HETC_RETURN_IF_ERROR(VisitObjects(file.path, [&](llvm::MemoryBufferRef object, bool) {
      for (const std::string& name : ReadSectionNames(object)) {
        if (llvm::is_contained(names, name)) found.insert(name);
      }
      return absl::OkStatus();
    }));
  }
  return found;
}

std::optional<std::string> FindLibraryFile(llvm::ArrayRef<std::string> linker_command,
                                           llvm::StringRef name) {
  return SearchFolders(linker_command, {name.str()});
}

absl::StatusOr<Words> FindLibraries(llvm::ArrayRef<std::string> linker_command) {
  HETC_ASSIGN_OR_RETURN(command, ExpandResponseFiles(linker_command));
  Words libraries;
  for (const LinkedFile& file : ListFiles(command)) {
    const llvm::StringRef name = llvm::sys::path::filename(file.path);
    const bool is_library = name.ends_with(".a") || name.ends_with(".so") || name.contains(".so.");
    if (is_library && !llvm::is_contained(libraries, file.path)) libraries.push_back(file.path);
  }
  return libraries;
}

}  // namespace hetc::driver
