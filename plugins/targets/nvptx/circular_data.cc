#include "plugins/targets/nvptx/circular_data.h"

#include <vector>

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace hetc::plugins {
namespace {

struct Cut {
  llvm::GlobalVariable* holder;
  llvm::SmallVector<llvm::Constant*> indices;
  llvm::Constant* value;
};

class Cutter {
 public:
  // Whether it leads to a variable that is being visited.
  bool Visit(llvm::Constant& value) {
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
    if (variable == nullptr) {
      return llvm::isa<llvm::ConstantExpr>(value) &&
             llvm::count_if(value.operand_values(), [&](llvm::Value* operand) {
               return Visit(*llvm::cast<llvm::Constant>(operand));
             }) != 0;
    }
    if (!variable->hasInitializer() || !is_open_.try_emplace(variable, true).second) {
      return is_open_.lookup(variable);
    }
    variable->setInitializer(
        WithoutCircles({variable, {Index(value, 0)}, variable->getInitializer()}));
    return is_open_[variable] = false;
  }

  const std::vector<Cut>& cuts() const { return cuts_; }

 private:
  static llvm::Constant* Index(const llvm::Value& beside, unsigned index) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(beside.getContext()), index);
  }

  llvm::Constant* WithoutCircles(const Cut& place) {
    llvm::Type* type = place.value->getType();
    if (!llvm::isa<llvm::ConstantStruct, llvm::ConstantArray>(place.value)) {
      if (!Visit(*place.value)) return place.value;
      cuts_.push_back(place);
      return llvm::Constant::getNullValue(type);
    }
    std::vector<llvm::Constant*> members;
    for (unsigned i = 0; i < place.value->getNumOperands(); ++i) {
      Cut member = {place.holder, place.indices, place.value->getAggregateElement(i)};
      member.indices.push_back(Index(*place.value, i));
      members.push_back(WithoutCircles(member));
    }
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    return structure != nullptr
               ? llvm::ConstantStruct::get(structure, members)
               : llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(type), members);
  }

  llvm::DenseMap<const llvm::GlobalVariable*, bool> is_open_;
  std::vector<Cut> cuts_;
};

llvm::SetVector<llvm::Function*> ReadersOf(llvm::ArrayRef<Cut> cuts) {
  llvm::SetVector<llvm::Value*> reaching;
  llvm::SetVector<llvm::Function*> readers;
  for (const Cut& cut : cuts) reaching.insert(cut.holder);
  for (size_t i = 0; i < reaching.size(); ++i) {
    for (llvm::User* user : reaching[i]->users()) {
      if (auto* step = llvm::dyn_cast<llvm::Instruction>(user)) {
        readers.insert(step->getFunction());
      } else {
        reaching.insert(user);
      }
    }
  }
  return readers;
}

}  // namespace

void OpenCircularData(llvm::Module& device) {
  Cutter cutter;
  for (llvm::GlobalVariable& variable : device.globals()) cutter.Visit(variable);
  for (const Cut& cut : cutter.cuts()) cut.holder->setConstant(false);
  // Every thread stores the same values, and reads after its own stores.
  for (llvm::Function* reader : ReadersOf(cutter.cuts())) {
    const auto start = reader->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (const Cut& cut : cutter.cuts()) {
      new llvm::StoreInst(
          cut.value,
          llvm::ConstantExpr::getGetElementPtr(cut.holder->getValueType(), cut.holder, cut.indices),
          start);
    }
  }
}

}  // namespace hetc::plugins
