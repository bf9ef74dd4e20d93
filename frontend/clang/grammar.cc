#include "frontend/clang/grammar.h"

#include <algorithm>
#include <utility>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "openacc/directive_limits.h"

namespace hetc::frontend::c {
namespace {

using C = ClauseKind;
using D = DirectiveKind;
using K = Keyword;
using codegen::ReductionOperator;

constexpr DirectiveRow kDirectives[] = {
    {"parallel", D::kParallel},
    {"serial", D::kSerial},
    {"kernels", D::kKernels},
    {"parallel loop", D::kParallel, true},
    {"serial loop", D::kSerial, true},
    {"kernels loop", D::kKernels, true},
    {"loop", D::kLoop},
    {"data", D::kData},
    {"host_data", D::kHostData},
    {"atomic", D::kAtomic},
    {"enter data", D::kEnterData},
    {"exit data", D::kExitData},
    {"update", D::kUpdate},
    {"wait", D::kWait},
    {"init", D::kInit},
    {"shutdown", D::kShutdown},
    {"set", D::kSet},
    {"cache", D::kCache},
    {"declare", D::kDeclare},
    {"routine", D::kRoutine},
};

constexpr uint32_t kCompute = SetOf(D::kParallel, D::kSerial, D::kKernels);
constexpr uint32_t kSized = SetOf(D::kParallel, D::kKernels);
constexpr uint32_t kStructured = kCompute | SetOf(D::kData);
constexpr uint32_t kMapping = kStructured | SetOf(D::kDeclare);
constexpr uint32_t kEntering = kMapping | SetOf(D::kEnterData);
constexpr uint32_t kLeaving = kMapping | SetOf(D::kExitData);
constexpr uint32_t kQueued = kStructured | SetOf(D::kEnterData, D::kExitData, D::kUpdate);
constexpr uint32_t kControl = SetOf(D::kInit, D::kShutdown, D::kSet);
constexpr uint32_t kTuned = kStructured | kControl | SetOf(D::kLoop, D::kUpdate, D::kRoutine);
constexpr uint32_t kPrivatizing = SetOf(D::kParallel, D::kSerial, D::kLoop);
constexpr uint32_t kLevelled = SetOf(D::kLoop, D::kRoutine);
constexpr unsigned kLevel = kOptionalArguments | kPerDevice;
constexpr unsigned kAny = ~0U;

constexpr ClauseRow List(const char* name, C kind, uint32_t directives, uint32_t keywords = 0) {
  return {name, kind, directives, Syntax::kVariables, kRepeats, keywords, kAny};
}

constexpr ClauseRow kClauses[] = {
    List("copy", C::kCopy, kMapping),
    List("pcopy", C::kCopy, kMapping),
    List("present_or_copy", C::kCopy, kMapping),
    List("copyin", C::kCopyin, kEntering, SetOf(K::kReadonly)),
    List("pcopyin", C::kCopyin, kEntering, SetOf(K::kReadonly)),
    List("present_or_copyin", C::kCopyin, kEntering, SetOf(K::kReadonly)),
    List("copyout", C::kCopyout, kLeaving, SetOf(K::kZero)),
    List("pcopyout", C::kCopyout, kLeaving, SetOf(K::kZero)),
    List("present_or_copyout", C::kCopyout, kLeaving, SetOf(K::kZero)),
    List("create", C::kCreate, kEntering, SetOf(K::kZero)),
    List("pcreate", C::kCreate, kEntering, SetOf(K::kZero)),
    List("present_or_create", C::kCreate, kEntering, SetOf(K::kZero)),
    List("no_create", C::kNoCreate, kStructured),
    List("present", C::kPresent, kMapping),
    List("deviceptr", C::kDeviceptr, kMapping),
    List("attach", C::kAttach, kStructured | SetOf(D::kEnterData)),
    List("detach", C::kDetach, SetOf(D::kExitData)),
    List("delete", C::kDelete, SetOf(D::kExitData)),
    List("device_resident", C::kDeviceResident, SetOf(D::kDeclare)),
    List("link", C::kLink, SetOf(D::kDeclare)),
    List("use_device", C::kUseDevice, SetOf(D::kHostData)),
    List("self", C::kUpdateSelf, SetOf(D::kUpdate)),
    List("host", C::kUpdateSelf, SetOf(D::kUpdate)),
    List("device", C::kUpdateDevice, SetOf(D::kUpdate)),
    List("private", C::kPrivate, kPrivatizing),
    List("firstprivate", C::kFirstprivate, SetOf(D::kParallel, D::kSerial)),
    List("cache", C::kCache, SetOf(D::kCache), SetOf(K::kReadonly)),
    {"reduction", C::kReduction, kPrivatizing, Syntax::kReduction, kRepeats, 0, kAny},
    {"if", C::kIf, kQueued | kControl | SetOf(D::kHostData, D::kWait), Syntax::kCondition},
    {"self", C::kSelf, kCompute, Syntax::kCondition, kOptionalArguments},
    {"async", C::kAsync, kQueued | SetOf(D::kWait), Syntax::kIntegers,
     kOptionalArguments | kPerDevice},
    {"wait", C::kWait, kQueued, Syntax::kWait, kOptionalArguments | kPerDevice | kRepeats,
     SetOf(K::kQueues), kAny},
    {"num_gangs", C::kNumGangs, kSized, Syntax::kIntegers, kPerDevice, 0, 3},
    {"num_workers", C::kNumWorkers, kSized, Syntax::kIntegers, kPerDevice},
    {"vector_length", C::kVectorLength, kSized, Syntax::kIntegers, kPerDevice},
    {"default", C::kDefault, kStructured, Syntax::kDefault},
    {"device_type", C::kDeviceType, kTuned, Syntax::kDevices, kPerDevice | kRepeats, 0, kAny},
    {"dtype", C::kDeviceType, kTuned, Syntax::kDevices, kPerDevice | kRepeats, 0, kAny},
    {"device_num", C::kDeviceNum, kControl, Syntax::kIntegers},
    {"default_async", C::kDefaultAsync, SetOf(D::kSet), Syntax::kIntegers},
    {"finalize", C::kFinalize, SetOf(D::kExitData)},
    {"if_present", C::kIfPresent, SetOf(D::kUpdate, D::kHostData)},
    {"gang", C::kGang, SetOf(D::kLoop), Syntax::kIntegers, kLevel | kTakesStar,
     SetOf(K::kNum, K::kDim, K::kStatic), 3},
    {"gang", C::kGang, SetOf(D::kRoutine), Syntax::kIntegers, kLevel, SetOf(K::kDim)},
    {"worker", C::kWorker, SetOf(D::kLoop), Syntax::kIntegers, kLevel, SetOf(K::kNum)},
    {"worker", C::kWorker, SetOf(D::kRoutine), Syntax::kNothing, kPerDevice},
    {"vector", C::kVector, SetOf(D::kLoop), Syntax::kIntegers, kLevel, SetOf(K::kLength)},
    {"vector", C::kVector, SetOf(D::kRoutine), Syntax::kNothing, kPerDevice},
    {"seq", C::kSeq, kLevelled, Syntax::kNothing, kPerDevice},
    {"independent", C::kIndependent, SetOf(D::kLoop), Syntax::kNothing, kPerDevice},
    {"auto", C::kAuto, SetOf(D::kLoop), Syntax::kNothing, kPerDevice},
    {"collapse", C::kCollapse, SetOf(D::kLoop), Syntax::kIntegers, kPerDevice, SetOf(K::kForce)},
    {"tile", C::kTile, SetOf(D::kLoop), Syntax::kIntegers, kPerDevice | kTakesStar, 0,
     openacc::kMostAssociatedLoops},
    {"bind", C::kBind, SetOf(D::kRoutine), Syntax::kName, kPerDevice},
    {"nohost", C::kNohost, SetOf(D::kRoutine)},
    {"read", C::kRead, SetOf(D::kAtomic)},
    {"write", C::kWrite, SetOf(D::kAtomic)},
    {"update", C::kUpdate, SetOf(D::kAtomic)},
    {"capture", C::kCapture, SetOf(D::kAtomic)},
};

constexpr std::pair<const char*, Keyword> kKeywords[] = {
    {"readonly", K::kReadonly}, {"zero", K::kZero},       {"force", K::kForce},
    {"num", K::kNum},           {"dim", K::kDim},         {"static", K::kStatic},
    {"length", K::kLength},     {"devnum", K::kDevnum},   {"queues", K::kQueues},
    {"none", K::kNone},         {"present", K::kPresent},
};

constexpr std::pair<const char*, int32_t> kDeviceTypes[] = {
    {"*", kOtherDevices},          {"default", kHetcDeviceDefault},
    {"host", kHetcDeviceHost},     {"multicore", kHetcDeviceMulticore},
    {"nvidia", kHetcDeviceNvidia}, {"radeon", kHetcDeviceRadeon},
    {"opencl", kHetcDeviceOpenCl}, {"emu", kHetcDeviceEmu},
};

constexpr std::pair<const char*, ReductionOperator> kReductionOperators[] = {
    {"+", ReductionOperator::kAdd},      {"-", ReductionOperator::kAdd},
    {"*", ReductionOperator::kMultiply}, {"max", ReductionOperator::kMax},
    {"min", ReductionOperator::kMin},    {"&", ReductionOperator::kBitAnd},
    {"|", ReductionOperator::kBitOr},    {"^", ReductionOperator::kBitXor},
    {"&&", ReductionOperator::kAnd},     {"||", ReductionOperator::kOr},
};

// At most one clause from `first` to `last` goes on a directive for one device type.
struct Exclusion {
  uint32_t directives;
  ClauseKind first;
  ClauseKind last;
};

constexpr Exclusion kExclusions[] = {
    {kCompute | SetOf(D::kLoop), C::kSeq, C::kAuto},
    {SetOf(D::kRoutine), C::kGang, C::kSeq},
    {SetOf(D::kAtomic), C::kRead, C::kCapture},
};

constexpr std::pair<DirectiveKind, const char*> kRequiredClauses[] = {
    {D::kEnterData, "a 'copyin', 'create' or 'attach' clause"},
    {D::kExitData, "a 'copyout', 'delete' or 'detach' clause"},
    {D::kUpdate, "a 'self', 'host' or 'device' clause"},
    {D::kHostData, "a 'use_device' clause"},
    {D::kDeclare, "a data clause"},
    {D::kSet, "a 'default_async', 'device_num' or 'device_type' clause"},
};

template <typename Value, size_t kSize>
std::optional<Value> LookUp(const std::pair<const char*, Value> (&table)[kSize],
                            llvm::StringRef name) {
  for (const auto& [key, value] : table) {
    if (name == key) return value;
  }
  return std::nullopt;
}

bool ShareDevice(const Clause& a, const Clause& b) {
  if (a.devices.empty()) return b.devices.empty();
  return llvm::any_of(a.devices, [&](int32_t type) { return llvm::is_contained(b.devices, type); });
}

bool Exclude(DirectiveKind directive, ClauseKind a, ClauseKind b) {
  const auto [low, high] = std::minmax(a, b);
  if (low >= C::kGang && low <= C::kVector && high == C::kSeq) return true;
  for (const Exclusion& row : kExclusions) {
    if ((row.directives & SetOf(directive)) != 0 && low >= row.first && high <= row.last) {
      return true;
    }
  }
  return false;
}

bool OnlyListsQueues(const Clause& wait) {
  return !wait.arguments.empty() && wait.arguments.front().keyword != K::kDevnum;
}

bool CheckPair(const Directive& directive, const Clause& earlier, const Clause& clause,
               const Reporter& reporter) {
  if (!ShareDevice(earlier, clause)) return true;
  if (earlier.kind == clause.kind) {
    const ClauseRow* row =
        FindClause(clause.name, SetOf(clause.on_loop ? D::kLoop : directive.kind));
    if (row == nullptr || (row->flags & kRepeats) != 0) {
      if (clause.kind != C::kWait || (OnlyListsQueues(earlier) && OnlyListsQueues(clause)))
        return true;
    }
    return reporter.Error(clause.location, "'" + clause.name + "' appears more than once");
  }
  if (!Exclude(directive.kind, earlier.kind, clause.kind)) return true;
  return reporter.Error(clause.location,
                        "'" + clause.name + "' cannot be combined with '" + earlier.name + "'");
}

}  // namespace

const DirectiveRow* FindDirective(llvm::StringRef name) {
  for (const DirectiveRow& row : kDirectives) {
    if (name == row.name) return &row;
  }
  return nullptr;
}

const ClauseRow* FindClause(llvm::StringRef name, uint32_t directives) {
  for (const ClauseRow& row : kClauses) {
    if (name == row.name && (row.directives & directives) != 0) return &row;
  }
  return nullptr;
}

Keyword FindKeyword(llvm::StringRef name) { return LookUp(kKeywords, name).value_or(K::kAbsent); }

std::optional<int32_t> FindDeviceType(llvm::StringRef name) {
  name.consume_front("acc_device_");
  return LookUp(kDeviceTypes, name.lower());
}

std::optional<ReductionOperator> FindReductionOperator(llvm::StringRef spelling) {
  return LookUp(kReductionOperators, spelling);
}

bool CheckClauses(const Directive& directive, const Reporter& reporter) {
  const llvm::ArrayRef<Clause> clauses = directive.clauses;
  size_t items = 0;
  for (size_t i = 0; i < clauses.size(); ++i) {
    items += std::max<size_t>(clauses[i].variables.size() + clauses[i].arguments.size(), 1);
    if (items > openacc::kMostClauseItems) {
      return reporter.Error(clauses[i].location, "a directive may have at most " +
                                                     llvm::Twine(openacc::kMostClauseItems) +
                                                     " clauses and list items");
    }
    for (const Clause& earlier : clauses.take_front(i)) {
      if (!CheckPair(directive, earlier, clauses[i], reporter)) return false;
    }
  }
  const bool acts = llvm::any_of(clauses, [&](const Clause& clause) {
    return directive.kind == D::kSet ? clause.kind != C::kIf : IsDataClause(clause.kind);
  });
  for (const auto& [kind, needed] : kRequiredClauses) {
    if (kind == directive.kind && !acts) {
      return reporter.Error(directive.location, "'" + directive.name + "' needs " + needed);
    }
  }
  return true;
}

}  // namespace hetc::frontend::c
