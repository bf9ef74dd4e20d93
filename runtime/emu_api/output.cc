#include "runtime/emu_api/output.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/abi.h"
#include "runtime/emu_api/kernel_services.h"
#include "runtime/immortal.h"

namespace hetc::runtime::emu_api {
namespace {

struct HeldOutput {
  std::mutex mutex;
  std::map<std::array<int32_t, 3>, std::string> of_block;  // By z, y and x.
};

class Formatter {
 public:
  Formatter(const void* arguments, size_t least_bytes)
      : arguments_(static_cast<const char*>(arguments)), least_bytes_(least_bytes) {}

  int32_t count() const { return count_; }

  std::string Format(std::string_view format) {
    for (size_t start; (start = format.find('%')) != std::string_view::npos;) {
      const size_t last = format.find_first_not_of("#0- +'.*123456789hlLjzt", start + 1);
      if (last == std::string_view::npos) break;
      text_ += format.substr(0, start);
      Convert(format.substr(start, last + 1 - start));
      format.remove_prefix(last + 1);
    }
    return text_ += format;
  }

 private:
  template <typename T>
  T Next() {
    T value = {};
    if (arguments_ == nullptr) return value;
    const size_t bytes = std::max(sizeof value, least_bytes_);
    offset_ = (offset_ + bytes - 1) / bytes * bytes;
    std::memcpy(static_cast<void*>(&value), arguments_ + offset_, sizeof value);
    offset_ += bytes;
    ++count_;
    return value;
  }

  template <typename T>
  void Append(const std::string& specification) {
    const T value = Next<T>();
    const size_t start = text_.size();
    const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
    if (length <= 0) return;
    text_.resize(start + length);
    std::snprintf(&text_[start], length + 1, specification.c_str(), value);
  }

  // From the `%` up to the conversion, with the values of its stars and no length but `h`.
  std::string ReadOptions(std::string_view options) {
    std::string result;
    for (const char letter : options) {
      if (letter != '*') {
        if (std::strchr("lLjzt", letter) == nullptr) result += letter;
      } else if (const auto number = Next<int32_t>(); number < 0 && result.back() == '.') {
        result.pop_back();
      } else {
        result += std::to_string(number);
      }
    }
    return result;
  }

  void Convert(std::string_view written) {
    const char conversion = written.back();
    const std::string options = ReadOptions(written.substr(0, written.size() - 1));
    const bool is_long = written.find_first_of("lLjzt") != std::string_view::npos;
    if (std::strchr("diouxX", conversion) != nullptr && is_long) {
      Append<int64_t>(options + 'l' + conversion);
    } else if (std::strchr("diouxXc", conversion) != nullptr) {
      Append<int32_t>(options + conversion);
    } else if (std::strchr("aAeEfFgG", conversion) != nullptr) {
      Append<double>(options + conversion);
    } else if (conversion == 's' || conversion == 'p') {
      Append<const char*>(options + conversion);
    } else {
      text_ += conversion == '%' ? "%" : written;
    }
  }

  const char* arguments_;
  size_t least_bytes_;
  size_t offset_ = 0;
  int32_t count_ = 0;
  std::string text_;
};

}  // namespace

void FlushOutput() {
  HeldOutput& held = Immortal<HeldOutput>();
  const std::lock_guard lock(held.mutex);
  if (held.of_block.empty()) return;
  for (const auto& [block, text] : held.of_block) std::fwrite(text.data(), 1, text.size(), stdout);
  held.of_block.clear();
  std::fflush(stdout);
}

extern "C" int32_t hetc_emu_print(const char* format, const void* arguments, uint32_t least_bytes,
                                  bool to_stderr) {
  if (format == nullptr) return -1;
  Formatter formatter(arguments, least_bytes);
  const std::string text = formatter.Format(format);
  if (to_stderr) {
    std::fputs(text.c_str(), stderr);
  } else {
    const int32_t* block = hetc_emu_thread()->block_id;
    HeldOutput& held = Immortal<HeldOutput>();
    const std::lock_guard lock(held.mutex);
    held.of_block[{block[2], block[1], block[0]}] += text;
  }
  return formatter.count();
}

}  // namespace hetc::runtime::emu_api
