#include "runtime/opencl/kernel_output.h"

#include <cstdint>

#include "runtime/error.h"
#include "runtime/opencl/kernel_abi.h"

namespace hetc::runtime::opencl {
namespace {

// Past the end it gives zeros, since a faulty kernel may have written anything.
class Reader {
 public:
  explicit Reader(std::string_view records) : rest_(records) {}

  bool AtEnd() const { return rest_.empty(); }

  template <typename T>
  T Take() {
    T value = {};
    rest_.remove_prefix(rest_.copy(reinterpret_cast<char*>(&value), sizeof value));
    return value;
  }

  std::string TakeString() {
    const std::string text(rest_.substr(0, rest_.find('\0')));
    rest_.remove_prefix(text.size());
    Take<char>();
    return text;
  }

 private:
  std::string_view rest_;
};

std::string Convert(const char* percent, const Conversion& conversion, Reader& reader) {
  std::string format;
  for (const char* at = percent; at != conversion.end; ++at) {
    if (*at != '*') {
      format += *at;
      continue;
    }
    const auto number = static_cast<int32_t>(reader.Take<uint64_t>());
    if (number < 0 && format.back() == '.') {
      format.pop_back();
    } else if (number != 0 || format.back() == '.') {
      format += std::to_string(number);
    }
  }
  if (conversion.letter == '%') return "%";
  if (conversion.IsString()) return Format(format.c_str(), reader.TakeString().c_str());
  if (conversion.IsInteger()) {
    const auto value = reader.Take<uint64_t>();
    const std::string text = Format(format.c_str(), value);
    return conversion.letter == 'c' && value % 256 == 0 ? text + '\0' : text;
  }
  if (conversion.IsFloat()) {
    return conversion.is_long_double ? Format(format.c_str(), reader.Take<long double>())
                                     : Format(format.c_str(), reader.Take<double>());
  }
  if (conversion.Words() != 0) reader.Take<uint64_t>();
  return format;
}

}  // namespace

std::string FormatOutput(std::string_view records) {
  std::string text;
  for (Reader reader(records); !reader.AtEnd();) {
    const std::string format = reader.TakeString();
    for (const char* at = format.c_str(); *at != 0;) {
      if (*at != '%') {
        text += *at++;
        continue;
      }
      const Conversion conversion(at);
      text += Convert(at, conversion, reader);
      at = conversion.end;
    }
  }
  return text;
}

}  // namespace hetc::runtime::opencl
