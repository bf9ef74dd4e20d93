#include "frontend/flang/bindings.h"

#include "flang/Optimizer/Builder/HLFIRTools.h"
#include "flang/Optimizer/Builder/MutableBox.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace hetc::frontend::flang {
namespace {

hlfir::DeclareOp Redeclare(fir::FirOpBuilder& builder, hlfir::DeclareOp outer, mlir::Value storage,
                           llvm::ArrayRef<mlir::OpOperand*> uses) {
  auto inner = mlir::cast<hlfir::DeclareOp>(builder.clone(*outer));
  inner.getDummyScopeMutable().clear();
  inner.removeDummyArgNoAttr();
  inner->removeAttr(kBindingAttribute);
  Redirect(uses, inner);
  inner.getMemrefMutable().assign(storage);
  return inner;
}

std::optional<int64_t> ConstantOf(mlir::Value value) {
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>()) value = conversion.getValue();
  return mlir::getConstantIntValue(value);
}

// Whether `user` names an element that is surely outside the clause's section.
bool IsOutsideSection(ClauseOp clause, hlfir::DeclareOp array, mlir::Operation* user) {
  auto element = mlir::dyn_cast<hlfir::DesignateOp>(user);
  if (!element || element.getComponent() ||
      element.getIndices().size() != clause.getBounds().size()) {
    return false;
  }
  const mlir::Value shape = array.getShape();
  if (!shape || mlir::isa<fir::ShiftType>(shape.getType())) return false;
  auto shifted = shape.getDefiningOp<fir::ShapeShiftOp>();
  for (auto [d, index, bound] : llvm::enumerate(element.getIndices(), clause.getBounds())) {
    auto range = bound.getDefiningOp<acc::DataBoundsOp>();
    const std::optional<int64_t> origin = shifted ? ConstantOf(shifted.getOrigins()[d]) : 1;
    const std::optional<int64_t> at = ConstantOf(index);
    const std::optional<int64_t> first = ConstantOf(range.getLowerbound());
    const std::optional<int64_t> last = ConstantOf(range.getUpperbound());
    if (origin && at && first && last && (*at - *origin < *first || *at - *origin > *last)) {
      return true;
    }
  }
  return false;
}

// Whether two expressions are spelled alike.
bool IsSame(mlir::Value a, mlir::Value b) {
  mlir::Operation* left = a.getDefiningOp();
  mlir::Operation* right = b.getDefiningOp();
  if (a == b) return true;
  if (left == nullptr || right == nullptr) return false;
  if (mlir::isa<hlfir::DeclareOp>(left)) return left == right;
  if (ConstantOf(a)) return ConstantOf(a) == ConstantOf(b);
  return left->getName() == right->getName() && left->getNumRegions() == 0 &&
         left->getAttrDictionary() == right->getAttrDictionary() &&
         llvm::equal(left->getOperands(), right->getOperands(), IsSame);
}

hlfir::DeclareOp RedeclareComponent(ClauseOp clause, hlfir::DesignateOp component,
                                    mlir::Operation* construct) {
  const mlir::Location location = clause.getLoc();
  fir::FirOpBuilder before = BuilderBefore(construct);
  const fir::ExtendedValue storage =
      hlfir::translateToExtendedValue(location, before, fir::FortranVariableOpInterface(component));
  fir::FirOpBuilder inside = BuilderInside(construct);
  auto inner = mlir::cast<hlfir::DeclareOp>(*hlfir::genDeclare(
      location, inside, storage, clause.getName().value_or(""), component.getFortranAttrsAttr()));
  for (hlfir::DesignateOp use : All<hlfir::DesignateOp>(construct)) {
    if (use.getComponent() != component.getComponent() ||
        !IsSame(use.getMemref(), component.getMemref())) {
      continue;
    }
    if (use.getIndices().empty() && use.getSubstring().empty() && !use.getComplexPart()) {
      inside.setInsertionPoint(use);
      use.replaceAllUsesWith(inside.createConvert(location, use.getType(), inner.getBase()));
      use.erase();
    } else {
      use.getMemrefMutable().assign(inner.getBase());
      use.getComponentShapeMutable().clear();
      use.removeComponentAttr();
    }
  }
  return inner;
}

// Null if the type has no default initialisation.
fir::TypeInfoOp InitializationOf(fir::FirOpBuilder& builder, mlir::Type type) {
  auto record = mlir::dyn_cast<fir::RecordType>(fir::getFortranElementType(type));
  if (!record) return {};
  auto info = builder.getModule().lookupSymbol<fir::TypeInfoOp>(record.getName());
  return info && !info.getNoInit() ? info : fir::TypeInfoOp();
}

fir::GlobalOp InitialValue(fir::FirOpBuilder& builder, fir::TypeInfoOp info, llvm::StringRef name) {
  for (fir::DTComponentOp component : info.getComponentInfo().getOps<fir::DTComponentOp>()) {
    if (component.getName() == name && component.getInitValAttr()) {
      return builder.getNamedGlobal(component.getInitValAttr().getValue());
    }
  }
  return {};
}

void Initialize(fir::FirOpBuilder& builder, mlir::Location location, hlfir::Entity variable) {
  fir::TypeInfoOp info = InitializationOf(builder, variable.getType());
  if (!info) return;
  const mlir::OpBuilder::InsertionGuard guard(builder);
  if (variable.isArray()) {
    const hlfir::LoopNest loops =
        hlfir::genLoopNest(location, builder, hlfir::genShape(location, builder, variable));
    builder.setInsertionPointToStart(loops.body);
    variable = hlfir::getElementAt(location, builder, variable, loops.oneBasedIndices);
  }
  const mlir::Value object = hlfir::genVariableRawAddress(location, builder, variable);
  for (const auto& [index, field] : llvm::enumerate(info.getRecordType().getTypeList())) {
    const auto& [name, type] = field;
    const mlir::Value address = fir::CoordinateOp::create(
        builder, location, builder.getRefType(type), object,
        llvm::ArrayRef<fir::IntOrValue>(builder.getI32IntegerAttr(static_cast<int32_t>(index))));
    if (mlir::isa<fir::BaseBoxType>(type)) {
      fir::StoreOp::create(builder, location,
                           fir::factory::createUnallocatedBox(builder, location, type, {}),
                           address);
    } else if (fir::GlobalOp initial = InitialValue(builder, info, name)) {
      const mlir::Value source =
          fir::AddrOfOp::create(builder, location, initial.resultType(), initial.getSymbol());
      const mlir::Value value = fir::LoadOp::create(
          builder, location, builder.createConvert(location, address.getType(), source));
      fir::StoreOp::create(builder, location, value, address);
    } else if (mlir::isa<fir::RecordType>(fir::unwrapSequenceType(type))) {
      Initialize(builder, location, hlfir::Entity(address));
    }
  }
}

}  // namespace

void Redirect(llvm::ArrayRef<mlir::OpOperand*> uses, mlir::Operation* inner) {
  for (mlir::OpOperand* use : uses) {
    use->set(inner->getResult(mlir::cast<mlir::OpResult>(use->get()).getResultNumber()));
  }
}

hlfir::DeclareOp MakeLocal(fir::FirOpBuilder& builder, hlfir::DeclareOp variable,
                           llvm::ArrayRef<mlir::OpOperand*> uses) {
  const mlir::Location location = variable.getLoc();
  const mlir::Type type = variable.getMemref().getType();
  const mlir::Value storage = builder.createConvertWithVolatileCast(
      location, type, fir::AllocaOp::create(builder, location, fir::unwrapRefType(type)));
  hlfir::DeclareOp local = Redeclare(builder, variable, storage, uses);
  local.getStorageMutable().clear();
  local.setStorageOffset(0);
  return local;
}

hlfir::DeclareOp MakeLocal(hlfir::DeclareOp variable, mlir::Operation* construct) {
  fir::FirOpBuilder builder = BuilderInside(construct);
  return MakeLocal(builder, variable, UsesInside(variable->getResults(), construct));
}

void PassByValue(hlfir::DeclareOp scalar, mlir::Operation* construct) {
  const mlir::Location location = construct->getLoc();
  hlfir::DeclareOp local = MakeLocal(scalar, construct);
  const mlir::Value storage = local.getMemref();
  fir::FirOpBuilder before = BuilderBefore(construct);
  fir::FirOpBuilder inside = BuilderBefore(local);
  mlir::Value source = scalar.getOriginalBase();
  if (fir::FortranVariableOpInterface(scalar).isOptional()) {
    const mlir::Type type = source.getType();
    const mlir::Value present =
        fir::IsPresentOp::create(before, location, before.getI1Type(), source);
    const mlir::Value stand_in = before.createConvertWithVolatileCast(
        location, type, before.createTemporary(location, fir::unwrapRefType(type)));
    source = mlir::arith::SelectOp::create(before, location, present, source, stand_in);
    local.getMemrefMutable().assign(mlir::arith::SelectOp::create(
        inside, location, present, storage, fir::AbsentOp::create(inside, location, type)));
  }
  fir::StoreOp::create(inside, location, fir::LoadOp::create(before, location, source), storage);
}

hlfir::DeclareOp Bind(ClauseOp clause, mlir::Operation* construct) {
  hlfir::DeclareOp inner;
  if (auto outer = mlir::dyn_cast<hlfir::DeclareOp>(NamedBy(clause))) {
    fir::FirOpBuilder builder = BuilderInside(construct);
    llvm::SmallVector<mlir::OpOperand*> uses = UsesInside(outer->getResults(), construct);
    llvm::erase_if(uses, [&](mlir::OpOperand* use) {
      return MakesCopy(clause) && IsOutsideSection(clause, outer, use->getOwner());
    });
    inner = Redeclare(builder, outer, outer.getOriginalBase(), uses);
  } else {
    inner = RedeclareComponent(clause, mlir::cast<hlfir::DesignateOp>(NamedBy(clause)), construct);
  }
  Tie(clause, inner);
  return inner;
}

void InitializeComponents(fir::FirOpBuilder& builder, hlfir::DeclareOp variable) {
  const hlfir::Entity entity(variable.getBase());
  if (!InitializationOf(builder, entity.getType())) return;
  const mlir::Location location = variable.getLoc();
  builder.setInsertionPointAfter(variable);
  const hlfir::Entity data = hlfir::derefPointersAndAllocatables(location, builder, entity);
  const mlir::Value exists =
      builder.genIsNotNullAddr(location, hlfir::genVariableRawAddress(location, builder, data));
  builder.genIfThen(location, exists).genThen([&] { Initialize(builder, location, data); }).end();
}

llvm::SmallVector<hlfir::DeclareOp> OuterVariables(mlir::Operation* construct) {
  llvm::SmallSetVector<hlfir::DeclareOp, 16> variables;
  construct->getRegion(0).walk([&](mlir::Operation* op) {
    for (const mlir::Value operand : op->getOperands()) {
      auto variable = operand.getDefiningOp<hlfir::DeclareOp>();
      if (variable && !IsInside(variable, construct)) variables.insert(variable);
    }
  });
  return llvm::to_vector(variables);
}

}  // namespace hetc::frontend::flang
