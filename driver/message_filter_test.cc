#include "driver/message_filter.h"

#include <gtest/gtest.h>

#include <string>

namespace hetc::driver {
namespace {

const std::string kInHeader =
    "In file included from a.cu:1:\n"
    "./h.h:2:7: warning: unused variable 'x' [-Wunused-variable]\n"
    "    2 |   int x;  // error: none\n"
    "      |       ^\n"
    "In file included from a.cu:2:\n"
    "./g.h:1:1: note: expanded from here\n";
const std::string kColored =
    "\033[1ma.cu:5:3: \033[0m\033[0;1;31merror: \033[0m\033[1mno such name\033[0m\n"
    "y = 1;\n"
    "\033[0;1;32m^\n\033[0m";

TEST(MessageFilter, KeepsWhatIsNew) {
  MessageFilter filter;
  const std::string first = kInHeader + "1 warning generated when compiling for sm_80.\n";
  EXPECT_EQ(filter.WithoutRepeats(first), first);
  EXPECT_EQ(filter.WithoutRepeats(kInHeader + "1 warning generated when compiling for host.\n"),
            "");
  EXPECT_EQ(filter.WithoutRepeats("a.cu:9:1: warning: new\n" + kInHeader + "other text\n"),
            "a.cu:9:1: warning: new\nother text\n");
}

TEST(MessageFilter, TellsSourcesApartByTheirIncludeStacks) {
  MessageFilter filter;
  filter.WithoutRepeats(kInHeader);
  const std::string other = "In file included from b.cu:1:\n" + kInHeader;
  EXPECT_EQ(filter.WithoutRepeats(other), other);
}

TEST(MessageFilter, KeepsTheRepeatsOfOneJob) {
  EXPECT_EQ(MessageFilter().WithoutRepeats(kInHeader + kInHeader), kInHeader + kInHeader);
}

TEST(MessageFilter, ReadsThroughColors) {
  MessageFilter filter;
  filter.WithoutRepeats(kColored + "1 error generated.\n");
  EXPECT_EQ(filter.WithoutRepeats(kColored + "1 error generated.\n"), "");
}

}  // namespace
}  // namespace hetc::driver
