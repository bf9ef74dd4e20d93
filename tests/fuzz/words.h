// Inputs that are lists of words. Changing whole words gets past a parser's first checks far more
// often than changing bytes.

#ifndef HETC_TESTS_FUZZ_WORDS_H_
#define HETC_TESTS_FUZZ_WORDS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hetc::fuzz {

// Blanks part them. A null character ends the input.
std::vector<std::string> WordsOf(std::string_view text);

// Each fuzzer that links this defines it: the words that a change may bring in.
const std::vector<std::string>& Vocabulary();

}  // namespace hetc::fuzz

#endif  // HETC_TESTS_FUZZ_WORDS_H_
