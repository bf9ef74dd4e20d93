// From words to an action graph, with plugins that the driver has never heard of.

#include "driver/plan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <string>

#include "plugins/fake_plugins.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class PlanTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(chdir(scratch_.folder().c_str()), 0);
    for (const char* name : {"a.c", "b.cpp", "m.f90", "n.f90", "o.o"}) std::ofstream(name) << "";
  }

  absl::StatusOr<ActionGraph> Graph(const Words& words) const {
    plugins::Registry registry;
    HETC_RETURN_IF_ERROR(registry.Load(hetc_plugin_fakes));
    HETC_ASSIGN_OR_RETURN(command, ParseCommandLine(words, registry));
    return Plan(command, registry, {"hetc", "resources"}, scratch_);
  }

  std::string Phases(const Words& words) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    Graph(words).value().PrintPhases(out);
    return text;
  }

  std::string Job(const Words& words, size_t index) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    PrintCommand(*Graph(words).value().Commands().at(index), out);
    return text;
  }

  std::string Error(const Words& words) const {
    return plugins::MessageOf(Graph(words).status()).str();
  }

  const Scratch scratch_;
};

TEST_F(PlanTest, DefaultArchsCountOnlyWhereNoneIsNamed) {
  const std::string option = "--default-offload-arch=chip1";
  EXPECT_THAT(Phases({"-ftoy", option, "-c", "a.c"}), HasSubstr("(toy, chip1)"));
  EXPECT_THAT(Phases({"-ftoy", option, "--offload-arch=chip2", "-c", "a.c"}),
              AllOf(HasSubstr("(toy, chip2)"), Not(HasSubstr("chip1"))));
  EXPECT_EQ(Error({"-Werror", option, "-c", "a.c"}), "");
}

TEST_F(PlanTest, HasAnActionForEachArch) {
  EXPECT_EQ(Phases({"-ftoy", "--offload-arch=local,chip1", "--offload-arch=chip2", "a.c", "o.o"}),
            R"(0: input, "a.c", c
1: preprocessor, {0}, cpp-output
2: compiler, {1}, ir
3: play, {2}, ir, (toy)
4: host-code, {3}, ir, (toy, local)
5: device-code, {3}, ir, (toy, chip1)
6: device-code, {3}, ir, (toy, chip2)
7: package, {3, 4, 5, 6}, ir, (toy)
8: backend, {7}, assembler
9: assembler, {8}, object
10: input, "o.o", object
11: gather, {9, 10}, packages
12: device-link, {11}, object, (chip1)
13: device-link, {11}, object, (chip2)
14: linker, {9, 10, 11, 12, 13}, image
)");
}

TEST_F(PlanTest, AKindTouchesOnlyWhatItClaims) {
  EXPECT_THAT(Phases({"-ftoy", "-c", "b.cpp"}), Not(HasSubstr("toy")));
  EXPECT_THAT(Job({"a.c"}, 1), Not(HasSubstr("toy")));
  EXPECT_THAT(Job({"-ftoy", "a.c"}, 1), HasSubstr("toy_runtime.a"));
}

TEST_F(PlanTest, JobsRepeatThePluginsOptions) {
  EXPECT_THAT(
      Job({"-Xtoy", "-c", "-Os", "-c", "a.c"}, 0),
      HasSubstr(R"("--job=compile" "-Xtoy" "-c" "--offload-arch=local" "--job-kind=toy" "-O2")"));
}

TEST_F(PlanTest, FortranSourcesKeepTheirOrder) {
  EXPECT_THAT(Phases({"-c", "m.f90", "a.c", "n.f90"}),
              AllOf(HasSubstr("\"a.c\", c\n"), HasSubstr("\"n.f90\", f95, after {4}\n")));
}

TEST_F(PlanTest, OptionsGoToTheLanguagesThatKnowThem) {
  const Words words = {"-c", "-std=c++17", "-fno-rtti", "-J", "mods", "a.c", "b.cpp", "m.f90"};
  EXPECT_THAT(Job(words, 0), Not(HasSubstr("-std=")));
  EXPECT_THAT(Job(words, 1), AllOf(HasSubstr("-std=c++17"), HasSubstr("-fno-rtti")));
  EXPECT_THAT(Job(words, 2), AllOf(HasSubstr("-fc1"), HasSubstr("mods"), Not(HasSubstr("-std="))));
}

TEST_F(PlanTest, AnOptionsValueIsNoOption) {
  EXPECT_THAT(Job({"-c", "a.c", "-o", "--run"}, 0), HasSubstr(R"("-o" "--run")"));
}

TEST_F(PlanTest, SideOutputsAreNamedAfterTheProgram) {
  EXPECT_THAT(Job({"-MD", "a.c", "-o", "prog"}, 0), HasSubstr(R"("-dependency-file" "prog.d")"));
}

TEST_F(PlanTest, RefusesBadCommands) {
  EXPECT_EQ(Error({}), "no input files");
  EXPECT_EQ(Error({"z.c"}), "no such file or directory: 'z.c'");
  EXPECT_EQ(Error({"a.c", "-o"}), "argument to '-o' is missing");
  EXPECT_EQ(Error({"a.c", "-Xtoy"}), "argument to '-Xtoy' is missing");
  EXPECT_EQ(Error({"a.c", "-ftoys"}), "unknown argument '-ftoys'; did you mean '-ftoy'?");
  EXPECT_EQ(Error({"-x", "cobol", "a.c"}), "language not recognized: 'cobol'");
  EXPECT_EQ(Error({"a.c", "-o", "./a.c"}), "the input 'a.c' is also the output");
  EXPECT_THAT(Error({"-x", "cuda", "-nocudainc", "-nocudalib", "a.c"}), HasSubstr("no plugin"));
  EXPECT_THAT(Error({"-c", "a.c", "b.cpp", "-o", "x.o"}), HasSubstr("multiple output files"));
  EXPECT_THAT(Error({"-c", "--run", "a.c"}), HasSubstr("--run needs"));
  EXPECT_THAT(Error({"--device-link", "a.c", "-o", "d.o"}), HasSubstr("takes objects"));
  EXPECT_THAT(Error({"-c", "-fno-rtti", "m.f90"}), HasSubstr("not supported for Fortran"));
  EXPECT_THAT(Error({"-c", "-Werror", "-Jmods", "a.c"}), HasSubstr("argument unused"));
  EXPECT_THAT(Error({"-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", "a.c"}),
              HasSubstr("no plugin"));
}

}  // namespace
}  // namespace hetc::driver
