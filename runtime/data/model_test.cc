// Random sequences of data directives and routines, against a model of OpenACC's rules that keeps
// one entry for each element. `emu` takes no shortcuts for present data, and `nvidia` does.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <random>
#include <vector>

#include "runtime/include/openacc.h"
#include "runtime/testing/kernels.h"
#include "runtime/testing/operands.h"

namespace hetc::runtime {
namespace {

constexpr int kCount = 48;
using Values = std::array<int, kCount>;

struct Range {
  int first;
  int count;
  int end() const { return first + count; }
  size_t bytes() const { return count * sizeof(int); }
};

class Model {
 public:
  struct Entry {
    Range range;
    int structured = 0;
    int dynamic = 0;
  };

  Entry* At(int index) { return owners_[index].get(); }
  bool IsPresent(Range r) { return At(r.first) != nullptr && At(r.first) == At(r.end() - 1); }
  bool IsAbsent(Range r) {
    return std::count(&owners_[r.first], &owners_[r.first] + r.count, nullptr) == r.count;
  }

  void Enter(Range r, uint32_t flags) {
    if (IsAbsent(r)) {
      std::fill_n(&owners_[r.first], r.count, std::make_shared<Entry>(Entry{r}));
      std::fill_n(&device[r.first], r.count, 0);
      Update(r, flags & kHetcToDevice);
    }
    ++CountOf(r, flags);
  }

  void Exit(Range r, uint32_t flags) {
    if (IsAbsent(r) || CountOf(r, flags) == 0) return;
    CountOf(r, flags) = (flags & kHetcFinalize) != 0 ? 0 : CountOf(r, flags) - 1;
    const Entry entry = *At(r.first);
    if (entry.structured + entry.dynamic > 0) return;
    Update(r, flags & kHetcToHost);
    std::fill_n(&owners_[entry.range.first], entry.range.count, nullptr);
  }

  void Update(Range r, uint32_t flags) {
    if ((flags & kHetcToDevice) != 0) std::copy_n(&host[r.first], r.count, &device[r.first]);
    if ((flags & kHetcToHost) != 0) std::copy_n(&device[r.first], r.count, &host[r.first]);
  }

  Values host = {};
  Values device = {};

 private:
  int& CountOf(Range r, uint32_t flags) {
    return (flags & kHetcDynamic) != 0 ? At(r.first)->dynamic : At(r.first)->structured;
  }

  std::array<std::shared_ptr<Entry>, kCount> owners_;
};

// Does the same to the runtime and to the model.
class Sequence {
 public:
  Sequence(unsigned seed, int64_t async) : random_(seed), async_(async) {}

  void Step() {
    const Range r = ChooseRange();
    const bool is_present = model_.IsPresent(r);
    if (!is_present && !model_.IsAbsent(r)) return;
    switch (Below(7)) {
      case 0:
        return Open(r, Pick({kHetcToDevice, kCopy, kHetcZero, kHetcZero | kHetcToHost}));
      case 1:
        return Close();
      case 2:
        return Apply(r, kHetcDynamic | Pick({kHetcToDevice, kHetcZero}), &Clauses::Enter,
                     &Model::Enter);
      case 3:
        return Apply(r, kHetcDynamic | Pick({0, kHetcToHost}) | Pick({0, kHetcFinalize}),
                     &Clauses::Exit, &Model::Exit);
      case 4:
        if (is_present)
          Apply(r, Pick({kHetcToDevice, kHetcToHost}), &Clauses::Update, &Model::Update);
        return;
      case 5:
        return Compute(r, is_present ? kHetcPresent : kCopy);
      default:
        acc_wait_all();
        ASSERT_EQ(host_, model_.host);
        host_[r.first] = model_.host[r.first] = Below(1000);
    }
  }

  void CompareTables() {
    const Range r = ChooseRange();
    ASSERT_EQ(acc_is_present(&host_[r.first], r.bytes()) != 0, model_.IsPresent(r));
    void* device = acc_deviceptr(&host_[r.first]);
    ASSERT_EQ(device != nullptr, model_.At(r.first) != nullptr);
    if (device != nullptr) ASSERT_EQ(acc_hostptr(device), &host_[r.first]);
  }

  void Finish() {
    while (!regions_.empty()) Close();
    for (int i = 0; i < kCount; ++i) {
      if (model_.At(i) == nullptr) continue;
      Apply(model_.At(i)->range, kHetcDynamic | kHetcToHost | kHetcFinalize, &Clauses::Exit,
            &Model::Exit);
    }
    acc_wait_all();
    ASSERT_EQ(host_, model_.host);
    for (int& element : host_) ASSERT_EQ(acc_deviceptr(&element), nullptr);
  }

 private:
  struct Region {
    Region(Range range, uint32_t flags, int* base)
        : range(range), flags(flags), clauses{Slice(flags, base, range.first, range.count)} {}

    Range range;
    uint32_t flags;
    Clauses clauses;
  };

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  uint32_t Pick(const std::vector<uint32_t>& choices) { return choices[Below(choices.size())]; }

  Range ChooseRange() {
    const int first = Below(kCount);
    if (model_.At(first) != nullptr && Below(2) == 0) return model_.At(first)->range;
    return {first, 1 + Below(std::min(6, kCount - first))};
  }

  void Apply(Range r, uint32_t flags, Clauses& (Clauses::*directive)(int64_t),
             void (Model::*rule)(Range, uint32_t)) {
    (Region(r, flags, host_.data()).clauses.*directive)(async_);
    (model_.*rule)(r, flags);
  }

  void Open(Range r, uint32_t flags) {
    regions_.emplace_back(r, flags, host_.data()).clauses.Enter(async_);
    model_.Enter(r, flags);
  }

  void Close() {
    if (regions_.empty()) return;
    regions_.back().clauses.Exit(async_);
    model_.Exit(regions_.back().range, regions_.back().flags);
    regions_.pop_back();
  }

  void Compute(Range r, uint32_t flags) {
    Open(r, flags);
    int* data = regions_.back().clauses.device() + r.first;
    const int addend = Below(100);
    LaunchKernel(kScale, {data, data, r.count, -1, addend}, async_, {{1}, 0, 32});
    for (int i = r.first; i < r.end(); ++i) model_.device[i] = addend - model_.device[i];
    Close();
  }

  std::mt19937 random_;
  int64_t async_;
  Values host_ = {};
  Model model_;
  std::list<Region> regions_;
};

TEST(DataEnvironment, AgreesWithAModel) {
  RegisterTestKernels();
  // --gtest_shuffle gives other seeds.
  const unsigned first =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * 100 : 0;
  for (unsigned seed = first; seed < first + 100; ++seed) {
    SCOPED_TRACE(seed);
    acc_set_device_type(seed % 2 == 0 ? acc_device_emu : acc_device_nvidia);
    Sequence sequence(seed, seed % 4 < 2 ? kHetcAsyncSync : 1);
    for (int step = 0; step < 400; ++step) {
      ASSERT_NO_FATAL_FAILURE((sequence.Step(), sequence.CompareTables())) << "step " << step;
    }
    ASSERT_NO_FATAL_FAILURE(sequence.Finish());
  }
}

}  // namespace
}  // namespace hetc::runtime
