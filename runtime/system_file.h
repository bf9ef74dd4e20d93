// Reads the files in which Linux describes the machine and its processes.

#ifndef HETC_RUNTIME_SYSTEM_FILE_H_
#define HETC_RUNTIME_SYSTEM_FILE_H_

#include <array>
#include <cstdio>
#include <string>

namespace hetc::runtime {

// Empty if it cannot be read.
inline std::string ReadSystemFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  std::string text;
  std::array<char, 4096> piece;
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
  }
  std::fclose(file);
  return text;
}

}  // namespace hetc::runtime

#endif  // HETC_RUNTIME_SYSTEM_FILE_H_
