#include "driver/job_slots.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <string>

namespace hetc::driver {
namespace {

// Lends the tokens "ab", checks what is done with them, and that they come back.
void CheckBorrowing(const std::string& address, int reader, int writer) {
  ASSERT_EQ(write(writer, "ab", 2), 2);
  {
    JobSlots slots(8, "k -j3 --jobserver-auth=" + address + " -- A=--jobserver-auth=9,9");
    EXPECT_EQ(slots.Resize(5), 3);
    EXPECT_GE(slots.awaited_file(), 0);
    EXPECT_EQ(slots.Resize(2), 2);
    EXPECT_EQ(slots.awaited_file(), -1);
    char token = 0;
    ASSERT_EQ(read(reader, &token, 1), 1);
    EXPECT_EQ(token, 'b');
    EXPECT_EQ(slots.Resize(3), 2);
  }
  std::array<char, 2> tokens = {};
  EXPECT_EQ(read(reader, tokens.data(), tokens.size()), 1);
  EXPECT_EQ(tokens[0], 'a');
  EXPECT_EQ(fcntl(reader, F_GETFL) & O_NONBLOCK, 0);
}

TEST(JobSlots, BorrowFromAPipe) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  CheckBorrowing(std::to_string(ends[0]) + "," + std::to_string(ends[1]), ends[0], ends[1]);
}

TEST(JobSlots, BorrowFromAFifo) {
  const std::string path = ::testing::TempDir() + "a fifo";
  ASSERT_EQ(mkfifo(path.c_str(), S_IRUSR | S_IWUSR), 0);
  const int file = open(path.c_str(), O_RDWR);
  CheckBorrowing("fifo:" + ::testing::TempDir() + "a\\ fifo", file, file);
}

TEST(JobSlots, AreTheCoresWithoutAJobserver) {
  EXPECT_EQ(JobSlots(4, "").Resize(9), 4);
  EXPECT_EQ(JobSlots(4, "ks -j").Resize(3), 3);
  EXPECT_EQ(JobSlots(4, " -j1").Resize(9), 1);
}

TEST(JobSlots, AreOneIfTheJobserverIsOutOfReach) {
  EXPECT_EQ(JobSlots(4, "-j4 --jobserver-auth=901,902").Resize(9), 1);
  EXPECT_EQ(JobSlots(4, "-j4 --jobserver-auth=-2,-2").Resize(9), 1);
  EXPECT_EQ(JobSlots(4, "-j4 --jobserver-auth=fifo:/dev/null").Resize(9), 1);
}

}  // namespace
}  // namespace hetc::driver
