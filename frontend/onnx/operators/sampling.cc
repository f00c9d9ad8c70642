// Operators that read images at points which tensors hold, and that make such points.

#include <optional>

#include "frontend/onnx/operators/interpolation.h"
#include "frontend/onnx/operators/operators.h"
#include "frontend/onnx/operators/window.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// What lies outside an image. A mirror stands at the edge of the last pixel, or at its centre.
enum class Outside { Zeros, Border, MirrorAtEdge, MirrorAtCenter };

Tensor bringInside(Tensor index, Expr size, Outside outside) {
  if (outside == Outside::Zeros || outside == Outside::Border)
    return clamp(index, 0, size - 1);
  bool atEdge = outside == Outside::MirrorAtEdge;
  Expr period = atEdge ? size * 2 : max(size * 2 - 2, 1);
  index = index % period;
  return minimum(index, index.like(atEdge ? period - 1 : period) - index);
}

/// The weighted elements around points. `leading` indexes the first dimensions of the image, and
/// `points` has a coordinate for each other one; all have one rank, and broadcast. The result has
/// one more dimension for each coordinate, over which it must be summed.
Tensor weighNeighbours(Tensor image, ArrayRef<Tensor> leading, ArrayRef<Tensor> points,
                       std::optional<Filter> filter, Outside outside) {
  GraphBuilder &graph = image.graph();
  int64_t firstTap = points.front().rank();
  int64_t rank = firstTap + points.size();
  Values indices;
  for (Tensor index : leading)
    indices.push_back(index.extend(rank));
  Tensor weight(graph, {}), isInside(graph, {});
  for (auto [i, coordinate] : llvm::enumerate(points)) {
    Expr size = image.size(indices.size());
    Tensor point = coordinate.extend(rank);
    Tensor taps = round(point);
    if (filter) {
      Expr radius = graph.size(filter->radius());
      taps = floor(point) + (point.iota(radius * 2, firstTap + i, rank) - (radius - 1));
      Tensor share = filter->weigh(taps - point).to(image.type());
      weight = weight ? weight * share : share;
    }
    if (outside == Outside::Zeros) {
      Tensor here = (taps >= 0) & (taps < size);
      isInside = isInside ? isInside & here : here;
    }
    indices.push_back(bringInside(taps.toIndex(), size, outside));
  }
  Tensor values = image.apply<relax::GatherOp>(indices);
  values = weight ? values * weight : values;
  return isInside ? where(isInside, values, 0) : values;
}

/// The image at each point; without a filter, the nearest element.
Tensor sample(Tensor image, ArrayRef<Tensor> leading, ArrayRef<Tensor> points,
              std::optional<Filter> filter, Outside outside) {
  Tensor neighbours = weighNeighbours(image, leading, points, filter, outside);
  int64_t rank = points.front().rank();
  return filter ? neighbours.sum(neighbours.axesFrom(rank))
                : neighbours.reshape(neighbours.sizes(0, rank));
}

/// Indices that visit all of one of the image's dimensions, in the same place of the result.
Tensor allOf(Tensor image, int64_t axis) {
  return image.with(image.graph().iota(image.size(axis), axis, axis + 1));
}

Value convertGridSample(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[batch, channels, length, ...]"))
    return {};
  auto [x, grid] = readInputs<2>(graph, node);
  int64_t count = x.rank() - 2;
  Exprs gridShape = {x.size(0)};
  for (int64_t i = 0; i < count; ++i)
    gridShape.push_back(grid.size(i + 1));
  grid = expectShape(grid, concat(gridShape, graph.size(count)), "grid").widened().unsqueeze(1);

  StringRef mode =
      readChoice(graph, node, "mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"});
  StringRef padding = readChoice(graph, node, "padding_mode", {"zeros", "border", "reflection"});
  bool alignCorners = node.flag("align_corners");
  Outside outside = padding == "zeros"    ? Outside::Zeros
                    : padding == "border" ? Outside::Border
                    : alignCorners        ? Outside::MirrorAtCenter
                                          : Outside::MirrorAtEdge;
  // The grid lists the innermost coordinate first, each from -1 to 1.
  SmallVector<Tensor> points;
  for (int64_t i = 0; i < count; ++i) {
    Expr size = x.size(i + 2);
    Tensor unit = grid.pick(-1, count - 1 - i) + 1;
    points.push_back(alignCorners ? unit / 2 * (size - 1) : (unit * size - 1) / 2);
  }
  SmallVector<Tensor> leading = {allOf(x, 0), allOf(x, 1)};
  if (mode == "nearest")
    return sample(x, leading, points, std::nullopt, outside);
  Tensor real = x.type().isInteger() ? x.to(graph.builder.getF64Type()) : x.widened();
  return sample(real, leading, points, Filter{mode.ends_with("cubic")}, outside).to(x.type());
}

Value convertAffineGrid(GraphBuilder &graph, NodeReader &node) {
  Exprs shape = node.sizesInput(1, "size");
  if (shape.size() != 4 && shape.size() != 5)
    return graph.fail("its 'size' must be a list of 4 or 5, but is {0}", str(shape));
  int64_t count = shape.size() - 2;
  Tensor theta(graph, node.input(0));
  theta =
      expectShape(theta, {shape[0], graph.size(count), graph.size(count + 1)}, "theta").widened();
  for (int64_t i = 0; i < count; ++i)
    theta = theta.unsqueeze(1);
  bool alignCorners = node.flag("align_corners");
  Tensor grid = theta.pick(-1, count);
  for (int64_t i = 0; i < count; ++i) {
    Expr size = shape[i + 2];
    Tensor twice = 2 * theta.iota(size, i + 1, count + 2);
    Tensor unit = alignCorners ? twice / max(size - 1, 1) - 1 : (twice + 1) / size - 1;
    grid = grid + unit * theta.pick(-1, count - 1 - i);
  }
  return grid.to(node.elementType(0));
}

/// Works on `[regions, channels, rows, columns, samples in a row, samples in a column]`.
Value convertRoiAlign(GraphBuilder &graph, NodeReader &node) {
  if (!checkLayout(graph, node, 0, "[batch, channels, height, width]"))
    return {};
  constexpr int64_t kRank = 6;
  auto [x, regions, batch] = readInputs<3>(graph, node);
  bool isMax = readChoice(graph, node, "mode", {"avg", "max"}) == "max";
  bool isHalfPixel =
      node.opset >= 16 && readChoice(graph, node, "coordinate_transformation_mode",
                                     {"half_pixel", "output_half_pixel"}) == "half_pixel";
  int64_t ratio = readCount(graph, node, "sampling_ratio", 0);
  regions = expectShape(regions, {batch.count(), graph.size(4)}, "rois").widened();
  regions = regions * node.required<float>("spatial_scale") - (isHalfPixel ? 0.5 : 0);

  SmallVector<Tensor> points;
  Tensor isSample(graph, {}), isInside(graph, {}), count = regions.like(1);
  for (int64_t i : {0, 1}) {
    Expr bins = graph.size(readCount(graph, node, i == 0 ? "output_height" : "output_width"));
    Tensor begin = regions.pick(1, 1 - i).extend(kRank);
    Tensor length = regions.pick(1, 3 - i).extend(kRank) - begin;
    Tensor bin = (isHalfPixel ? length : maximum(length, 1)) / bins;
    // With no ratio each region has its own number of samples, and all get room for the most.
    Tensor samples = ratio ? bin.like(graph.size(ratio)) : maximum(ceil(bin), 0);
    Tensor most = maximum(samples.toIndex().max(samples.axesFrom(0)), 1);
    Tensor number = bin.iota(graph.bindSizes(most, "samples").front(), 4 + i, kRank);
    Tensor point = begin + bin.iota(bins, 2 + i, kRank) * bin + (number + 0.5) * bin / samples;
    Tensor inside = (point >= -1) & (point <= x.size(2 + i));
    isSample = isSample ? isSample & (number < samples) : number < samples;
    isInside = isInside ? isInside & inside : inside;
    count = count * samples;
    points.push_back(clamp(point, 0, x.size(2 + i) - 1));
  }
  Tensor terms = weighNeighbours(x.widened(), {batch.merge(0), allOf(x, 1)}, points, Filter(),
                                 Outside::Border);
  terms = where((isSample & isInside).extend(kRank + 2), terms, 0);
  count = count.extend(kRank).merge(3);
  if (!isMax)
    return (terms.sum(terms.axesFrom(4)) / maximum(count, 1)).to(x.type());
  // As ONNX defines it, this is the largest weighted neighbour, and not the largest sample.
  Tensor largest = where(isSample.extend(kRank + 2), terms, -kInfinity).max(terms.axesFrom(4));
  return where(count > 0, largest, 0).to(x.type());
}

/// Samples `[batch, offset groups, channels in each, taps, positions]`, and multiplies by the
/// weight.
Value convertDeformConv(GraphBuilder &graph, NodeReader &node) {
  auto [x, weight, offsets, bias, mask] = readInputs<5>(graph, node);
  Window window = Window::read(graph, node, readKernel(node, x, weight));
  Expr groups = graph.size(readCount(graph, node, "group"));
  Expr offsetGroups = graph.size(readCount(graph, node, "offset_group"));
  if (graph.hasFailed())
    return {};
  int64_t count = window.rank();
  Expr batch = x.size(0), taps = weight.count(2);
  Exprs positions;
  for (auto [i, stride] : llvm::enumerate(window.strides)) {
    Expr padded = window.before[i] + x.size(i + 2) + window.after[i];
    positions.push_back(floorDiv(padded - window.span(i), stride) + 1);
  }
  auto readPerTap = [&](Tensor t, int64_t each, StringRef role) {
    t = expectShape(t, concat({batch, offsetGroups * taps * each}, positions), role).widened();
    return t.reshape({batch, offsetGroups, graph.size(1), taps, graph.size(each), t.count(2)});
  };
  offsets = readPerTap(offsets, count, "offset");

  SmallVector<Tensor> points;
  for (int64_t i = 0; i < count; ++i) {
    Tensor tap = offsets.iota(window.kernel[i], i, count) * graph.size(window.dilations[i]);
    Tensor start = offsets.iota(positions[i], i, count) * graph.size(window.strides[i]);
    Tensor regular = tap.broadcast(window.kernel).merge(0).unsqueeze(1) +
                     start.broadcast(positions).merge(0) - window.before[i];
    points.push_back(regular + offsets.pick(4, i));
  }
  Tensor image = x.widened().split(1, offsetGroups);
  Tensor columns = sample(image, {allOf(image, 0), allOf(image, 1), allOf(image, 2)}, points,
                          Filter(), Outside::Zeros);
  if (mask)
    columns = columns * readPerTap(mask, 1, "mask").pick(4, 0);
  Tensor y =
      matmul(weight.widened().merge(1).split(0, groups), columns.merge(1, 4).split(1, groups));
  return addBias(y.reshape(concat({batch, weight.size(0)}, positions)), bias.widened())
      .to(x.type());
}

constexpr Operator kOperators[] = {
    {"AffineGrid", convertAffineGrid},
    {"DeformConv", convertDeformConv},
    {"GridSample", convertGridSample},
    {"RoiAlign", convertRoiAlign},
};

} // namespace

ArrayRef<Operator> getSamplingOperators() { return kOperators; }

} // namespace tir::onnx
