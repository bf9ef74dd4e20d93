#include "tests/fuzz/words.h"

#include <algorithm>
#include <iterator>
#include <random>
#include <sstream>

namespace hetc::fuzz {

std::vector<std::string> WordsOf(std::string_view text) {
  std::istringstream stream{std::string(text.substr(0, text.find('\0')))};
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace hetc::fuzz

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  enum Change : uint8_t { kInsert, kAppend, kReplace, kErase, kGlue, kBytes, kChanges };
  std::mt19937 random(seed);
  std::vector<std::string> words = hetc::fuzz::WordsOf({reinterpret_cast<char*>(data), size});
  const std::vector<std::string>& vocabulary = hetc::fuzz::Vocabulary();
  const std::string& word = vocabulary[random() % vocabulary.size()];
  const auto change = words.empty() ? kAppend : static_cast<Change>(random() % kChanges);
  if (change == kBytes) return LLVMFuzzerMutate(data, size, most);
  const auto place =
      change == kAppend ? words.end() : words.begin() + static_cast<int>(random() % words.size());
  if (change == kInsert || change == kAppend) words.insert(place, word);
  if (change == kReplace) *place = word;
  if (change == kErase) words.erase(place);
  if (change == kGlue) *place += word;
  std::string text;
  for (const std::string& one : words) text += one + " ";
  return text.copy(reinterpret_cast<char*>(data), most);
}
