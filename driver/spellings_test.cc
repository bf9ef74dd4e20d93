#include "driver/spellings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "llvm/ADT/StringExtras.h"
#include "plugins/registry.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

// The words with spaces between, and then the warnings; or the error.
std::string Translate(const Words& words) {
  const absl::StatusOr<Translation> result = TranslateSpellings(words, plugins::Registry());
  if (!result.ok()) return plugins::MessageOf(result.status()).str();
  std::string text = llvm::join(result->words, " ");
  for (const std::string& warning : result->warnings) text += "; " + warning;
  return text;
}

TEST(Spellings, OfTheHpcCompilers) {
  EXPECT_EQ(Translate({"-gpu=cc80,managed", "-acc"}),
            "--offload-arch=sm_80 -fmanaged-memory=shared -acc");
  EXPECT_EQ(Translate({"-ta=tesla:cc90,host"}), "-acc=gpu --offload-arch=sm_90");
  EXPECT_EQ(Translate({"-target=gpu,multicore", "-acc"}), "-acc=gpu,multicore -acc");
  EXPECT_EQ(Translate({"-gpu=cc90", "-target=gpu", "-mp"}),
            "--offload-arch=sm_90 -fopenmp -fopenmp-targets=nvptx64-nvidia-cuda -fopenmp");
  EXPECT_EQ(Translate({"-tp", "zen3-64", "-fast"}), "-march=native -march=znver3 -O3");
  EXPECT_EQ(Translate({"-module", "a *b"}), "-module-dir a *b");
}

TEST(Spellings, OfNvcc) {
  EXPECT_EQ(Translate({"-gencode", "arch=compute_80,code=[sm_80,compute_90]", "a.cu"}),
            "--offload-arch=sm_80 --offload-arch=sm_90 --cuda-include-ptx=sm_90 a.cu");
  EXPECT_EQ(Translate({"-gencode=arch=compute_80,code=\"sm_80,sm_86\"", "-x", "cu", "a.c"}),
            "--offload-arch=sm_80 --offload-arch=sm_86 -x cuda a.c");
  EXPECT_EQ(Translate({"-Xcompiler", "-fPIC,-O3 \"-Wl,-z,now\"", "a.cu"}),
            "-fPIC -Xarch_host -O3 -Wl,-z,now a.cu");
}

TEST(Spellings, OfGcc) {
  EXPECT_EQ(Translate({"-foffload=nvptx-none=-lm -march=sm_80", "-fopenacc"}),
            "-acc=gpu --offload-arch=sm_80 -fopenacc");
  EXPECT_EQ(Translate({"-fopenacc", "-foffload=disable"}), "-fopenacc -acc=host");
  EXPECT_EQ(Translate({"-fopenacc", "-fno-openacc", "-foffload=disable"}),
            "-fopenacc -fno-openacc");
}

TEST(Spellings, AnArchAloneTurnsNoOffloadOn) {
  EXPECT_EQ(Translate({"-arch=sm_80", "-Xcompiler=-fopenmp", "a.cpp"}), "-fopenmp a.cpp");
  EXPECT_EQ(Translate({"-mp", "-gpu=cc80"}),
            "-fopenmp; 'cc80' in '-gpu=cc80' has no effect: there is no -acc or -mp=gpu");
}

TEST(Spellings, ValuesAreLeftAlone) {
  EXPECT_EQ(Translate({"-o", "-fast", "-Xlinker", "-r8", "gpu:managed", "--", "-mp"}),
            "-o -fast -Xlinker -r8 gpu:managed -- -mp");
  EXPECT_EQ(Translate({"-Xcompiler", ">gpu:managed"}), ">gpu:managed");
  EXPECT_EQ(Translate({"-o"}), "-o");
}

TEST(Spellings, WhatCannotBeHonouredIsRefused) {
  EXPECT_EQ(Translate({"-gpu=cc80,deepcopy"}),
            "'deepcopy' in '-gpu=cc80,deepcopy' is not supported");
  EXPECT_THAT(Translate({"-code=" + std::string(100000, '[')}),
              ::testing::EndsWith("is not supported"));
  EXPECT_THAT(Translate({"-Ktrap=fp"}), ::testing::StartsWith("'-Ktrap=fp' is not supported: "));
}

}  // namespace
}  // namespace hetc::driver
