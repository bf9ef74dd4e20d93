// Which instruction of SPIR-V, or of its OpenCL.std set, does what one of LLVM's does.

#ifndef HETC_PLUGINS_TARGETS_SPIRV_OPCODES_H_
#define HETC_PLUGINS_TARGETS_SPIRV_OPCODES_H_

#include <spirv/unified1/OpenCL.std.h>

#include <spirv/unified1/spirv.hpp>
#include <utility>

#include "llvm/IR/Instructions.h"
#include "plugins/targets/spirv/parts.h"

namespace hetc::plugins::spirv {

template <typename Key, typename Opcode = spv::Op>
using Row = std::pair<Key, Opcode>;

// clang-format off
inline constexpr Row<unsigned> kInstructions[] = {
    {llvm::Instruction::Add, spv::OpIAdd},             {llvm::Instruction::FAdd, spv::OpFAdd},
    {llvm::Instruction::Sub, spv::OpISub},             {llvm::Instruction::FSub, spv::OpFSub},
    {llvm::Instruction::Mul, spv::OpIMul},             {llvm::Instruction::FMul, spv::OpFMul},
    {llvm::Instruction::UDiv, spv::OpUDiv},            {llvm::Instruction::SDiv, spv::OpSDiv},
    {llvm::Instruction::URem, spv::OpUMod},            {llvm::Instruction::SRem, spv::OpSRem},
    {llvm::Instruction::FDiv, spv::OpFDiv},            {llvm::Instruction::FNeg, spv::OpFNegate},
    {llvm::Instruction::And, spv::OpBitwiseAnd},       {llvm::Instruction::Shl, spv::OpShiftLeftLogical},
    {llvm::Instruction::Or, spv::OpBitwiseOr},         {llvm::Instruction::LShr, spv::OpShiftRightLogical},
    {llvm::Instruction::Xor, spv::OpBitwiseXor},       {llvm::Instruction::AShr, spv::OpShiftRightArithmetic},
    {llvm::Instruction::Trunc, spv::OpUConvert},       {llvm::Instruction::BitCast, spv::OpBitcast},
    {llvm::Instruction::ZExt, spv::OpUConvert},        {llvm::Instruction::SExt, spv::OpSConvert},
    {llvm::Instruction::FPTrunc, spv::OpFConvert},     {llvm::Instruction::FPExt, spv::OpFConvert},
    {llvm::Instruction::FPToUI, spv::OpConvertFToU},   {llvm::Instruction::FPToSI, spv::OpConvertFToS},
    {llvm::Instruction::UIToFP, spv::OpConvertUToF},   {llvm::Instruction::SIToFP, spv::OpConvertSToF},
    {llvm::Instruction::PtrToInt, spv::OpConvertPtrToU}, {llvm::Instruction::IntToPtr, spv::OpConvertUToPtr},
    {llvm::Instruction::PtrToAddr, spv::OpConvertPtrToU}, {llvm::Instruction::Select, spv::OpSelect},
    {llvm::Instruction::GetElementPtr, spv::OpPtrAccessChain},
};

inline constexpr Row<unsigned> kInstructionsOnBool[] = {
    {llvm::Instruction::And, spv::OpLogicalAnd},      {llvm::Instruction::Or, spv::OpLogicalOr},
    {llvm::Instruction::Xor, spv::OpLogicalNotEqual}, {llvm::Instruction::Select, spv::OpSelect},
};

inline constexpr Row<llvm::CmpInst::Predicate> kComparisons[] = {
    {llvm::CmpInst::ICMP_EQ, spv::OpIEqual},                {llvm::CmpInst::ICMP_NE, spv::OpINotEqual},
    {llvm::CmpInst::ICMP_UGT, spv::OpUGreaterThan},         {llvm::CmpInst::ICMP_SGT, spv::OpSGreaterThan},
    {llvm::CmpInst::ICMP_UGE, spv::OpUGreaterThanEqual},    {llvm::CmpInst::ICMP_SGE, spv::OpSGreaterThanEqual},
    {llvm::CmpInst::ICMP_ULT, spv::OpULessThan},            {llvm::CmpInst::ICMP_SLT, spv::OpSLessThan},
    {llvm::CmpInst::ICMP_ULE, spv::OpULessThanEqual},       {llvm::CmpInst::ICMP_SLE, spv::OpSLessThanEqual},
    {llvm::CmpInst::FCMP_OEQ, spv::OpFOrdEqual},            {llvm::CmpInst::FCMP_UEQ, spv::OpFUnordEqual},
    {llvm::CmpInst::FCMP_ONE, spv::OpFOrdNotEqual},         {llvm::CmpInst::FCMP_UNE, spv::OpFUnordNotEqual},
    {llvm::CmpInst::FCMP_OGT, spv::OpFOrdGreaterThan},      {llvm::CmpInst::FCMP_UGT, spv::OpFUnordGreaterThan},
    {llvm::CmpInst::FCMP_OGE, spv::OpFOrdGreaterThanEqual}, {llvm::CmpInst::FCMP_UGE, spv::OpFUnordGreaterThanEqual},
    {llvm::CmpInst::FCMP_OLT, spv::OpFOrdLessThan},         {llvm::CmpInst::FCMP_ULT, spv::OpFUnordLessThan},
    {llvm::CmpInst::FCMP_OLE, spv::OpFOrdLessThanEqual},    {llvm::CmpInst::FCMP_ULE, spv::OpFUnordLessThanEqual},
    {llvm::CmpInst::FCMP_ORD, spv::OpOrdered},              {llvm::CmpInst::FCMP_UNO, spv::OpUnordered},
};

inline constexpr Row<llvm::AtomicRMWInst::BinOp> kAtomicUpdates[] = {
    {llvm::AtomicRMWInst::Add, spv::OpAtomicIAdd},  {llvm::AtomicRMWInst::Sub, spv::OpAtomicISub},
    {llvm::AtomicRMWInst::And, spv::OpAtomicAnd},   {llvm::AtomicRMWInst::Or, spv::OpAtomicOr},
    {llvm::AtomicRMWInst::Xor, spv::OpAtomicXor},   {llvm::AtomicRMWInst::Xchg, spv::OpAtomicExchange},
    {llvm::AtomicRMWInst::Min, spv::OpAtomicSMin},  {llvm::AtomicRMWInst::Max, spv::OpAtomicSMax},
    {llvm::AtomicRMWInst::UMin, spv::OpAtomicUMin}, {llvm::AtomicRMWInst::UMax, spv::OpAtomicUMax},
};

inline constexpr Row<llvm::AtomicOrdering, spv::MemorySemanticsMask> kOrderings[] = {
    {llvm::AtomicOrdering::Acquire, spv::MemorySemanticsAcquireMask},
    {llvm::AtomicOrdering::Release, spv::MemorySemanticsReleaseMask},
    {llvm::AtomicOrdering::AcquireRelease, spv::MemorySemanticsAcquireReleaseMask},
    {llvm::AtomicOrdering::SequentiallyConsistent, spv::MemorySemanticsSequentiallyConsistentMask},
};

// By the name of the C library's function for double, or of LLVM's intrinsic.
inline constexpr Row<llvm::StringRef, OpenCLLIB::Entrypoints> kFunctions[] = {
    {"acos", OpenCLLIB::Acos},           {"acosh", OpenCLLIB::Acosh},         {"asin", OpenCLLIB::Asin},
    {"asinh", OpenCLLIB::Asinh},         {"atan", OpenCLLIB::Atan},           {"atan2", OpenCLLIB::Atan2},
    {"atanh", OpenCLLIB::Atanh},         {"cbrt", OpenCLLIB::Cbrt},           {"ceil", OpenCLLIB::Ceil},
    {"copysign", OpenCLLIB::Copysign},   {"cos", OpenCLLIB::Cos},             {"cosh", OpenCLLIB::Cosh},
    {"ctlz", OpenCLLIB::Clz},            {"ctpop", OpenCLLIB::Popcount},      {"cttz", OpenCLLIB::Ctz},
    {"erf", OpenCLLIB::Erf},             {"erfc", OpenCLLIB::Erfc},           {"exp", OpenCLLIB::Exp},
    {"exp10", OpenCLLIB::Exp10},         {"exp2", OpenCLLIB::Exp2},           {"expm1", OpenCLLIB::Expm1},
    {"fabs", OpenCLLIB::Fabs},           {"fdim", OpenCLLIB::Fdim},           {"floor", OpenCLLIB::Floor},
    {"fma", OpenCLLIB::Fma},             {"fmax", OpenCLLIB::Fmax},           {"fmin", OpenCLLIB::Fmin},
    {"fmod", OpenCLLIB::Fmod},           {"fmuladd", OpenCLLIB::Fma},         {"frexp", OpenCLLIB::Frexp},
    {"hypot", OpenCLLIB::Hypot},         {"ilogb", OpenCLLIB::Ilogb},         {"ldexp", OpenCLLIB::Ldexp},
    {"lgamma", OpenCLLIB::Lgamma},       {"log", OpenCLLIB::Log},             {"log10", OpenCLLIB::Log10},
    {"log1p", OpenCLLIB::Log1p},         {"log2", OpenCLLIB::Log2},           {"logb", OpenCLLIB::Logb},
    {"maximumnum", OpenCLLIB::Fmax},     {"maxnum", OpenCLLIB::Fmax},         {"minimumnum", OpenCLLIB::Fmin},
    {"minnum", OpenCLLIB::Fmin},         {"modf", OpenCLLIB::Modf},           {"nearbyint", OpenCLLIB::Rint},
    {"nextafter", OpenCLLIB::Nextafter}, {"pow", OpenCLLIB::Pow},             {"powi", OpenCLLIB::Pown},
    {"remainder", OpenCLLIB::Remainder}, {"remquo", OpenCLLIB::Remquo},       {"rint", OpenCLLIB::Rint},
    {"round", OpenCLLIB::Round},         {"roundeven", OpenCLLIB::Rint},      {"scalbn", OpenCLLIB::Ldexp},
    {"sin", OpenCLLIB::Sin},             {"sinh", OpenCLLIB::Sinh},           {"sqrt", OpenCLLIB::Sqrt},
    {"tan", OpenCLLIB::Tan},             {"tanh", OpenCLLIB::Tanh},           {"tgamma", OpenCLLIB::Tgamma},
    {"trunc", OpenCLLIB::Trunc},         {kMultiplyHighMarker, OpenCLLIB::UMul_hi},
};

// In the order of GpuTarget::Index.
inline constexpr Row<const char*, spv::BuiltIn> kIndices[] = {
    {"LocalInvocationId", spv::BuiltInLocalInvocationId}, {"WorkgroupSize", spv::BuiltInWorkgroupSize},
    {"WorkgroupId", spv::BuiltInWorkgroupId},             {"NumWorkgroups", spv::BuiltInNumWorkgroups},
};
// clang-format on

template <typename Key, typename Opcode, size_t kCount>
std::optional<Opcode> Find(const Row<Key, Opcode> (&table)[kCount], std::type_identity_t<Key> key) {
  for (const auto& [known, opcode] : table) {
    if (known == key) return opcode;
  }
  return std::nullopt;
}

}  // namespace hetc::plugins::spirv

#endif  // HETC_PLUGINS_TARGETS_SPIRV_OPCODES_H_
