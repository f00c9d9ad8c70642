// The syntax and the verifiers of the steps.

#include "passes/schedule/script/ops.h"

#include "llvm/ADT/TypeSwitch.h"

#include "ir/symbolic/expr_text.h"

namespace tir::steps {
using namespace mlir;

using Operand = OpAsmParser::UnresolvedOperand;
constexpr auto kSquare = AsmParser::Delimiter::Square;

static ParseResult parseAxis(OpAsmParser &parser, Expr &axis) { return parseSymbol(parser, axis); }
static void printAxis(OpAsmPrinter &printer, Operation *, Expr axis) { printExpr(printer, axis); }

static ParseResult parseNumber(OpAsmParser &parser, int64_t &value,
                               SmallVectorImpl<Operand> &knobs) {
  Operand knob;
  OptionalParseResult result = parser.parseOptionalOperand(knob);
  if (!result.has_value())
    return parser.parseInteger(value);
  value = kFromKnob;
  knobs.push_back(knob);
  return *result;
}

static void printNumber(OpAsmPrinter &printer, int64_t value, ValueRange &knobs) {
  if (value != kFromKnob || knobs.empty()) {
    printer << value;
    return;
  }
  printer << knobs.front();
  knobs = knobs.drop_front();
}

static ParseResult parseInteger(OpAsmParser &parser, IntegerAttr &attribute,
                                std::optional<Operand> &knob) {
  int64_t value = 0;
  SmallVector<Operand, 1> knobs;
  if (parseNumber(parser, value, knobs))
    return failure();
  attribute = parser.getBuilder().getI64IntegerAttr(value);
  if (!knobs.empty())
    knob = knobs.front();
  return success();
}

static void printInteger(OpAsmPrinter &printer, Operation *, IntegerAttr value, Value knob) {
  if (knob)
    printer << knob;
  else
    printer << value.getInt();
}

static ParseResult parseIntegers(OpAsmParser &parser, DenseI64ArrayAttr &attribute,
                                 SmallVectorImpl<Operand> &knobs) {
  SmallVector<int64_t> values;
  if (parser.parseCommaSeparatedList(
          kSquare, [&] { return parseNumber(parser, values.emplace_back(), knobs); }))
    return failure();
  attribute = parser.getBuilder().getDenseI64ArrayAttr(values);
  return success();
}

template <typename Items, typename Print>
static void printList(OpAsmPrinter &printer, Items &&items, Print print) {
  printer << '[';
  llvm::interleaveComma(items, printer, print);
  printer << ']';
}

static void printIntegers(OpAsmPrinter &printer, Operation *, ArrayRef<int64_t> values,
                          ValueRange knobs) {
  printList(printer, values, [&](int64_t value) { printNumber(printer, value, knobs); });
}

static ParseResult parseTiles(OpAsmParser &parser, ExprListAttr &axesAttr,
                              DenseI64ArrayAttr &sizesAttr, SmallVectorImpl<Operand> &knobs,
                              SmallVectorImpl<Type> &loops) {
  SmallVector<Expr> axes;
  SmallVector<int64_t> sizes;
  if (parser.parseCommaSeparatedList(kSquare, [&] {
        return failure(parseSymbol(parser, axes.emplace_back()) || parser.parseKeyword("by") ||
                       parseNumber(parser, sizes.emplace_back(), knobs));
      }))
    return failure();
  axesAttr = ExprListAttr::get(parser.getContext(), axes);
  sizesAttr = parser.getBuilder().getDenseI64ArrayAttr(sizes);
  loops.assign(axes.size(), transform::AnyOpType::get(parser.getContext()));
  return success();
}

static void printTiles(OpAsmPrinter &printer, Operation *, ExprListAttr axes,
                       ArrayRef<int64_t> sizes, ValueRange knobs, TypeRange) {
  printList(printer, llvm::seq(sizes.size()), [&](size_t position) {
    printer << axes.getValue()[position].str() << " by ";
    printNumber(printer, sizes[position], knobs);
  });
}

static ParseResult parseAxes(OpAsmParser &parser, ExprListAttr &attribute) {
  SmallVector<Expr> axes;
  if (parser.parseCommaSeparatedList(kSquare,
                                     [&] { return parseSymbol(parser, axes.emplace_back()); }))
    return failure();
  attribute = ExprListAttr::get(parser.getContext(), axes);
  return success();
}

static void printAxes(OpAsmPrinter &printer, Operation *, ExprListAttr axes) {
  printer << str(axes.getValue());
}

static ParseResult parseDigits(OpAsmParser &parser, ExprListAttr &axesAttr,
                               DenseI64ArrayAttr &numbersAttr, SmallVectorImpl<Operand> &knobs) {
  SmallVector<Expr> axes;
  SmallVector<int64_t> numbers;
  if (parser.parseCommaSeparatedList(kSquare, [&]() -> ParseResult {
        Expr &axis = axes.emplace_back(Expr::constant(parser.getContext(), 0));
        bool isIdle = succeeded(parser.parseOptionalStar());
        if ((!isIdle && parseSymbol(parser, axis)) ||
            parseNumber(parser, numbers.emplace_back(), knobs))
          return failure();
        int64_t &stride = numbers.emplace_back(1);
        return failure(!isIdle &&
                       (parser.parseKeyword("by") || parseNumber(parser, stride, knobs)));
      }))
    return failure();
  axesAttr = ExprListAttr::get(parser.getContext(), axes);
  numbersAttr = parser.getBuilder().getDenseI64ArrayAttr(numbers);
  return success();
}

static void printDigits(OpAsmPrinter &printer, Operation *, ExprListAttr axes,
                        ArrayRef<int64_t> numbers, ValueRange knobs) {
  printList(printer, llvm::seq(axes.getValue().size()), [&](size_t position) {
    Expr axis = axes.getValue()[position];
    printer << (axis.isSymbol() ? axis.str() : "*") << ' ';
    printNumber(printer, numbers[2 * position], knobs);
    if (axis.isSymbol())
      printNumber(printer << " by ", numbers[2 * position + 1], knobs);
  });
}

static ParseResult parseNamedResults(OpAsmParser &parser, SmallVectorImpl<Type> &types) {
  for (size_t group : llvm::seq(parser.getNumResults())) {
    if (parser.getResultName(group).first.empty())
      break;
    types.push_back(transform::AnyOpType::get(parser.getContext()));
  }
  return success();
}

static void printNamedResults(OpAsmPrinter &, Operation *, TypeRange) {}

SmallVector<int64_t> flatten(ArrayRef<LayoutDim> dims) {
  SmallVector<int64_t> values;
  for (LayoutDim dim : dims)
    values.append({dim.dim, dim.part, dim.block});
  return values;
}

SmallVector<LayoutDim> unflatten(ArrayRef<int64_t> values) {
  SmallVector<LayoutDim> dims;
  for (; !values.empty(); values = values.drop_front(3))
    dims.push_back({values[0], static_cast<LayoutDim::Part>(values[1]), values[2]});
  return dims;
}

static ParseResult parseLayoutDims(OpAsmParser &parser, DenseI64ArrayAttr &attribute,
                                   SmallVectorImpl<Operand> &knobs) {
  SmallVector<LayoutDim> dims;
  auto parseDim = [&]() -> ParseResult {
    LayoutDim &dim = dims.emplace_back();
    SMLoc loc = parser.getCurrentLocation();
    StringRef word;
    if (parser.parseOptionalKeyword(&word) || !word.consume_front("d") ||
        word.getAsInteger(10, dim.dim))
      return parser.emitError(loc, "expected a dimension, such as d0");
    if (parser.parseOptionalKeyword(&word, {"floordiv", "mod"}))
      return success();
    dim.part = word == "mod" ? LayoutDim::Inner : LayoutDim::Outer;
    return parseNumber(parser, dim.block, knobs);
  };
  if (parser.parseCommaSeparatedList(kSquare, parseDim))
    return failure();
  attribute = parser.getBuilder().getDenseI64ArrayAttr(flatten(dims));
  return success();
}

static void printLayoutDims(OpAsmPrinter &printer, Operation *, ArrayRef<int64_t> dims,
                            ValueRange knobs) {
  printList(printer, unflatten(dims), [&](LayoutDim dim) {
    printer << 'd' << dim.dim;
    if (dim.part == LayoutDim::Whole)
      return;
    printer << (dim.part == LayoutDim::Outer ? " floordiv " : " mod ");
    printNumber(printer, dim.block, knobs);
  });
}

/// Any attribute, where a knob may stand for it or for elements of its list.
static ParseResult parseAnnotationValue(OpAsmParser &parser, Attribute &value,
                                        SmallVectorImpl<Operand> &knobs) {
  auto parseElement = [&](Attribute &element) {
    Operand knob;
    OptionalParseResult result = parser.parseOptionalOperand(knob);
    if (!result.has_value())
      return parser.parseAttribute(element);
    element = parser.getBuilder().getI64IntegerAttr(kFromKnob);
    knobs.push_back(knob);
    return *result;
  };
  if (parser.parseOptionalLSquare())
    return parseElement(value);
  SmallVector<Attribute> elements;
  if (parser.parseOptionalRSquare() && (parser.parseCommaSeparatedList([&] {
        return parseElement(elements.emplace_back());
      }) || parser.parseRSquare()))
    return failure();
  value = parser.getBuilder().getArrayAttr(elements);
  return success();
}

static void printAnnotationValue(OpAsmPrinter &printer, Operation *, Attribute value,
                                 ValueRange knobs) {
  auto printElement = [&](Attribute element) {
    if (auto integer = dyn_cast<IntegerAttr>(element); integer && integer.getType().isInteger(64))
      printNumber(printer, integer.getValue().getSExtValue(), knobs);
    else
      printer << element;
  };
  if (auto list = dyn_cast<ArrayAttr>(value))
    printList(printer, list, printElement);
  else
    printElement(value);
}

LogicalResult KnobOp::verify() {
  if (llvm::is_contained(getChoices(), getValueAttr().getInt()))
    return success();
  return emitError("knob '") << getName() << "' cannot be " << getValueAttr().getInt()
                             << "; its choices are " << getChoices();
}

LogicalResult TileOp::verify() {
  if (getAxes().size() != getSizes().size() || getAxes().size() != getNumResults())
    return emitOpError("needs a size and a result for each axis");
  return success();
}

LogicalResult DistributeOp::verify() {
  if (getNumbers().size() != 2 * getAxes().size())
    return emitOpError("needs a count and a stride for each axis");
  return success();
}

LogicalResult CacheReadOp::verify() {
  if (getArgument().has_value() == getLoad().has_value())
    return emitOpError("needs one of 'of \"ARGUMENT\"' and 'load NUMBER'");
  return success();
}

LogicalResult ChangeLayoutOp::verify() {
  for (ArrayRef<int64_t> rest = getDims(); !rest.empty(); rest = rest.drop_front(3))
    if (rest.size() < 3 || rest[1] < LayoutDim::Whole || rest[1] > LayoutDim::Inner)
      return emitOpError("needs a number, a part and a size for each dimension");
  return success();
}

void getStepEffects(Operation *step, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  transform::onlyReadsHandle(step->getOpOperands(), effects);
  transform::producesHandle(step->getOpResults(), effects);
  // Even a step that only looks can fail, so no pass may drop it as dead.
  transform::modifiesPayload(effects);
}

/// What the step that yields a handle tells of it by itself.
static std::string getOwnName(Value handle) {
  auto result = dyn_cast<OpResult>(handle);
  if (!result)
    return "";
  return TypeSwitch<Operation *, std::string>(result.getOwner())
      .Case<FindBlockOp, FindLoopOp, KnobOp>([](auto step) { return step.getName().str(); })
      .Case([&](TileOp step) { return step.getAxes()[result.getResultNumber()].str(); })
      .Case([](LoopsAroundOp) { return "loop"; })
      .Case([](SplitOp) { return "in"; })
      .Case([](CacheReadOp) { return "read"; })
      .Case([](CacheWriteOp) { return "store"; })
      .Case([](CacheFactorOp step) { return step.getFactor() == 0 ? "left" : "right"; })
      .Case([](OnlineSoftmaxOp) { return "tile"; })
      .Case<FactorReductionOp, SplitReductionOp>([](auto) { return "partial"; })
      .Default([](Operation *) { return ""; });
}

void nameHandles(Operation *step, OpAsmSetValueNameFn setName) {
  bool derives = isa<SplitOp, CacheReadOp, CacheWriteOp, CacheFactorOp, FactorReductionOp,
                     SplitReductionOp, OnlineSoftmaxOp>(step);
  std::string prefix = derives ? getOwnName(step->getOperand(0)) + "." : "";
  for (Value handle : step->getResults())
    setName(handle, prefix + getOwnName(handle));
}

} // namespace tir::steps

#define GET_OP_CLASSES
#include "passes/schedule/script/ops.cc.inc"

namespace tir {

struct StepsExtension : mlir::transform::TransformDialectExtension<StepsExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepsExtension)
  using Base::Base;

  void init() {
    declareDependentDialect<TirDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "passes/schedule/script/ops.cc.inc"
        >();
  }
};

void registerScheduleSteps(mlir::DialectRegistry &registry) {
  registry.addExtensions<StepsExtension>();
}

} // namespace tir
