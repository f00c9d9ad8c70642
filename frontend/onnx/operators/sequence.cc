// Operators on sequences and on optionals.

#include "frontend/onnx/operators/sequence.h"

#include <memory>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/selection.h"
#include "frontend/onnx/operators/slicing.h"
#include "ir/relax/symbols.h"

using namespace mlir;

namespace tir::onnx {

static Value makeTuple(GraphBuilder &graph, ArrayRef<Value> fields) {
  if (std::ssize(fields) > kMaxSequenceLength)
    graph.fail("a sequence may hold at most {0} tensors", kMaxSequenceLength);
  if (graph.hasFailed())
    return {};
  return relax::TupleOp::create(graph.builder, graph.subject.location, ValueRange(fields));
}

Value makeSequence(GraphBuilder &graph, ArrayRef<Value> tensors) {
  for (Value tensor : tensors)
    expectTensor(graph, tensor, "an element of a sequence");
  return makeTuple(graph, tensors);
}

Value makeRun(GraphBuilder &graph, Value stack, Value shapes) {
  return makeTuple(graph, shapes ? Values{stack, shapes} : Values{stack});
}

Value makeEmptyOptional(GraphBuilder &graph) {
  return relax::createShape(graph.builder, graph.subject.location, {});
}

static Values getParts(GraphBuilder &graph, Value sequence) {
  if (auto tuple = sequence.getDefiningOp<relax::TupleOp>())
    return Values(tuple.getFields());
  graph.fail("needs a sequence, but is given a tensor or an empty optional");
  return {};
}

Value appendToSequence(GraphBuilder &graph, Value sequence, Value part) {
  Values parts = getParts(graph, sequence);
  parts.push_back(part);
  return makeTuple(graph, parts);
}

Value stack(GraphBuilder &graph, ArrayRef<Value> tensors, int64_t axis) {
  return graph.concat(
      llvm::map_to_vector(tensors, [&](Value tensor) { return graph.unsqueeze(tensor, axis); }),
      axis);
}

Value expectTensor(GraphBuilder &graph, Value value, StringRef what) {
  if (value && !isa<relax::TensorType>(value.getType()))
    return graph.fail("{0} must be a tensor, but is a sequence or an empty optional", what);
  return value;
}

namespace {

relax::TupleOp getRun(Value part) { return part.getDefiningOp<relax::TupleOp>(); }

Values getElements(GraphBuilder &graph, Value sequence) {
  Values parts = getParts(graph, sequence);
  if (llvm::none_of(parts, getRun))
    return parts;
  graph.fail("needs the length of its sequence at compile time, but a loop decides it");
  return {};
}

/// That of the tensors that a part stands for, or of the largest of them.
ArrayRef<Expr> getShape(Value part) {
  relax::TupleOp run = getRun(part);
  return run ? relax::getShapeOf(run.getFields()[0]).drop_front() : relax::getShapeOf(part);
}

/// The shape that holds each tensor of the parts.
Exprs getLargestShape(GraphBuilder &graph, ArrayRef<Value> parts) {
  Exprs largest(getShape(parts.front()));
  for (Value part : parts) {
    if (getShape(part).size() != largest.size())
      graph.fail("needs tensors of one rank in its sequence");
    for (auto [size, own] : llvm::zip(largest, getShape(part)))
      size = max(size, own);
  }
  return largest;
}

/// The tensors of a part, stacked and padded to one shape.
Tensor getRows(GraphBuilder &graph, Value part, ArrayRef<Expr> shape) {
  relax::TupleOp run = getRun(part);
  Tensor rows = run ? Tensor(graph, run.getFields()[0]) : Tensor(graph, part).unsqueeze(0);
  for (auto [axis, size] : llvm::enumerate(shape))
    if (rows.size(axis + 1) != size)
      rows = rows.fit(axis + 1, size);
  return rows;
}

/// The true shape of each tensor of a run whose rows are padded, or else null.
Value getRowShapes(Value part) {
  relax::TupleOp run = getRun(part);
  return run && run.getFields().size() == 2 ? run.getFields()[1] : Value();
}

/// A run without rows has measured no sizes, so it takes those of the other parts from `shape`.
Value joinRun(GraphBuilder &graph, Value run, Exprs shape, int64_t axis, bool isNewAxis) {
  Tensor shapes(graph, getRowShapes(run));
  if (!shapes)
    shape = Exprs(getShape(run));
  else if (!isNewAxis)
    shape[axis] = getShape(run)[axis];
  Tensor joined = getRows(graph, run, shape).moveAxis(0, axis);
  if (!isNewAxis)
    joined = joined.merge(axis, axis + 2);
  if (!shapes)
    return joined;

  Tensor isJoined = shapes.iota(shapes.size(1)).equals(graph.size(isNewAxis ? -1 : axis));
  graph.require((shapes.equals(graph.sizeVector(shape)) | isJoined).min({0, 1}),
                "the tensors of its sequence differ in sizes that must be equal");
  if (isNewAxis)
    return joined;
  Tensor isFilled = shapes.iota(shape[axis]) < shapes.slice(1, graph.size(axis), graph.size(1));
  return joined.take({graph, findPositions(graph, isFilled)}, axis);
}

Value join(GraphBuilder &graph, Values parts, int64_t axis, bool isNewAxis) {
  Exprs largest = getLargestShape(graph, parts);
  for (Value &part : parts) {
    if (graph.hasFailed())
      return {};
    if (getRun(part))
      part = joinRun(graph, part, largest, axis, isNewAxis);
    else if (isNewAxis)
      part = graph.unsqueeze(part, axis);
  }
  return graph.concat(parts, axis);
}

constexpr char kOutOfRange[] = "the position {0} is out of range for a sequence of {1}";

Expr getLength(GraphBuilder &graph, ArrayRef<Value> parts) {
  Expr length = graph.size(0);
  for (Value part : parts) {
    relax::TupleOp run = getRun(part);
    length = length + (run ? relax::getShapeOf(run.getFields()[0])[0] : graph.size(1));
  }
  return length;
}

/// The position counted from the start, which is checked to be below `end`.
Expr checkPosition(GraphBuilder &graph, Tensor position, Expr length, Expr end) {
  position = position.reshape(graph.size(1)).toIndex();
  if (graph.hasFailed())
    return length;
  Expr at = graph.known.lookupOne(position);
  if (!at) {
    // A symbol is never negative.
    Value both = graph.concat({maximum(position, 0), maximum(0 - position, 0)}, 0);
    Exprs sides = graph.bindSizes(both, "position");
    at = sides[0] - sides[1];
  }
  requireNonNegative(graph, {at + length, end - at - 1}, say(kOutOfRange, at, length));
  return fromStart(at, length, graph.known.analyzer);
}

/// One run of all the tensors of the parts.
Value mergeParts(GraphBuilder &graph, ArrayRef<Value> parts) {
  Exprs largest = getLargestShape(graph, parts);
  Values rows, shapes;
  for (Value part : parts) {
    if (graph.hasFailed())
      return {};
    Tensor own = getRows(graph, part, largest);
    rows.push_back(own);
    shapes.push_back(getRowShapes(part)
                         ? getRowShapes(part)
                         : own.with(graph.sizeVector(getShape(part)))
                               .broadcast({own.size(0), graph.size(std::ssize(largest))}));
  }
  auto isPadded = [&](Value part) {
    return getRowShapes(part) || getShape(part) != ArrayRef(largest);
  };
  Value stack = graph.concat(rows, 0);
  return makeRun(graph, stack, llvm::any_of(parts, isPadded) ? graph.concat(shapes, 0) : Value());
}

/// The tensor at a position that only running the graph can find.
Value pickAtRunTime(GraphBuilder &graph, ArrayRef<Value> parts, Tensor position) {
  Expr length = getLength(graph, parts);
  checkPosition(graph, position, length, length);
  Value run = mergeParts(graph, parts);
  if (graph.hasFailed())
    return {};
  auto pick = [&](Value stack) { return Tensor(graph, stack).take(position.reshape({}), 0); };
  Tensor picked = pick(getRun(run).getFields()[0]);
  if (Value shapes = getRowShapes(run))
    for (auto [axis, size] : llvm::enumerate(graph.bindSizes(pick(shapes), "size")))
      picked = picked.slice(axis, graph.size(0), size);
  return picked;
}

Value sliceRun(GraphBuilder &graph, Value run, Expr begin, Expr end) {
  if (graph.hasFailed())
    return {};
  Values fields(getRun(run).getFields());
  for (Value &field : fields)
    field = graph.slice(field, 0, begin, end - begin);
  return makeTuple(graph, fields);
}

/// Inserts a tensor into a sequence that holds runs, or given none, erases one. Without a position,
/// it erases the last.
Value spliceAtRunTime(GraphBuilder &graph, ArrayRef<Value> parts, Value position, Value inserted) {
  Expr length = getLength(graph, parts);
  position =
      expectTensor(graph, position ? position : graph.sizeScalar(graph.size(-1)), "the position");
  Expr begin = checkPosition(graph, {graph, position}, length, inserted ? length + 1 : length);
  Expr end = inserted ? begin : begin + 1;

  // The parts stay whole if the cuts are known to fall between them.
  Exprs starts = {graph.size(0)};
  for (Value part : parts)
    starts.push_back(starts.back() + getLength(graph, part));
  size_t first = llvm::find(starts, begin) - starts.begin();
  size_t last = std::find(starts.begin() + first, starts.end(), end) - starts.begin();
  Values spliced;
  if (last < starts.size()) {
    llvm::append_range(spliced, parts.take_front(first));
    llvm::append_range(spliced, parts.drop_front(last));
  } else {
    Value run = mergeParts(graph, parts);
    spliced = {sliceRun(graph, run, graph.size(0), begin), sliceRun(graph, run, end, length)};
    first = 1;
  }
  if (inserted)
    spliced.insert(spliced.begin() + first,
                   expectTensor(graph, inserted, "an element of a sequence"));
  return makeTuple(graph, spliced);
}

/// A position counted from the start, below `end`. It is the last such if the input is omitted.
int64_t readPosition(GraphBuilder &graph, NodeReader &node, size_t i, int64_t length, int64_t end) {
  Ints given = expectTensor(graph, node.input(i), "the position") ? node.intsInput(i, "position")
                                                                  : Ints{end - 1};
  if (given.size() != 1 || end == 0 || given[0] < -length || given[0] >= end) {
    graph.fail(kOutOfRange, str(graph.sizes(given)), length);
    return 0;
  }
  return given[0] < 0 ? given[0] + length : given[0];
}

Value convertEmpty(GraphBuilder &graph, NodeReader &node) {
  node.ignore("dtype");
  return makeSequence(graph, {});
}

Value convertConstruct(GraphBuilder &graph, NodeReader &node) {
  return makeSequence(graph, node.inputs);
}

Value convertLength(GraphBuilder &graph, NodeReader &node) {
  return graph.sizeScalar(getLength(graph, getParts(graph, node.input(0))));
}

Value convertAt(GraphBuilder &graph, NodeReader &node) {
  Values elements = getParts(graph, node.input(0));
  Value position = graph.hasFailed() ? Value() : expectTensor(graph, node.input(1), "the position");
  if (position && !elements.empty() &&
      (llvm::any_of(elements, getRun) || !graph.known.lookupNumbers(position)))
    return pickAtRunTime(graph, elements, {graph, position});
  int64_t at = readPosition(graph, node, 1, std::ssize(elements), std::ssize(elements));
  return graph.hasFailed() ? Value() : elements[at];
}

Value convertInsert(GraphBuilder &graph, NodeReader &node) {
  if (!node.input(2))
    return appendToSequence(graph, node.input(0),
                            expectTensor(graph, node.input(1), "an element of a sequence"));
  Values elements = getParts(graph, node.input(0));
  if (llvm::any_of(elements, getRun))
    return spliceAtRunTime(graph, elements, node.input(2), node.input(1));
  int64_t at = readPosition(graph, node, 2, std::ssize(elements), std::ssize(elements) + 1);
  elements.insert(elements.begin() + at, node.input(1));
  return makeSequence(graph, elements);
}

Value convertErase(GraphBuilder &graph, NodeReader &node) {
  Values elements = getParts(graph, node.input(0));
  if (llvm::any_of(elements, getRun))
    return spliceAtRunTime(graph, elements, node.input(1), Value());
  int64_t at = readPosition(graph, node, 1, std::ssize(elements), std::ssize(elements));
  if (!graph.hasFailed())
    elements.erase(elements.begin() + at);
  return makeSequence(graph, elements);
}

Value convertConcat(GraphBuilder &graph, NodeReader &node) {
  Values parts = getParts(graph, node.input(0));
  if (parts.empty())
    return graph.fail("cannot join the tensors of an empty sequence");
  bool isNewAxis = node.flag("new_axis");
  return join(graph, parts, node.axis(std::ssize(getShape(parts[0])) + (isNewAxis ? 1 : 0)),
              isNewAxis);
}

Value convertSplit(GraphBuilder &graph, NodeReader &node) {
  int64_t axis = node.axis(node.rank(0));
  bool keepsAxis = node.flag("keepdims", true) || node.input(1);
  if (graph.hasFailed())
    return {};
  if (node.input(1) && node.rank(1) > 0)
    return makeSequence(graph, split(graph, node.input(0), axis, node.sizesInput(1, "split")));

  Ints chunk = node.input(1) ? node.intsInput(1, "split") : Ints{1};
  Expr size = node.shape(0)[axis];
  if (chunk.empty() || chunk[0] < 1)
    return graph.fail("its 'split' must be at least 1");
  if (!size.getConstant())
    return graph.fail("the length of the sequence depends on {0}, but must be known at compile "
                      "time; fix that size with --dim",
                      size.str());
  Values parts;
  for (Expr begin = graph.size(0);
       begin.getConstant() < size.getConstant() && std::ssize(parts) <= kMaxSequenceLength;) {
    Expr count = min(size - begin, chunk[0]);
    parts.push_back(keepsAxis ? graph.slice(node.input(0), axis, begin, count)
                              : graph.pick(node.input(0), axis, begin));
    begin = begin + count;
  }
  return makeSequence(graph, parts);
}

Value convertMap(GraphBuilder &graph, NodeReader &node) {
  auto body = node.required<std::shared_ptr<const Graph>>("body");
  size_t length = getElements(graph, node.input(0)).size();
  SmallVector<Values> results(node.outputs.size());
  for (size_t position = 0; position < length && !graph.hasFailed(); ++position) {
    Values arguments(node.inputs);
    for (Value &argument : arguments) {
      if (!argument.getDefiningOp<relax::TupleOp>())
        continue;
      Values elements = getElements(graph, argument);
      if (elements.size() != length)
        return graph.fail("its sequences have {0} and {1} tensors, but must be equally long",
                          length, elements.size());
      argument = elements[position];
    }
    Values outputs = node.importSubgraph(*body, arguments);
    if (outputs.size() != results.size())
      return graph.fail("has {0} outputs, but its body has {1}", results.size(), outputs.size());
    for (auto [result, output] : llvm::zip(results, outputs))
      result.push_back(output);
  }
  return node.setOutputs(llvm::map_to_vector(
      results, [&](const Values &tensors) { return makeSequence(graph, tensors); }));
}

bool hasElement(Value optional) { return optional && !isa<relax::ShapeType>(optional.getType()); }

Value convertOptional(GraphBuilder &graph, NodeReader &node) {
  node.ignore("type");
  return node.input(0) ? node.input(0) : makeEmptyOptional(graph);
}

Value convertHasElement(GraphBuilder &graph, NodeReader &node) {
  return graph.scalar(hasElement(node.input(0)) ? 1 : 0, graph.builder.getI1Type());
}

Value convertGetElement(GraphBuilder &graph, NodeReader &node) {
  return hasElement(node.input(0)) ? node.input(0) : graph.fail("the optional is empty");
}

constexpr Operator kOperators[] = {
    {.name = "ConcatFromSequence", .convert = convertConcat, .takesAnyValue = true},
    {.name = "Optional", .convert = convertOptional, .takesAnyValue = true},
    {.name = "OptionalGetElement", .convert = convertGetElement, .takesAnyValue = true},
    {.name = "OptionalHasElement", .convert = convertHasElement, .takesAnyValue = true},
    {.name = "SequenceAt", .convert = convertAt, .takesAnyValue = true},
    {"SequenceConstruct", convertConstruct},
    {"SequenceEmpty", convertEmpty},
    {.name = "SequenceErase", .convert = convertErase, .takesAnyValue = true},
    {.name = "SequenceInsert", .convert = convertInsert, .takesAnyValue = true},
    {.name = "SequenceLength", .convert = convertLength, .takesAnyValue = true},
    {.name = "SequenceMap", .convert = convertMap, .takesAnyValue = true},
    {"SplitToSequence", convertSplit},
};

} // namespace

ArrayRef<Operator> getSequenceOperators() { return kOperators; }

} // namespace tir::onnx
