#include "plugins/targets/spirv/writer.h"

#include "codegen/kernel_form.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "plugins/targets/spirv/opcodes.h"
#include "plugins/targets/spirv/steps.h"
#include "runtime/opencl/kernel_abi.h"

namespace hetc::plugins::spirv {
namespace {

namespace abi = runtime::opencl;
using llvm::Instruction;
using llvm::Value;

// The kernel's arguments after its parameter. Every other function gets them after its own.
struct Given {
  const char* marker;
  std::optional<spv::StorageClass> points_into;
};
constexpr Given kGiven[] = {{kSharedMarker, spv::StorageClassWorkgroup},
                            {kChannelMarker, spv::StorageClassCrossWorkgroup},
                            {kDataMarker, spv::StorageClassCrossWorkgroup},
                            {kSiteMarker, std::nullopt}};
static_assert(std::size(kGiven) == abi::kKernelArguments - abi::kSharedArgument);

std::optional<size_t> GivenBy(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  for (size_t i = 0; call != nullptr && i < std::size(kGiven); ++i) {
    if (call->getCalledOperand()->getName() == kGiven[i].marker) return i;
  }
  return std::nullopt;
}

class FunctionWriter {
 public:
  FunctionWriter(Output& output, const llvm::Function& function,
                 const codegen::MappedKernel* kernel)
      : output_(output), binary_(output.binary), function_(function), kernel_(kernel) {}

  // Returns the first instruction that it cannot write, or null.
  const Instruction* Write(const std::string& name) {
    Code code = Head();
    Append(code, spv::OpLabel, {binary_.NewId()});
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      Append(body_, spv::OpLabel, {IdOf(block)});
      for (const Instruction& instruction : *block) {
        current_ = &instruction;
        Write(instruction);
        if (failed_) return &instruction;
      }
    }
    Append(start_, spv::OpBranch, {IdOf(&function_.getEntryBlock())});
    for (const Code* piece : {&variables_, &start_, &body_}) llvm::append_range(code, *piece);
    Append(code, spv::OpFunctionEnd, {});
    binary_.AddFunction(output_.IdOf(function_), name, code, kernel_ != nullptr);
    return nullptr;
  }

 private:
  Id BytePointer(spv::StorageClass storage = spv::StorageClassGeneric) {
    return binary_.PointerType(storage, binary_.IntegerType(8));
  }

  Id TypeOf(llvm::Type* type) {
    if (!IsNative(type)) {
      Code members;
      for (llvm::Type* part : PartTypes(type)) members.push_back(TypeOf(part));
      return binary_.Type(spv::OpTypeStruct, members);
    }
    if (type->isIntegerTy(1)) return binary_.Type(spv::OpTypeBool);
    if (type->isIntegerTy()) return binary_.IntegerType(type->getIntegerBitWidth());
    if (type->isDoubleTy()) binary_.Require(spv::CapabilityFloat64);
    if (type->isFloatingPointTy())
      return binary_.Type(spv::OpTypeFloat, {type->getScalarSizeInBits()});
    if (type->isPointerTy() && type->getPointerAddressSpace() == 0) return BytePointer();
    failed_ |= !type->isVoidTy();
    return binary_.Type(spv::OpTypeVoid);
  }

  Id Emit(Code& code, spv::Op opcode, Id type, Code operands, Id result = 0) {
    if (result == 0) result = binary_.NewId();
    operands.insert(operands.begin(), {type, result});
    Append(code, opcode, operands);
    return result;
  }

  // Emits what gives the current instruction's value.
  void Define(spv::Op opcode, const Code& operands) {
    Emit(body_, opcode, TypeOf(current_->getType()), operands, IdOf(current_));
  }

  template <typename Opcode>
  Opcode Known(std::optional<Opcode> opcode) {
    failed_ |= !opcode;
    return opcode.value_or(Opcode{});
  }

  Id IdOf(const Value* value) {
    if (const auto known = ids_.find(value); known != ids_.end()) return known->second;
    if (const std::optional<size_t> index = GivenBy(value)) return given_[*index];
    const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(value);
    const Id id = constant != nullptr   ? ConstantOf(*constant)
                  : variable != nullptr ? VariableOf(*variable)
                                        : binary_.NewId();
    return ids_[value] = id;
  }

  Code IdsOf(llvm::User::const_op_range values) {
    Code ids;
    for (const Value* value : values) ids.push_back(IdOf(value));
    return ids;
  }

  // What is undefined is zero, which makes `freeze` needless.
  Id ConstantOf(const llvm::Constant& constant) {
    const Id type = TypeOf(constant.getType());
    const unsigned bits = constant.getType()->getScalarSizeInBits();
    if (auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
      return binary_.Number(type, bits, real->getValue().bitcastToAPInt().getLimitedValue());
    }
    if (llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(constant)) {
      return binary_.Constant(spv::OpConstantNull, type);
    }
    const auto [offset, bases] = Known(output_.data.Evaluate(constant));
    if (bits == 1)
      return binary_.Constant(offset % 2 != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type);
    if (bases == 0) {
      return bits != 0 ? binary_.Integer(bits, offset)
                       : Emit(start_, spv::OpConvertUToPtr, type, {binary_.Integer(64, offset)});
    }
    const Id address =
        Emit(start_, spv::OpPtrAccessChain, BytePointer(),
             {given_[abi::kDataArgument - abi::kSharedArgument], binary_.Integer(64, offset)});
    return bits != 0 ? Emit(start_, spv::OpConvertPtrToU, type, {address}) : address;
  }

  Id ToGeneric(Id pointer, spv::StorageClass storage) {
    // Of anything but bytes.
    if (storage == spv::StorageClassFunction) {
      pointer = Emit(start_, spv::OpBitcast, BytePointer(storage), {pointer});
    }
    return Emit(start_, spv::OpPtrCastToGeneric, BytePointer(), {pointer});
  }

  Code Head() {
    Code parameters;
    Code types = {TypeOf(function_.getReturnType())};
    const auto add = [&](Id type) {
      types.push_back(type);
      return Emit(parameters, spv::OpFunctionParameter, type, {});
    };
    const auto add_pointer = [&](spv::StorageClass storage) {
      return kernel_ != nullptr ? ToGeneric(add(BytePointer(storage)), storage)
                                : add(BytePointer());
    };
    if (kernel_ == nullptr) {
      for (const llvm::Argument& argument : function_.args())
        ids_[&argument] = add(TypeOf(argument.getType()));
    } else if (kernel_->parameter_bytes > abi::kLargestParameterByValue) {
      ids_[function_.getArg(0)] = add_pointer(spv::StorageClassCrossWorkgroup);
    } else {
      const Id words =
          binary_.ArrayType(binary_.IntegerType(64), llvm::divideCeil(kernel_->parameter_bytes, 8));
      const Id block = add(
          binary_.PointerType(spv::StorageClassFunction, binary_.Type(spv::OpTypeStruct, {words})));
      binary_.Decorate(block, spv::DecorationFuncParamAttr, {spv::FunctionParameterAttributeByVal});
      ids_[function_.getArg(0)] = ToGeneric(block, spv::StorageClassFunction);
    }
    for (const Given& given : kGiven) {
      given_.push_back(given.points_into ? add_pointer(*given.points_into)
                                         : add(binary_.IntegerType(32)));
    }
    Code head;
    Emit(head, spv::OpFunction, types[0],
         {spv::FunctionControlMaskNone, binary_.Type(spv::OpTypeFunction, types)},
         output_.IdOf(function_));
    llvm::append_range(head, parameters);
    return head;
  }

  void Write(const Instruction& instruction) {
    if (llvm::isa<llvm::AllocaInst>(instruction) || GivenBy(&instruction)) return;
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return WriteCall(*call);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return WritePhi(*phi);
    if (instruction.isTerminator()) return WriteTerminator(instruction);
    failed_ |= !HasNativeOperands(instruction);
    if (instruction.isAtomic()) return WriteAtomic(instruction);
    failed_ |= !IsNative(instruction.getType());
    if (failed_) return;
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return WriteAccess(instruction);
    if (auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction)) return WriteCompare(*compare);
    WriteArithmetic(instruction);
  }

  static bool HasNativeOperands(const Instruction& instruction) {
    return llvm::all_of(instruction.operand_values(),
                        [](const Value* value) { return IsNative(value->getType()); });
  }

  void WriteArithmetic(const Instruction& instruction) {
    llvm::Type* type = instruction.getType();
    const unsigned opcode = instruction.getOpcode();
    Code operands = IdsOf(instruction.operands());
    if (opcode == Instruction::FRem) {
      return Define(spv::OpExtInst,
                    {binary_.OpenClInstructions(), OpenCLLIB::Fmod, operands[0], operands[1]});
    }
    if (instruction.isCast() && instruction.getOperand(0)->getType()->isIntegerTy(1)) {
      const unsigned bits = type->getIntegerBitWidth();
      return Define(
          spv::OpSelect,
          {operands[0], binary_.Integer(bits, opcode == Instruction::SExt ? UINT64_MAX : 1),
           binary_.Integer(bits, 0)});
    }
    Define(Known(type->isIntegerTy(1) ? Find(kInstructionsOnBool, opcode)
                                      : Find(kInstructions, opcode)),
           operands);
  }

  void WriteCompare(const llvm::CmpInst& compare) {
    Code operands = IdsOf(compare.operands());
    if (compare.getOperand(0)->getType()->isPointerTy()) {
      for (Id& operand : operands)
        operand = Emit(body_, spv::OpConvertPtrToU, binary_.IntegerType(64), {operand});
    }
    Define(Known(Find(kComparisons, compare.getPredicate())), operands);
  }

  void WritePhi(const llvm::PHINode& phi) {
    Code operands;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
    for (const auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
      if (seen.insert(block).second) operands.insert(operands.end(), {IdOf(value), IdOf(block)});
    }
    Define(spv::OpPhi, operands);
  }

  Id VariableOf(const llvm::AllocaInst& variable) {
    const uint64_t bytes = variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
    const Id type = binary_.ArrayType(binary_.IntegerType(8), std::max<uint64_t>(bytes, 1));
    const Id id =
        Emit(variables_, spv::OpVariable, binary_.PointerType(spv::StorageClassFunction, type),
             {spv::StorageClassFunction});
    binary_.Decorate(id, spv::DecorationAlignment,
                     {static_cast<uint32_t>(variable.getAlign().value())});
    return ToGeneric(id, spv::StorageClassFunction);
  }

  // Drivers make a variable for OpCompositeConstruct, each time that it runs.
  void DefineWhole(const Code& parts) {
    const Id type = TypeOf(current_->getType());
    Id whole = binary_.Constant(spv::OpConstantNull, type);
    if (parts.empty()) Define(spv::OpUndef, {});
    for (uint32_t i = 0; i < parts.size(); ++i) {
      whole = Emit(body_, spv::OpCompositeInsert, type, {parts[i], whole, i},
                   i + 1 == parts.size() ? IdOf(current_) : 0);
    }
  }

  void WriteTerminator(const Instruction& instruction) {
    if (llvm::isa<llvm::ReturnInst>(instruction)) {
      const Code operands = IdsOf(instruction.operands());
      return Append(body_, operands.empty() ? spv::OpReturn : spv::OpReturnValue, operands);
    }
    if (llvm::isa<llvm::UnreachableInst>(instruction)) return Append(body_, spv::OpUnreachable, {});
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
    failed_ |= branch == nullptr;
    if (failed_) return;
    const Id taken = IdOf(branch->getSuccessor(0));
    if (branch->getParent()->getUniqueSuccessor() != nullptr)
      return Append(body_, spv::OpBranch, {taken});
    Append(body_, spv::OpBranchConditional,
           {IdOf(branch->getCondition()), taken, IdOf(branch->getSuccessor(1))});
  }

  Id PointerTo(Id type, const Value* address) {
    if (type == binary_.IntegerType(8)) return IdOf(address);
    return Emit(body_, spv::OpBitcast, binary_.PointerType(spv::StorageClassGeneric, type),
                {IdOf(address)});
  }

  void WriteAccess(const Instruction& access) {
    const Value* address = llvm::getLoadStorePointerOperand(&access);
    // The host has only global addresses to give, and knowing that saves the driver a test of each.
    const bool is_global = kernel_ != nullptr && access.getType()->isPointerTy() &&
                           llvm::getUnderlyingObject(address) == function_.getArg(0);
    const Id type = is_global ? BytePointer(spv::StorageClassCrossWorkgroup)
                              : TypeOf(llvm::getLoadStoreType(&access));
    Code operands = {PointerTo(type, address)};
    if (llvm::isa<llvm::StoreInst>(access)) operands.push_back(IdOf(access.getOperand(0)));
    operands.push_back(
        spv::MemoryAccessAlignedMask |
        (access.isVolatile() ? spv::MemoryAccessVolatileMask : spv::MemoryAccessMaskNone));
    operands.push_back(llvm::getLoadStoreAlignment(&access).value());
    if (llvm::isa<llvm::StoreInst>(access)) return Append(body_, spv::OpStore, operands);
    if (!is_global) return Define(spv::OpLoad, operands);
    Define(spv::OpPtrCastToGeneric, {Emit(body_, spv::OpLoad, type, operands)});
  }

  Id Semantics(llvm::AtomicOrdering ordering) {
    return binary_.Integer(32, Find(kOrderings, ordering).value_or(spv::MemorySemanticsMaskNone) |
                                   spv::MemorySemanticsWorkgroupMemoryMask |
                                   spv::MemorySemanticsCrossWorkgroupMemoryMask);
  }

  // Its address, scope and ordering.
  Code AtomicOperands(const Value* address, llvm::Type* type, llvm::AtomicOrdering ordering) {
    if (type->isIntegerTy(64)) binary_.Require(spv::CapabilityInt64Atomics);
    return {PointerTo(TypeOf(type), address), binary_.Integer(32, spv::ScopeDevice),
            Semantics(ordering)};
  }

  void WriteAtomic(const Instruction& atomic) {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&atomic)) {
      Append(body_, spv::OpMemoryBarrier,
             {binary_.Integer(32, spv::ScopeDevice), Semantics(fence->getOrdering())});
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
      failed_ |= !IsNative(load->getType());
      Define(spv::OpAtomicLoad,
             AtomicOperands(load->getOperand(0), load->getType(), load->getOrdering()));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) {
      Code operands = AtomicOperands(store->getOperand(1), store->getOperand(0)->getType(),
                                     store->getOrdering());
      operands.push_back(IdOf(store->getOperand(0)));
      Append(body_, spv::OpAtomicStore, operands);
    } else if (auto* modify = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
      Code operands =
          AtomicOperands(modify->getOperand(0), modify->getType(), modify->getOrdering());
      operands.push_back(IdOf(modify->getValOperand()));
      Define(Known(Find(kAtomicUpdates, modify->getOperation())), operands);
    } else {
      const auto& exchange = llvm::cast<llvm::AtomicCmpXchgInst>(atomic);
      const Value* expected = exchange.getCompareOperand();
      Code operands =
          AtomicOperands(exchange.getOperand(0), expected->getType(), exchange.getMergedOrdering());
      operands.insert(operands.end(), {Semantics(exchange.getFailureOrdering()),
                                       IdOf(exchange.getNewValOperand()), IdOf(expected)});
      const Id old =
          Emit(body_, spv::OpAtomicCompareExchange, TypeOf(expected->getType()), operands);
      Define(
          spv::OpCompositeConstruct,
          {old, Emit(body_, spv::OpIEqual, binary_.Type(spv::OpTypeBool), {old, IdOf(expected)})});
    }
  }

  void WriteCall(const llvm::CallInst& call) {
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    failed_ |= callee == nullptr;
    if (failed_) return;
    if (!callee->isDeclaration()) {
      Code operands = IdsOf({call.arg_begin(), call.arg_begin() + callee->arg_size()});
      operands.insert(operands.begin(), output_.IdOf(*callee));
      llvm::append_range(operands, given_);
      return Define(spv::OpFunctionCall, operands);
    }
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
      Code operands = IdsOf({call.arg_begin(), call.arg_begin() + 3});
      const llvm::Align alignment =
          std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne());
      operands.insert(operands.end(),
                      {spv::MemoryAccessAlignedMask, static_cast<uint32_t>(alignment.value())});
      const auto* bytes = llvm::dyn_cast<llvm::Constant>(copy->getLength());
      if (bytes == nullptr || !bytes->isNullValue())
        Append(body_, spv::OpCopyMemorySized, operands);
    } else if (!WriteMarker(call, callee->getName())) {
      WriteMath(call, callee->getName());
    }
  }

  // Returns whether it is one.
  bool WriteMarker(const llvm::CallInst& call, llvm::StringRef name) {
    const auto number = [&](unsigned operand) -> uint32_t {
      return codegen::ConstantOperand(call, operand);
    };
    if (name == kPackMarker) {
      DefineWhole(IdsOf(call.args()));
    } else if (name == kPartMarker) {
      Define(spv::OpCompositeExtract, {IdOf(call.getArgOperand(0)), number(1)});
    } else if (name == kIndexMarker) {
      const auto [text, built_in] = kIndices[number(0)];
      const Id all =
          Emit(body_, spv::OpLoad, binary_.IndexType(), {binary_.BuiltIn(built_in, text)});
      Define(spv::OpUConvert,
             {Emit(body_, spv::OpCompositeExtract, binary_.IntegerType(64), {all, number(1)})});
    } else if (name == kBlockBarrierMarker) {
      const Id scope = binary_.Integer(32, spv::ScopeWorkgroup);
      Append(body_, spv::OpControlBarrier,
             {scope, scope, Semantics(llvm::AtomicOrdering::SequentiallyConsistent)});
    } else {
      return false;
    }
    return true;
  }

  void WriteMath(const llvm::CallInst& call, llvm::StringRef name) {
    if (name.consume_front("llvm.")) name = name.split('.').first;
    if (!Find(kFunctions, name)) name.consume_back("f");
    const OpenCLLIB::Entrypoints function = Known(Find(kFunctions, name));
    failed_ |= !IsNative(call.getType()) || !HasNativeOperands(call);
    if (failed_) return;
    Code operands = {binary_.OpenClInstructions(), function};
    for (const Value* operand : call.args()) {
      if (operand->getType()->isPointerTy()) {
        const Id result =
            function == OpenCLLIB::Modf ? TypeOf(call.getType()) : binary_.IntegerType(32);
        operands.push_back(PointerTo(result, operand));
      } else if (!operand->getType()->isIntegerTy(1)) {  // That only says whether zero may come.
        operands.push_back(IdOf(operand));
      }
    }
    Define(spv::OpExtInst, operands);
  }

  Output& output_;
  Binary& binary_;
  const llvm::Function& function_;
  const codegen::MappedKernel* kernel_;
  llvm::DenseMap<const Value*, Id> ids_;
  Code given_;
  // The first two make up a block of their own, before the function's.
  Code variables_;
  Code start_;
  Code body_;
  const Instruction* current_ = nullptr;
  bool failed_ = false;
};

}  // namespace

const Instruction* WriteFunction(Output& output, const llvm::Function& function,
                                 const std::string& name, const codegen::MappedKernel* kernel) {
  return FunctionWriter(output, function, kernel).Write(name);
}

}  // namespace hetc::plugins::spirv
