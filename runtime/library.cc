#include "runtime/library.h"

#include <link.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "runtime/fork.h"
#include "runtime/immortal.h"

namespace hetc::runtime {

std::optional<Library> Library::At(const void* address) {
  struct Search {
    const void* address;
    std::optional<Library> found;
  } search = {address};
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t /*unused*/, void* argument) {
        auto& [wanted, found] = *static_cast<Search*>(argument);
        Library library;
        for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          library.begin_ = std::min(library.begin_, file->dlpi_addr + segment.p_vaddr);
          library.end_ =
              std::max(library.end_, file->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        if (!library.Holds(wanted)) return 0;
        if (file->dlpi_name[0] != '\0') found = library;
        return 1;
      },
      &search);
  return search.found;
}

void Library::Keep(const char*& text) const {
  struct Texts {
    Mutex mutex;
    std::set<std::string> kept;
  };
  if (!Holds(text)) return;
  Texts& texts = Immortal<Texts>();
  const std::lock_guard lock(texts.mutex);
  text = texts.kept.emplace(text).first->c_str();
}

}  // namespace hetc::runtime
