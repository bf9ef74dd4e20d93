#include "plugins/targets/spirv/parts.h"

#include <optional>

#include "codegen/kernel_form.h"
#include "codegen/optimize.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "plugins/targets/spirv/steps.h"

namespace hetc::plugins::spirv {
namespace {

using llvm::Instruction;
using llvm::Type;
using llvm::Value;
using Parts = llvm::SmallVector<Value*>;
using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

unsigned BitsOf(const Type* type) { return type->getPrimitiveSizeInBits(); }
unsigned WordsOf(const Type* type) { return llvm::divideCeil(BitsOf(type), 64); }
bool HasMembers(const Type* type) { return type->isAggregateType() || type->isVectorTy(); }

llvm::SmallVector<Type*> MembersOf(Type* type) {
  if (type->isStructTy()) return llvm::to_vector(type->subtypes());
  const uint64_t count = type->isArrayTy()
                             ? type->getArrayNumElements()
                             : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
  return llvm::SmallVector<Type*>(count, type->getContainedType(0));
}

// Where the parts of a member start among those of `type`.
size_t FirstPartOf(Type* type, llvm::ArrayRef<unsigned> path) {
  size_t first = 0;
  for (const unsigned index : path) {
    const llvm::SmallVector<Type*> members = MembersOf(type);
    for (unsigned i = 0; i < index; ++i) first += PartTypes(members[i]).size();
    type = members[index];
  }
  return first;
}

// Arithmetic on integers that are lists of words. Results may have any bits above their width.
class Words {
 public:
  explicit Words(Builder& builder) : b_(builder), zero_(builder.getInt64(0)) {}

  Parts Extend(Parts a, unsigned bits, size_t words, bool is_signed) {
    if (is_signed) a.back() = b_.CreateAShr(b_.CreateShl(a.back(), -bits % 64), -bits % 64);
    a.resize(words, is_signed ? b_.CreateAShr(a.back(), 63) : zero_);
    return a;
  }

  std::optional<Parts> Binary(Instruction::BinaryOps opcode, Parts a, Parts b, unsigned bits) {
    if (opcode == Instruction::AShr || opcode == Instruction::SDiv || opcode == Instruction::SRem) {
      a = Extend(a, bits, a.size(), /*is_signed=*/true);
      if (opcode != Instruction::AShr) b = Extend(b, bits, b.size(), /*is_signed=*/true);
    }
    if (a.size() == 1 || Instruction::isBitwiseLogicOp(opcode)) {
      for (size_t i = 0; i < a.size(); ++i) a[i] = b_.CreateBinOp(opcode, a[i], b[i]);
      return a;
    }
    if (Instruction::isShift(opcode)) return Shift(opcode, a, b[0]);
    if (opcode == Instruction::Mul) return Multiply(a, b);
    if (opcode == Instruction::Add) return Add(a, b, zero_);
    if (opcode != Instruction::Sub) return std::nullopt;
    for (Value*& word : b) word = b_.CreateNot(word);
    return Add(a, b, b_.getInt64(1));
  }

  Value* Compare(llvm::CmpInst::Predicate predicate, Parts a, Parts b, unsigned bits) {
    using llvm::ICmpInst;
    a = Extend(a, bits, a.size(), ICmpInst::isSigned(predicate));
    b = Extend(b, bits, b.size(), ICmpInst::isSigned(predicate));
    // The highest words that differ decide.
    Value* result = nullptr;
    for (size_t i = 0; i < a.size(); ++i) {
      Value* here = b_.CreateICmp(
          i + 1 < a.size() ? ICmpInst::getUnsignedPredicate(predicate) : predicate, a[i], b[i]);
      result = i == 0 ? here : b_.CreateSelect(b_.CreateICmpEQ(a[i], b[i]), result, here);
    }
    return result;
  }

  // ctpop, ctlz or cttz.
  Value* Count(llvm::Intrinsic::ID id, Parts a, unsigned bits) {
    Value* count = zero_;
    if (id == llvm::Intrinsic::ctpop) {
      for (Value* word : a) count = b_.CreateAdd(count, b_.CreateUnaryIntrinsic(id, word));
      return count;
    }
    if (id == llvm::Intrinsic::cttz) {
      if (bits % 64 != 0) a.back() = b_.CreateOr(a.back(), uint64_t{1} << bits % 64);
      std::ranges::reverse(a);
    }
    for (Value* word : a) {
      count = b_.CreateAdd(b_.CreateBinaryIntrinsic(id, word, b_.getFalse()),
                           b_.CreateSelect(b_.CreateIsNull(word), count, zero_));
    }
    return b_.CreateSub(count, b_.getInt64(id == llvm::Intrinsic::ctlz ? -bits % 64 : 0));
  }

 private:
  // Adds `addend` to `sum`, and returns the carry.
  Value* Accumulate(Value*& sum, Value* addend) {
    sum = b_.CreateAdd(sum, addend);
    return b_.CreateZExt(b_.CreateICmpULT(sum, addend), b_.getInt64Ty());
  }

  Parts Add(Parts a, const Parts& b, Value* carry) {
    for (size_t i = 0; i < a.size(); ++i) {
      Value* first = Accumulate(a[i], b[i]);
      carry = b_.CreateOr(first, Accumulate(a[i], carry));
    }
    return a;
  }

  Parts Multiply(const Parts& a, const Parts& b) {
    Parts product(a.size(), zero_);
    for (size_t i = 0; i < a.size(); ++i) {
      Value* carry = zero_;
      for (size_t j = 0; i + j < a.size(); ++j) {
        llvm::CallInst* high =
            codegen::EmitCall(b_, kMultiplyHighMarker, b_.getInt64Ty(), {a[i], b[j]});
        high->setDoesNotAccessMemory();
        high->addFnAttr(llvm::Attribute::WillReturn);
        Value* next = b_.CreateAdd(high, Accumulate(product[i + j], b_.CreateMul(a[i], b[j])));
        carry = b_.CreateAdd(next, Accumulate(product[i + j], carry));
      }
    }
    return product;
  }

  Parts Shift(Instruction::BinaryOps opcode, Parts a, Value* distance) {
    const bool left = opcode == Instruction::Shl;
    Value* fill = opcode == Instruction::AShr ? b_.CreateAShr(a.back(), 63) : zero_;
    // From here on, bits move towards the front of the list.
    if (left) std::ranges::reverse(a);
    const auto along = left ? Instruction::Shl : Instruction::LShr;
    const auto against = left ? Instruction::LShr : Instruction::Shl;
    Value* bits = b_.CreateAnd(distance, 63);
    for (size_t i = 0; i < a.size(); ++i) {
      Value* next = b_.CreateBinOp(against, i + 1 < a.size() ? a[i + 1] : fill, b_.getInt64(1));
      a[i] = b_.CreateOr(b_.CreateBinOp(along, a[i], bits),
                         b_.CreateBinOp(against, next, b_.CreateXor(bits, 63)));
    }
    for (size_t step = 1; step < a.size(); step *= 2) {
      Value* moves = b_.CreateIsNotNull(b_.CreateAnd(distance, 64 * step));
      for (size_t i = 0; i < a.size(); ++i) {
        a[i] = b_.CreateSelect(moves, i + step < a.size() ? a[i + step] : fill, a[i]);
      }
    }
    if (left) std::ranges::reverse(a);
    return a;
  }

  Builder& b_;
  Value* zero_;
};

// SPIR-V's bool is no number, and has no place in memory.
bool TreatsBoolAsNumber(const Instruction& instruction) {
  const auto is_bool = [](const Value* value) { return value->getType()->isIntegerTy(1); };
  if (llvm::isa<llvm::ICmpInst, llvm::StoreInst, llvm::UIToFPInst, llvm::SIToFPInst,
                llvm::IntToPtrInst>(instruction)) {
    return is_bool(instruction.getOperand(0));
  }
  return is_bool(&instruction) && !instruction.isBitwiseLogicOp() &&
         llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::LoadInst, llvm::IntrinsicInst>(
             instruction);
}

class Splitter {
 public:
  explicit Splitter(llvm::Function& function)
      : function_(function),
        layout_(function.getDataLayout()),
        b_(function.getContext(), llvm::InstSimplifyFolder(layout_)),
        words_(b_) {}

  void Run() {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      for (Instruction& instruction : llvm::make_early_inc_range(*block)) Rewrite(instruction);
    }
    for (Instruction& instruction : llvm::instructions(function_)) PackConstants(instruction);
  }

 private:
  void Rewrite(Instruction& instruction) {
    const auto is_native = [](const Value* value) { return IsNative(value->getType()); };
    if (is_native(&instruction) && llvm::all_of(instruction.operand_values(), is_native) &&
        !TreatsBoolAsNumber(instruction)) {
      return;
    }
    b_.SetInsertPoint(&instruction);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      Parts parts = PartsOf(store->getValueOperand());
      if (!Transfer(*store, parts)) return;
    } else if (const std::optional<Parts> parts = Compute(instruction)) {
      instruction.replaceAllUsesWith(Pack(instruction.getType(), *parts));
    } else {
      return;
    }
    instruction.eraseFromParent();
  }

  void PackConstants(Instruction& instruction) {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
    for (llvm::Use& use : instruction.operands()) {
      if (IsNative(use->getType()) || !llvm::isa<llvm::Constant>(use.get())) continue;
      if (phi == nullptr) {
        b_.SetInsertPoint(&instruction);
        use.set(Pack(use->getType(), PartsOf(use)));
        continue;
      }
      llvm::BasicBlock* from = phi->getIncomingBlock(use);
      b_.SetInsertPoint(from->getTerminator());
      phi->setIncomingValueForBlock(from, Pack(use->getType(), PartsOf(use)));
    }
  }

  // One declaration serves all types, so its calls are not those of its own type.
  Value* EmitMarker(const char* name, Type* result, llvm::ArrayRef<Value*> operands) {
    llvm::CallInst* call = codegen::EmitCall(b_, name, result, operands);
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return call;
  }

  Value* Pack(Type* type, const Parts& parts) {
    if (IsNative(type)) return parts.front();
    Value* whole = EmitMarker(kPackMarker, type, parts);
    packed_[whole] = parts;
    return whole;
  }

  Parts PartsOf(Value* value) {
    Type* type = value->getType();
    if (IsNative(type)) return {value};
    if (const auto known = packed_.find(value); known != packed_.end()) return known->second;
    Parts parts;
    auto* constant = llvm::dyn_cast<llvm::Constant>(value);
    if (constant == nullptr || llvm::isa<llvm::ConstantExpr>(constant)) {
      for (Type* part : PartTypes(type)) {
        parts.push_back(EmitMarker(kPartMarker, part, {value, b_.getInt32(parts.size())}));
      }
    } else if (HasMembers(type)) {
      for (unsigned i = 0, count = MembersOf(type).size(); i < count; ++i) {
        parts.append(PartsOf(constant->getAggregateElement(i)));
      }
    } else {
      llvm::APInt bits(BitsOf(type), 0);
      if (auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) bits = integer->getValue();
      if (auto* real = llvm::dyn_cast<llvm::ConstantFP>(value))
        bits = real->getValue().bitcastToAPInt();
      for (unsigned i = 0; i < WordsOf(type); ++i)
        parts.push_back(b_.getInt64(bits.getRawData()[i]));
    }
    return parts;
  }

  // The bits of any scalar's parts.
  Parts ToWords(Type* type, Parts parts) {
    if (!IsNative(type)) return parts;
    if (type->isPointerTy()) return {b_.CreatePtrToInt(parts[0], b_.getInt64Ty())};
    return {b_.CreateZExt(b_.CreateBitCast(parts[0], b_.getIntNTy(BitsOf(type))), b_.getInt64Ty())};
  }
  Parts ToWords(Value* value) { return ToWords(value->getType(), PartsOf(value)); }

  Parts FromWords(Type* type, Parts words) {
    if (type->isPointerTy()) return {b_.CreateIntToPtr(words[0], type)};
    if (type->isIntegerTy(1)) return {b_.CreateIsNotNull(b_.CreateAnd(words[0], 1))};
    const unsigned bits = BitsOf(type);
    if (IsNative(type))
      return {b_.CreateBitCast(b_.CreateTrunc(words[0], b_.getIntNTy(bits)), type)};
    words.resize(WordsOf(type), b_.getInt64(0));
    words.back() = b_.CreateAnd(words.back(), UINT64_MAX >> -bits % 64);
    return words;
  }

  // Nothing for an instruction that stays as it is.
  std::optional<Parts> Compute(Instruction& instruction) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      Parts parts;
      return Transfer(*load, parts) ? std::optional(parts) : std::nullopt;
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
      if (!IsNative(select->getCondition()->getType())) return std::nullopt;
      Parts parts = PartsOf(select->getTrueValue());
      for (auto [part, other] : llvm::zip(parts, PartsOf(select->getFalseValue()))) {
        part = b_.CreateSelect(select->getCondition(), part, other);
      }
      return parts;
    }
    if (llvm::isa<llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst,
                  llvm::InsertElementInst>(instruction)) {
      return AccessMember(instruction);
    }
    if (instruction.getNumOperands() == 0 || HasMembers(instruction.getType()) ||
        HasMembers(instruction.getOperand(0)->getType())) {
      return std::nullopt;
    }
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) return Convert(*cast);
    return instruction.getOperand(0)->getType()->isIntegerTy() ? Calculate(instruction)
                                                               : std::nullopt;
  }

  std::optional<Parts> AccessMember(Instruction& instruction) {
    llvm::SmallVector<unsigned> path;
    if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
      llvm::append_range(path, extract->indices());
    } else if (auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
      llvm::append_range(path, insert->indices());
    } else if (auto* index = llvm::dyn_cast<llvm::ConstantInt>(
                   instruction.getOperand(instruction.getNumOperands() - 1))) {
      path.push_back(
          index->getLimitedValue(MembersOf(instruction.getOperand(0)->getType()).size() - 1));
    } else {
      return std::nullopt;
    }
    Parts parts = PartsOf(instruction.getOperand(0));
    Value** first = parts.begin() + FirstPartOf(instruction.getOperand(0)->getType(), path);
    if (llvm::isa<llvm::ExtractValueInst, llvm::ExtractElementInst>(instruction)) {
      return Parts(first, first + PartTypes(instruction.getType()).size());
    }
    llvm::copy(PartsOf(instruction.getOperand(1)), first);
    return parts;
  }

  std::optional<Parts> Convert(llvm::CastInst& cast) {
    Value* value = cast.getOperand(0);
    Type* type = cast.getType();
    const Instruction::CastOps opcode = cast.getOpcode();
    const bool from_real = llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast);
    const bool to_real = llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(cast);
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(cast) ||
        (from_real && !IsNative(value->getType())) || (to_real && !IsNative(type))) {
      return std::nullopt;
    }
    if (from_real) return FromWords(type, {b_.CreateCast(opcode, value, b_.getInt64Ty())});
    const Parts words =
        words_.Extend(ToWords(value), BitsOf(value->getType()), std::max(WordsOf(type), 1U),
                      opcode == Instruction::SExt || opcode == Instruction::SIToFP);
    return to_real ? Parts{b_.CreateCast(opcode, words[0], type)} : FromWords(type, words);
  }

  std::optional<Parts> Calculate(Instruction& instruction) {
    Value* first = instruction.getOperand(0);
    const unsigned bits = BitsOf(first->getType());
    if (auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
      return Parts{words_.Compare(compare->getPredicate(), ToWords(first),
                                  ToWords(compare->getOperand(1)), bits)};
    }
    std::optional<Parts> words;
    if (auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
      words =
          words_.Binary(binary->getOpcode(), ToWords(first), ToWords(binary->getOperand(1)), bits);
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
               call != nullptr && llvm::is_contained({llvm::Intrinsic::ctpop, llvm::Intrinsic::ctlz,
                                                      llvm::Intrinsic::cttz},
                                                     call->getIntrinsicID())) {
      words = Parts{words_.Count(call->getIntrinsicID(), ToWords(first), bits)};
    }
    return words ? std::optional(FromWords(instruction.getType(), *words)) : std::nullopt;
  }

  // For a load, appends to `parts`; for a store, takes them.
  bool Transfer(Instruction& access, Parts& parts) {
    Type* type = llvm::getLoadStoreType(&access);
    if (access.isAtomic() || (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0)) {
      return false;
    }
    TransferAt(access, type, 0, parts);
    return true;
  }

  void TransferAt(Instruction& access, Type* type, uint64_t offset, Parts& parts) {
    if (HasMembers(type)) {
      auto* record = llvm::dyn_cast<llvm::StructType>(type);
      for (const auto [i, member] : llvm::enumerate(MembersOf(type))) {
        const uint64_t place = record != nullptr
                                   ? layout_.getStructLayout(record)->getElementOffset(i)
                               : type->isArrayTy() ? layout_.getTypeAllocSize(member) * i
                                                   : layout_.getTypeStoreSize(member) * i;
        TransferAt(access, member, offset + place, parts);
      }
      return;
    }
    const bool loads = llvm::isa<llvm::LoadInst>(access);
    Parts own;
    if (!loads) {
      own.assign(parts.begin(), parts.begin() + PartTypes(type).size());
      parts.erase(parts.begin(), parts.begin() + own.size());
    }
    if (IsNative(type) && !type->isIntegerTy(1)) {
      own = {EmitAccess(access, offset, type, loads ? nullptr : own[0])};
    } else {
      own = loads ? Parts(WordsOf(type), b_.getInt64(0)) : ToWords(type, own);
      TransferWords(access, offset, layout_.getTypeStoreSize(type), own);
      own = FromWords(type, own);
    }
    if (loads) parts.append(own);
  }

  void TransferWords(Instruction& access, uint64_t offset, uint64_t bytes, Parts& words) {
    for (uint64_t done = 0; done < bytes;) {
      const uint64_t size = std::min<uint64_t>(std::bit_floor(bytes - done), 8);
      Type* piece = b_.getIntNTy(8 * size);
      Value*& word = words[done / 8];
      const uint64_t bit = done % 8 * 8;
      if (llvm::isa<llvm::LoadInst>(access)) {
        Value* loaded = EmitAccess(access, offset + done, piece, nullptr);
        word = b_.CreateOr(word, b_.CreateShl(b_.CreateZExt(loaded, b_.getInt64Ty()), bit));
      } else {
        EmitAccess(access, offset + done, piece, b_.CreateTrunc(b_.CreateLShr(word, bit), piece));
      }
      done += size;
    }
  }

  Value* EmitAccess(Instruction& access, uint64_t offset, Type* type, Value* stored) {
    Value* address =
        b_.CreatePtrAdd(llvm::getLoadStorePointerOperand(&access), b_.getInt64(offset));
    const llvm::Align alignment =
        llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset);
    if (stored != nullptr)
      return b_.CreateAlignedStore(stored, address, alignment, access.isVolatile());
    return b_.CreateAlignedLoad(type, address, alignment, access.isVolatile());
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  Builder b_;
  Words words_;
  llvm::DenseMap<Value*, Parts> packed_;
};

}  // namespace

bool IsNative(const Type* type) {
  if (type->isIntegerTy()) return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, BitsOf(type));
  return !HasMembers(type) &&
         (!type->isFloatingPointTy() || type->isFloatTy() || type->isDoubleTy());
}

llvm::SmallVector<Type*> PartTypes(Type* type) {
  if (IsNative(type)) return {type};
  llvm::SmallVector<Type*> parts;
  if (!HasMembers(type)) {
    parts.assign(WordsOf(type), Type::getInt64Ty(type->getContext()));
    return parts;
  }
  for (Type* member : MembersOf(type)) parts.append(PartTypes(member));
  return parts;
}

void SplitIntoParts(llvm::Function& function) {
  Splitter(function).Run();
  codegen::RunPasses(function, "adce");
}

}  // namespace hetc::plugins::spirv
