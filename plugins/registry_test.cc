#include "plugins/registry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "plugins/fake_plugins.h"
#include "plugins/status.h"

namespace hetc::plugins {
namespace {

using ::testing::ElementsAre;

class RegistryTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(registry_.Load(hetc_plugin_fakes).ok()); }

  std::string ErrorFor(const std::string& arch) const {
    return MessageOf(registry_.ResolveArchs(arch).status()).str();
  }

  Registry registry_;
};

TEST_F(RegistryTest, CanonicalisesExpandsNativeAndDropsRepeats) {
  EXPECT_THAT(registry_.ResolveArchs({"CHIP1", "local", "native", "chip1", "chip2"}).value(),
              ElementsAre("chip1", "local", "chip2"));
}

TEST_F(RegistryTest, SuggestsTheNearestArch) {
  EXPECT_EQ(ErrorFor("locl"), "unknown offload arch 'locl'; did you mean 'local'?");
  EXPECT_EQ(ErrorFor("chip22"), "no such chip; did you mean 'chip2'?");
  EXPECT_EQ(ErrorFor(""), "unknown offload arch ''; --list-plugins shows the known ones");
}

TEST_F(RegistryTest, OnlyEnabledKindsClaimTheirLanguages) {
  EXPECT_TRUE(registry_.KindsFor(Language::kC).empty());
  OffloadKind& kind = *registry_.kinds().front();
  ASSERT_TRUE(kind.TakeOption(kind.Options().front(), "").ok());
  EXPECT_THAT(registry_.KindsFor(Language::kC), ElementsAre(&kind));
  EXPECT_TRUE(registry_.KindsFor(Language::kFortran).empty());
}

TEST_F(RegistryTest, RefusesAPluginTwice) {
  EXPECT_EQ(MessageOf(registry_.Load(hetc_plugin_fakes)).str(),
            "the plugins 'toy' (linked in) and 'toy' (linked in) both claim that name");
}

}  // namespace
}  // namespace hetc::plugins
