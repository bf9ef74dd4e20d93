#include "plugins/registry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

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

struct Claim {
  Option option = {"-frival"};
  InputType type = {"rival", {".rival"}};
};

class RivalKind final : public OffloadKind {
 public:
  RivalKind(const char* name, Claim claim) : name_(name), claim_(std::move(claim)) {}

  llvm::StringRef Name() const override { return name_; }
  llvm::StringRef Description() const override { return ""; }
  llvm::ArrayRef<Option> Options() const override { return claim_.option; }
  std::vector<InputType> InputTypes() const override { return {claim_.type}; }
  bool IsEnabled() const override { return false; }
  bool Claims(Language language) const override { return false; }
  Words ChooseArchs(Words archs, const ArchSurvey& survey) const override { return archs; }

 private:
  const char* name_;
  Claim claim_;
};

class RivalTarget final : public Target {
 public:
  llvm::StringRef Name() const override { return "rival"; }
  llvm::StringRef Description() const override { return ""; }
  bool Claims(llvm::StringRef arch) const override { return arch == "chip9"; }
  absl::StatusOr<std::string> Canonicalize(llvm::StringRef arch) const override { return "chip9"; }
  Words Archs() const override { return {"chip9"}; }
  bool HasDeviceCode() const override { return false; }
};

std::string ErrorBetween(const Claim& first, const Claim& second) {
  Registry registry;
  registry.AddKind(std::make_unique<RivalKind>("first", first));
  EXPECT_TRUE(registry.Load({}, {.file = "b.so"}).ok());
  registry.AddKind(std::make_unique<RivalKind>("second", second));
  return MessageOf(registry.Load({})).str();
}

TEST(ClaimsTest, NamesBothOwnersOfAnOptionSuffixOrLanguage) {
  const std::string both = "the plugins 'first' (linked in) and 'second' (b.so) both claim the ";
  const Option joined = {"-fx=", Option::Form::kJoined};
  EXPECT_EQ(ErrorBetween({}, {.type = {"x"}}), both + "option '-frival'");
  EXPECT_EQ(ErrorBetween({joined}, {{"-fx=1"}, {"x"}}), both + "option '-fx=1'");
  EXPECT_EQ(ErrorBetween({}, {joined, {"x", {".x", ".rival"}}}), both + "suffix '.rival'");
  EXPECT_EQ(ErrorBetween({}, {joined, {"rival"}}), both + "language 'rival'");
  EXPECT_EQ(ErrorBetween({}, {{"-frivalry"}, {"x", {".x"}}}), "");
}

TEST_F(RegistryTest, NamesBothOwnersOfAnArch) {
  const Entry rival = [](Registrar& to) { to.AddTarget(std::make_unique<RivalTarget>()); };
  EXPECT_EQ(MessageOf(registry_.Load(rival, {.file = "b.so"})).str(),
            "the plugins 'chip' (linked in) and 'rival' (b.so) both claim the arch 'chip9'");
}

TEST_F(RegistryTest, KeepsTheDriversOptions) {
  EXPECT_EQ(MessageOf(registry_.CheckNoneClaims(Option{"-ftoy"})).str(),
            "the plugin 'toy' (linked in) claims the option '-ftoy', which is the driver's own");
}

}  // namespace
}  // namespace hetc::plugins
