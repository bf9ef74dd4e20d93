#include "plugins/targets/amdgpu/library/bessel.h"

#include <gtest/gtest.h>

#include <cmath>

namespace hetc::amdgpu {
namespace {

TEST(BesselTest, AgreesWithTheCLibrary) {
  for (const int order : {-7, -2, 0, 1, 2, 5, 30, 100}) {
    for (const double x : {0.25, 1.0, 4.5, 29.5, 30.5, 99.0, 1000.0}) {
      SCOPED_TRACE(testing::Message() << order << " at " << x);
      EXPECT_NEAR(FirstKind(order, x, j0, j1) / jn(order, x), 1, 1e-12);
      EXPECT_NEAR(FirstKind(order, -x, j0, j1) / jn(order, -x), 1, 1e-12);
      EXPECT_NEAR(SecondKind(order, x, y0, y1) / yn(order, x), 1, 1e-12);
    }
  }
}

TEST(BesselTest, HasTheLimits) {
  EXPECT_EQ(FirstKind(3, 0, j0, j1), 0);
  EXPECT_EQ(FirstKind(3, INFINITY, j0, j1), 0);
  EXPECT_EQ(SecondKind(3, 0, y0, y1), -INFINITY);
  EXPECT_TRUE(std::isnan(FirstKind(3, NAN, j0, j1)));
  EXPECT_TRUE(std::isnan(SecondKind(3, -1, y0, y1)));
}

}  // namespace
}  // namespace hetc::amdgpu
