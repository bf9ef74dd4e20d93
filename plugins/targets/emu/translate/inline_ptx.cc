#include "plugins/targets/emu/translate/inline_ptx.h"

#include <algorithm>
#include <string>

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "plugins/targets/emu/translate/ptx_registers.h"
#include "plugins/targets/emu/translate/ptx_statement.h"

namespace hetc::emu {
namespace {

using Atomic = llvm::AtomicRMWInst;
using Values = llvm::SmallVector<llvm::Value*>;

struct AtomicOperation {
  llvm::StringLiteral name;
  Atomic::BinOp on_unsigned;
  Atomic::BinOp on_signed = on_unsigned;
};

constexpr AtomicOperation kAtomics[] = {
    {"add", Atomic::Add},      {"and", Atomic::And},
    {"or", Atomic::Or},        {"xor", Atomic::Xor},
    {"exch", Atomic::Xchg},    {"min", Atomic::UMin, Atomic::Min},
    {"inc", Atomic::UIncWrap}, {"max", Atomic::UMax, Atomic::Max},
    {"dec", Atomic::UDecWrap},
};

// In the order of the library's Rounding.
constexpr llvm::StringRef kRoundings[] = {"rn", "rz", "rp", "rm"};
constexpr llvm::StringRef kIntegerRoundings[] = {"rni", "rzi", "rpi", "rmi"};
// Results are exact, and keep their subnormals.
constexpr llvm::StringRef kAccuracies[] = {"approx", "full", "ftz", "noftz"};
constexpr llvm::StringRef kOrderings[] = {"volatile", "relaxed", "acquire", "release",
                                          "acq_rel",  "sc",      "mmio",    "cv"};
constexpr llvm::StringRef kScopesAndHints[] = {"cta", "cluster", "gpu", "gl", "sys", "weak", "ca",
                                               "cg",  "cs",      "lu",  "nc", "wb",  "wt"};
constexpr llvm::StringRef kSpaces[] = {"global", "const", "local", "shared", "shared::cta"};

class Translator {
 public:
  Translator(llvm::CallInst& call, const Library& library)
      : call_(call), library_(library), builder_(&call), registers_(builder_, library, call) {}

  llvm::Value* Run() {
    std::string text = llvm::cast<llvm::InlineAsm>(call_.getCalledOperand())->getAsmString().str();
    // An empty one keeps the compiler from moving memory accesses.
    if (llvm::StringRef(text).trim(" \t\r\n;").empty()) EmitCompilerFence();
    for (PtxStatement& statement : ParsePtx(text)) {
      if (!statement.guard.empty()) {
        builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
            registers_.ReadPredicate(statement.guard), call_.getIterator(), /*Unreachable=*/false));
      }
      const bool is_known = Emit(statement) && statement.modifiers.empty() && registers_.ok();
      if (!is_known) return nullptr;
      builder_.SetInsertPoint(&call_);
    }
    llvm::Value* outputs = registers_.Outputs();
    return registers_.ok() ? outputs : nullptr;
  }

 private:
  struct Form {
    llvm::StringLiteral opcode;
    bool (Translator::*emit)(PtxStatement&);
    unsigned types;
    unsigned least_operands;
    unsigned most_operands = least_operands;
  };

  // Each takes out of the statement the modifiers that it understands.
  bool Emit(PtxStatement& statement) {
    static constexpr Form kForms[] = {
        {"", &Translator::Declare, 1, 1, UINT32_MAX},
        {"mov", &Translator::Move, 1, 2},
        {"cvta", &Translator::Move, 1, 2},
        {"selp", &Translator::Select, 1, 4},
        {"cvt", &Translator::ConvertNumber, 2, 2, 3},
        {"setp", &Translator::SetPredicate, 1, 3},
        {"set", &Translator::Set, 2, 3},
        {"ld", &Translator::Load, 1, 2},
        {"st", &Translator::Store, 1, 2},
        {"atom", &Translator::Update, 1, 3, 4},
        {"red", &Translator::Update, 1, 2},
        {"fence", &Translator::Fence, 0, 0},
        {"membar", &Translator::Fence, 0, 0},
        {"shfl", &Translator::Shuffle, 1, 5},
        {"vote", &Translator::Vote, 1, 3},
        {"bar", &Translator::Barrier, 0, 1},
        {"barrier", &Translator::Barrier, 0, 1},
        {"activemask", &Translator::ActiveMask, 1, 1},
        {"nanosleep", &Translator::Nothing, 1, 1},
        {"trap", &Translator::Leave, 0, 0},
        {"exit", &Translator::Leave, 0, 0},
        {"isspacep", &Translator::IsSpace, 0, 2},
    };
    const Form* form = std::ranges::find(kForms, statement.opcode, &Form::opcode);
    if (form == std::end(kForms)) return Compute(statement);
    return statement.types.size() == form->types &&
           statement.operands.size() >= form->least_operands &&
           statement.operands.size() <= form->most_operands && (this->*form->emit)(statement);
  }

  // ---- Numbers ----------------------------------------------------------------------------------

  llvm::Value* Call(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> all) {
    return library_.EmitCall(builder_, name, result, all);
  }

  // One element of an operand, as an i64 or a double.
  llvm::Value* Widen(llvm::Value* bits, PtxType type, unsigned element = 0) {
    llvm::Value* narrow = builder_.CreateTrunc(builder_.CreateLShr(bits, element * type.bits),
                                               builder_.getIntNTy(type.bits));
    if (!type.IsReal()) return builder_.CreateIntCast(narrow, word_, type.is_signed);
    if (type.bits == 64) return builder_.CreateBitCast(narrow, real_);
    if (type.bits == 32) {
      return builder_.CreateFPExt(builder_.CreateBitCast(narrow, builder_.getFloatTy()), real_);
    }
    return Call("ptx_widen", real_,
                {narrow, builder_.getInt32(type.bits), builder_.getInt32(type.fraction_bits)});
  }

  llvm::Value* Narrow(llvm::Value* value, PtxType type, unsigned rounding) {
    if (!type.IsReal() || type.bits == 64) return Convert(builder_, value, word_);
    if (type.bits == 32 && rounding == 0) {
      return Convert(builder_, builder_.CreateFPTrunc(value, builder_.getFloatTy()), word_);
    }
    return Call("ptx_narrow", word_,
                {value, builder_.getInt32(type.bits), builder_.getInt32(type.fraction_bits),
                 builder_.getInt32(rounding)});
  }

  // Writes the elements that `make` gives, or fails if it gives null.
  template <typename Make>
  bool WriteElements(llvm::StringRef operand, PtxType type, Make make) {
    llvm::Value* packed = builder_.getInt64(0);
    for (unsigned i = 0; i < type.elements; ++i) {
      llvm::Value* element = make(i);
      if (element == nullptr) return false;
      if (type.elements > 1) {
        element = builder_.CreateAnd(element, llvm::maskTrailingOnes<uint64_t>(type.bits));
      }
      packed = builder_.CreateOr(packed, builder_.CreateShl(element, i * type.bits));
    }
    registers_.Write(operand, packed, type);
    return true;
  }

  // The library's `operation` on one element of each operand but the first.
  llvm::Value* Apply(const llvm::Twine& operation, const PtxStatement& statement, unsigned element,
                     llvm::Type* result) {
    const PtxType type = statement.types.back();
    Values operands;
    for (const llvm::StringRef operand : llvm::drop_begin(statement.operands)) {
      operands.push_back(Widen(registers_.Read(operand, type), type, element));
    }
    if (type.IsReal()) return Call("ptx_real_" + operation, result, operands);
    operands.append({builder_.getInt32(type.bits), builder_.getInt1(type.is_signed)});
    return Call("ptx_integer_" + operation, result, operands);
  }

  // Without one, to nearest.
  static unsigned TakeRounding(PtxStatement& statement, llvm::ArrayRef<llvm::StringRef> names) {
    return (llvm::find(names, statement.Take(names)) - names.begin()) % names.size();
  }

  llvm::Value* Clamp(llvm::Value* value, llvm::StringRef how) {
    return how.empty() ? value : Call("ptx_real_" + how, real_, value);
  }

  bool Compute(PtxStatement& statement) {
    if (statement.types.empty() || statement.operands.size() < 2 ||
        !llvm::all_equal(statement.types)) {
      return false;
    }
    const PtxType type = statement.types[0];
    statement.Drop(kAccuracies);
    statement.Take({"rn"});
    const llvm::StringRef clamp = type.IsReal() ? statement.Take({"sat", "relu"}) : "";
    statement.modifiers.insert(statement.modifiers.begin(), statement.opcode);
    const std::string operation = llvm::join(std::exchange(statement.modifiers, {}), "_");
    return WriteElements(statement.operands[0], type, [&](unsigned i) -> llvm::Value* {
      llvm::Value* value = Apply(operation, statement, i, type.IsReal() ? real_ : word_);
      return value != nullptr ? Narrow(Clamp(value, clamp), type, 0) : nullptr;
    });
  }

  llvm::Value* Compare(const PtxStatement& statement, llvm::StringRef how, unsigned element) {
    return Apply(how, statement, element, builder_.getInt1Ty());
  }

  static llvm::StringRef TakeComparison(PtxStatement& statement) {
    statement.Drop(kAccuracies);
    return statement.Take({"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu",
                           "geu", "num", "nan"});
  }

  bool SetPredicate(PtxStatement& statement) {
    const llvm::StringRef how = TakeComparison(statement);
    llvm::Value* holds = Compare(statement, how, 0);
    if (holds == nullptr) return false;
    const auto [first, second] = statement.operands[0].split('|');
    if (!second.empty()) {
      registers_.Write(second, statement.types[0].elements > 1 ? Compare(statement, how, 1)
                                                               : builder_.CreateNot(holds));
    }
    registers_.Write(first, holds);
    return true;
  }

  bool Set(PtxStatement& statement) {
    const llvm::StringRef how = TakeComparison(statement);
    PtxType type = statement.types[0];
    const unsigned elements = statement.types[1].elements;
    if (type.elements != elements) type = {.bits = type.bits / elements, .elements = elements};
    return WriteElements(statement.operands[0], type, [&](unsigned i) -> llvm::Value* {
      llvm::Value* holds = Compare(statement, how, i);
      if (holds == nullptr) return nullptr;
      if (!type.IsReal()) return builder_.CreateSExt(holds, word_);
      return Narrow(builder_.CreateUIToFP(holds, real_), type, 0);
    });
  }

  bool ConvertNumber(PtxStatement& statement) {
    const PtxType to = statement.types[0];
    const PtxType from = statement.types[1];
    if (from.elements != 1 || statement.operands.size() != 1 + to.elements) return false;
    statement.Drop(kAccuracies);
    const bool is_integral = std::ranges::find_first_of(statement.modifiers, kIntegerRoundings) !=
                             statement.modifiers.end();
    const unsigned rounding = TakeRounding(statement, is_integral ? kIntegerRoundings : kRoundings);
    const llvm::StringRef clamp = from.IsReal() ? statement.Take({"sat", "relu"}) : "";
    return WriteElements(statement.operands[0], to, [&](unsigned i) -> llvm::Value* {
      llvm::Value* value = Widen(registers_.Read(statement.operands[to.elements - i], from), from);
      if (!from.IsReal()) {
        if (!to.IsReal()) return Widen(value, to);
        value = from.is_signed ? builder_.CreateSIToFP(value, real_)
                               : builder_.CreateUIToFP(value, real_);
      }
      if (is_integral) value = Call("rounded_integer", real_, {value, builder_.getInt32(rounding)});
      if (to.IsReal()) return Narrow(Clamp(value, clamp), to, rounding);
      const auto saturate =
          to.is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
      value = builder_.CreateIntrinsic(builder_.getIntNTy(to.bits), saturate, {value});
      return builder_.CreateIntCast(value, word_, to.is_signed);
    });
  }

  bool Declare(PtxStatement& statement) {
    for (const llvm::StringRef name : statement.operands) registers_.Declare(name);
    return !statement.Take({"reg"}).empty();
  }

  bool Move(PtxStatement& statement) {
    const PtxType type = statement.types[0];
    llvm::Value* value = registers_.Read(statement.operands[1], type);
    const bool from_space = statement.Take({"to"}).empty();
    if (statement.Take(kSpaces).starts_with("shared") && from_space) {
      value = Call("ptx_shared_address", word_, value);
    }
    registers_.Write(statement.operands[0], value, type);
    return true;
  }

  bool Select(PtxStatement& statement) {
    const PtxWords& operands = statement.operands;
    llvm::Value* first = registers_.Read(operands[1], statement.types[0]);
    llvm::Value* second = registers_.Read(operands[2], statement.types[0]);
    registers_.Write(operands[0],
                     builder_.CreateSelect(registers_.ReadPredicate(operands[3]), first, second));
    return true;
  }

  // ---- Memory -----------------------------------------------------------------------------------

  struct Access {
    llvm::Value* address;
    llvm::FixedVectorType* type;
    llvm::Align alignment;
    bool is_ordered;  // The host's own ordering is strong enough, if the compiler keeps to it.
    PtxWords parts;
  };

  Access TakeAccess(PtxStatement& statement, unsigned address, unsigned data) {
    statement.Drop(kScopesAndHints);
    llvm::erase_if(statement.modifiers, [](llvm::StringRef word) {
      return word.starts_with("L1::") || word.starts_with("L2::");
    });
    const size_t before = statement.modifiers.size();
    statement.Drop(kOrderings);
    Access access = {.is_ordered = statement.modifiers.size() != before,
                     .parts = {statement.operands[data]}};
    if (!statement.Take({"v2", "v4"}).empty()) {
      access.parts = SplitOperands(statement.operands[data].trim("{}"));
    }
    const bool is_shared = statement.Take(kSpaces).starts_with("shared");
    access.address = registers_.ReadAddress(statement.operands[address], is_shared);
    const unsigned bits = statement.types[0].bits * statement.types[0].elements;
    const size_t count = std::max<size_t>(access.parts.size(), 1);
    access.type = llvm::FixedVectorType::get(builder_.getIntNTy(bits), count);
    access.alignment = llvm::Align(llvm::PowerOf2Ceil(std::max<size_t>(bits * count / 8, 1)));
    return access;
  }

  void EmitCompilerFence() {
    builder_.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
  }

  bool Load(PtxStatement& statement) {
    const Access access = TakeAccess(statement, 1, 0);
    const PtxType type = statement.types[0];
    llvm::Value* all = builder_.CreateAlignedLoad(access.type, access.address, access.alignment,
                                                  access.is_ordered);
    if (access.is_ordered) EmitCompilerFence();
    for (const auto& [index, part] : llvm::enumerate(access.parts)) {
      llvm::Value* value = builder_.CreateExtractElement(all, index);
      registers_.Write(part, builder_.CreateIntCast(value, word_, type.is_signed), type);
    }
    return true;
  }

  bool Store(PtxStatement& statement) {
    const Access access = TakeAccess(statement, 0, 1);
    llvm::Value* all = llvm::PoisonValue::get(access.type);
    for (const auto& [index, part] : llvm::enumerate(access.parts)) {
      llvm::Value* value = registers_.Read(part, statement.types[0]);
      all = builder_.CreateInsertElement(
          all, builder_.CreateTrunc(value, access.type->getElementType()), index);
    }
    if (access.is_ordered) EmitCompilerFence();
    builder_.CreateAlignedStore(all, access.address, access.alignment, access.is_ordered);
    return true;
  }

  bool Update(PtxStatement& statement) {
    const unsigned address = statement.opcode == "atom" ? 1 : 0;
    const Access access = TakeAccess(statement, address, address + 1);
    const PtxType type = statement.types[0];
    statement.Drop(kAccuracies);
    if (statement.modifiers.size() != 1 || access.parts.size() != 1 || type.fraction_bits == 7 ||
        type.bits < 16) {
      return false;
    }
    llvm::Type* item = access.type->getElementType();
    if (type.IsReal()) {
      item = type.bits == 64   ? real_
             : type.bits == 32 ? builder_.getFloatTy()
                               : builder_.getHalfTy();
      if (type.elements > 1) item = llvm::FixedVectorType::get(item, type.elements);
    }
    Values operands;
    for (const llvm::StringRef operand : llvm::drop_begin(statement.operands, address + 1)) {
      operands.push_back(Convert(builder_, registers_.Read(operand, type), item));
    }
    llvm::Value* old = EmitAtomic(builder_, statement.modifiers.pop_back_val(), type.is_signed,
                                  access.address, operands);
    if (old != nullptr && address == 1) registers_.Write(statement.operands[0], old);
    return old != nullptr;
  }

  bool Fence(PtxStatement& statement) {
    statement.Drop(kScopesAndHints);
    statement.Drop(kOrderings);
    builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    return true;
  }

  bool IsSpace(PtxStatement& statement) {
    return WriteCall(statement, "nvvm_isspacep_" + statement.Take(kSpaces),
                     registers_.Read(statement.operands[1]));
  }

  // ---- Threads ----------------------------------------------------------------------------------

  bool WriteCall(const PtxStatement& statement, const llvm::Twine& name,
                 llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::Value* result = Call(name, word_, arguments);
    if (result == nullptr) return false;
    const auto [value, predicate] = statement.operands[0].split('|');
    registers_.Write(value, result);
    if (!predicate.empty()) registers_.Write(predicate, builder_.CreateLShr(result, 32));
    return true;
  }

  bool Shuffle(PtxStatement& statement) {
    statement.Take({"sync"});
    Values arguments;
    for (const int i : {4, 1, 2, 3}) arguments.push_back(registers_.Read(statement.operands[i]));
    return WriteCall(statement, "nvvm_shfl_sync_" + statement.Take({"idx", "up", "down", "bfly"}),
                     arguments);
  }

  bool Vote(PtxStatement& statement) {
    statement.Take({"sync"});
    return WriteCall(
        statement, "nvvm_vote_" + statement.Take({"all", "any", "uni", "ballot"}) + "_sync",
        {registers_.Read(statement.operands[2]), registers_.Read(statement.operands[1])});
  }

  bool ActiveMask(PtxStatement& statement) { return WriteCall(statement, "nvvm_activemask", {}); }

  bool Barrier(PtxStatement& statement) {
    statement.Drop({"cta", "aligned"});
    const bool of_warp = !statement.Take({"warp"}).empty();
    Call(of_warp ? "nvvm_bar_warp_sync" : "nvvm_barrier_cta_sync_all", builder_.getVoidTy(),
         registers_.Read(statement.operands[0]));
    return !statement.Take({"sync"}).empty();
  }

  bool Leave(PtxStatement& statement) {
    return Call(statement.opcode == "trap" ? "trap" : "nvvm_exit", builder_.getVoidTy(), {}) !=
           nullptr;
  }
  bool Nothing(PtxStatement& statement) { return true; }

  llvm::CallInst& call_;
  const Library& library_;
  llvm::IRBuilder<> builder_;
  llvm::Type* word_ = builder_.getInt64Ty();
  llvm::Type* real_ = builder_.getDoubleTy();
  PtxRegisters registers_;
};

}  // namespace

llvm::Value* EmitInlinePtx(llvm::CallInst& call, const Library& library) {
  return Translator(call, library).Run();
}

llvm::Value* EmitAtomic(llvm::IRBuilderBase& builder, llvm::StringRef operation, bool is_signed,
                        llvm::Value* address, llvm::ArrayRef<llvm::Value*> operands) {
  constexpr llvm::AtomicOrdering kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  const bool is_real = operands[0]->getType()->isFPOrFPVectorTy();
  if (operation == "cas" && operands.size() == 2 && !is_real) {
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, operands[0], operands[1], {}, kOrder, kOrder), 0);
  }
  const AtomicOperation* found = std::ranges::find(kAtomics, operation, &AtomicOperation::name);
  if (found == std::end(kAtomics) || operands.size() != 1 || (is_real && operation != "add")) {
    return nullptr;
  }
  const Atomic::BinOp on_integers = is_signed ? found->on_signed : found->on_unsigned;
  return builder.CreateAtomicRMW(is_real ? Atomic::FAdd : on_integers, address, operands[0], {},
                                 kOrder);
}

}  // namespace hetc::emu
