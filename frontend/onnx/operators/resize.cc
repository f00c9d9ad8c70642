// Resize and Upsample, one axis after the other.
//
// Coordinates are computed in f32, as ONNX Runtime does, since its rounding decides which element
// is the nearest. They depend on sizes alone, so with static shapes they fold to constants.

#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>

#include "frontend/onnx/operators/interpolation.h"
#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// What happens to one dimension. The tensors are scalars.
struct Axis {
  int64_t index;
  Expr from;
  Expr to;
  Tensor scale;
  /// Set if the scale is known to be this whole number.
  std::optional<int64_t> factor;
};

/// The whole number that `from` must be multiplied by to give `to`, if there is one.
std::optional<int64_t> findFactor(Expr from, Expr to) {
  auto leading = [](Expr size) {
    return size.getTerms().empty() ? size.getOffset() : size.getTerms().front().coefficient;
  };
  int64_t factor = leading(from) > 0 ? leading(to) / leading(from) : 1;
  return factor > 0 && from * factor == to ? std::optional(factor) : std::nullopt;
}

class Resizer {
public:
  Resizer(GraphBuilder &graph, NodeReader &node);
  Tensor run();

private:
  SmallVector<Axis> readScales(Tensor scales, ArrayRef<int64_t> indices);
  SmallVector<Axis> readSizes(ArrayRef<int64_t> indices);
  Expr toSize(Tensor number);
  bool isCropping() const { return coordinates == "tf_crop_and_resize"; }
  bool onlyRepeats(const Axis &axis) const;
  Tensor locate(const Axis &axis, Tensor begin, Tensor end) const;
  Tensor takeNearest(Tensor x, const Axis &axis, Tensor source) const;
  Tensor interpolate(Tensor x, const Axis &axis, Tensor source);

  GraphBuilder &graph;
  NodeReader &node;
  Tensor input;
  /// A scalar of f32.
  Tensor one;
  /// Upsample and the first Resize had few choices.
  bool isOld;
  bool isNearest;
  Filter filter;
  StringRef coordinates;
  StringRef rounding;
  bool antialias;
  bool excludeOutside;
};

Resizer::Resizer(GraphBuilder &graph, NodeReader &node)
    : graph(graph), node(node), input(graph, node.input(0)),
      one(graph, graph.scalar(1, graph.builder.getF32Type())), isOld(node.opset < 11),
      antialias(node.flag("antialias")), excludeOutside(node.flag("exclude_outside")) {
  StringRef mode = readChoice(graph, node, "mode", {"nearest", "linear", "cubic"});
  isNearest = mode == "nearest";
  filter = {mode == "cubic", node.attribute<float>("cubic_coeff_a").value_or(-0.75F)};
  coordinates =
      isOld
          ? "asymmetric"
          : readChoice(graph, node, "coordinate_transformation_mode",
                       {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                        "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  rounding = isOld ? "floor"
                   : readChoice(graph, node, "nearest_mode",
                                {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  if (isNearest && antialias)
    graph.fail("'antialias' needs the mode 'linear' or 'cubic'");
}

/// Rounds down.
Expr Resizer::toSize(Tensor number) {
  return graph.bindSizes(floor(number).toIndex(), "resized").front();
}

SmallVector<Axis> Resizer::readScales(Tensor scales, ArrayRef<int64_t> indices) {
  scales = expectShape(scales, graph.size(indices.size()), "scales");
  if (graph.hasFailed())
    return {};
  auto known = graph.known.lookupNumbers(scales);
  constexpr StringLiteral kNotPositive = "each of its 'scales' must be greater than 0";
  if (!known)
    graph.require((scales > 0).min(0), kNotPositive);
  else if (!llvm::all_of(*known, [](double scale) { return scale > 0; }))
    graph.fail("{0}", kNotPositive);

  SmallVector<Axis> axes;
  for (auto [i, index] : llvm::enumerate(indices)) {
    Axis axis = {index, input.size(index), {}, known ? one.like((*known)[i]) : scales.pick(0, i)};
    // A product with a multiple of 1/64 is exact, so the size stays an expression.
    constexpr int64_t kSteps = 64;
    double steps = known ? (*known)[i] * kSteps : 0.5;
    if (steps == std::floor(steps) && std::abs(steps) < INT32_MAX) {
      auto whole = static_cast<int64_t>(steps);
      axis.to = floorDiv(axis.from * whole, kSteps);
      axis.factor = whole % kSteps == 0 ? std::optional(whole / kSteps) : std::nullopt;
    } else {
      axis.to = toSize(axis.scale * axis.from);
    }
    axes.push_back(axis);
  }
  return axes;
}

SmallVector<Axis> Resizer::readSizes(ArrayRef<int64_t> indices) {
  Exprs sizes = node.sizesInput(3, "sizes");
  if (sizes.size() != indices.size())
    graph.fail("needs {0} 'sizes', but has {1}", indices.size(), str(sizes));
  SmallVector<Axis> axes;
  for (auto [index, to] : llvm::zip(indices, sizes)) {
    Expr from = input.size(index);
    axes.push_back({index, from, to, one.like(to) / from, findFactor(from, to)});
    if (!axes.back().factor)
      requireNonNegative(graph, max(from - 1, -to),
                         say("cannot resize dimension {0} of {1} to {2}, since it is empty", index,
                             input.shape(), to));
  }
  StringRef policy =
      readChoice(graph, node, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch" || axes.empty())
    return axes;
  Tensor scale = axes.front().scale;
  for (const Axis &axis : llvm::drop_begin(axes))
    scale =
        where(policy == "not_larger" ? axis.scale < scale : axis.scale > scale, axis.scale, scale);
  for (Axis &axis : axes)
    axis = {axis.index, axis.from, toSize(scale * axis.from + 0.5), scale};
  return axes;
}

bool Resizer::onlyRepeats(const Axis &axis) const {
  if (!axis.factor || isCropping())
    return false;
  if (axis.factor == 1)
    return true;
  if (!isNearest || coordinates == "align_corners")
    return false;
  if (coordinates == "asymmetric" || coordinates == "tf_half_pixel_for_nn")
    return rounding == "floor";
  return rounding.starts_with("round");
}

/// The point of the input that each element of the result stands for.
Tensor Resizer::locate(const Axis &axis, Tensor begin, Tensor end) const {
  Tensor i = one.iota(axis.to);
  Tensor last = one.like(axis.from - 1);
  Tensor isLong = one.like(axis.to) > 1;
  if (coordinates == "asymmetric")
    return i / axis.scale;
  // Like ONNX Runtime, these two divide by the rounded length. ONNX's test data does not round it.
  if (coordinates == "align_corners")
    return i * last / max(axis.to - 1, 1);
  if (isCropping())
    return where(isLong, begin * last + i * (end - begin) * last / (axis.to - 1),
                 0.5 * (begin + end) * last);
  Tensor center = (i + 0.5) / axis.scale;
  if (coordinates == "tf_half_pixel_for_nn")
    return center;
  if (coordinates == "half_pixel_symmetric")
    center = one.like(axis.from) / 2 * (1 - one.like(axis.to) / (axis.scale * axis.from)) + center;
  return coordinates == "pytorch_half_pixel" ? where(isLong, center - 0.5, 0) : center - 0.5;
}

Tensor Resizer::takeNearest(Tensor x, const Axis &axis, Tensor source) const {
  Tensor nearest = isOld                 ? where(axis.scale < 1, ceil(source), floor(source))
                   : rounding == "floor" ? floor(source)
                   : rounding == "ceil"  ? ceil(source)
                   : rounding == "round_prefer_ceil" ? floor(source + 0.5)
                                                     : ceil(source - 0.5);
  return x.take(clamp(nearest.toIndex(), 0, axis.from - 1), axis.index);
}

Tensor Resizer::interpolate(Tensor x, const Axis &axis, Tensor source) {
  // Against aliasing, the filter grows as the image shrinks.
  Tensor shrinking = where(axis.scale < 1, axis.scale, 1);
  auto radius = static_cast<double>(filter.radius());
  Expr reach = antialias ? toSize(ceil(radius / shrinking)) : graph.size(filter.radius());
  source = source.unsqueeze(1);
  Tensor taps = floor(source) + (one.iota(reach * 2) - (reach - 1));
  Tensor weights = filter.weigh(antialias ? (taps - source) * shrinking : taps - source);
  if (excludeOutside)
    weights = where((taps >= 0) & (taps < axis.from), weights, 0);
  if (excludeOutside || antialias) {
    Tensor total = weights.sum(1, /*keepDims=*/true);
    weights = weights / where(total.equals(0), 1, total);
  }
  weights = weights.to(x.type());
  Tensor indices = clamp(taps.toIndex(), 0, axis.from - 1);

  int64_t trailing = x.rank() - axis.index;
  if (antialias)
    return (x.take(indices, axis.index) * weights.extend(trailing + 1)).sum(axis.index + 1);
  // So few taps are better off without a reduction.
  auto weighTap = [&](int64_t tap) {
    return x.take(indices.pick(1, tap), axis.index) * weights.pick(1, tap).extend(trailing);
  };
  Tensor y = weighTap(0);
  for (int64_t tap = 1; tap < 2 * filter.radius(); ++tap)
    y = y + weighTap(tap);
  return y;
}

Tensor Resizer::run() {
  auto listed = node.attribute<ArrayRef<int64_t>>("axes");
  Ints indices = listed ? node.normalizeAxes(*listed, input.rank()) : input.axesFrom(0);
  // An empty tensor stands for an omitted one.
  auto readOptional = [&](size_t i) {
    Tensor tensor(graph, node.input(i));
    return tensor.count().is(0) ? tensor.with({}) : tensor;
  };
  Tensor scales = readOptional(isOld ? 1 : 2), region = readOptional(1);
  if (auto fixed = node.attribute<ArrayRef<float>>("scales"))
    scales = one.with(graph.constant<float>(std::ssize(*fixed), one.type(), *fixed));
  if (!scales == !readOptional(3))
    return one.with(graph.fail("needs either 'scales' or 'sizes'"));
  if (isCropping() && !region)
    return one.with(graph.fail("needs 'roi' for the coordinates of 'tf_crop_and_resize'"));
  if (isCropping())
    region = expectShape(region, graph.size(2 * indices.size()), "roi").to(one.type());
  node.ignore("keep_aspect_ratio_policy");
  float outsideValue = node.attribute<float>("extrapolation_value").value_or(0);
  SmallVector<Axis> axes = scales ? readScales(scales, indices) : readSizes(indices);

  bool rounds = !isNearest && input.type().isInteger();
  Tensor x = isNearest ? input : rounds ? input.to(graph.builder.getF64Type()) : input.widened();
  Tensor isOutside(graph, {});
  // The innermost axis needs a gather for each element, so it goes first, before the others grow.
  for (int64_t i = std::ssize(axes) - 1; i >= 0; --i) {
    const Axis &axis = axes[i];
    if (onlyRepeats(axis)) {
      x = axis.factor == 1 ? x : x.repeat(axis.index, *axis.factor);
      continue;
    }
    Tensor source = isCropping()
                        ? locate(axis, region.pick(0, i), region.pick(0, i + std::ssize(axes)))
                        : locate(axis, one, one);
    x = isNearest ? takeNearest(x, axis, source) : interpolate(x, axis, source);
    if (isCropping()) {
      Tensor here = ((source < 0) | (source > axis.from - 1)).extend(x.rank() - axis.index);
      isOutside = isOutside ? isOutside | here : here;
    }
  }
  if (isOutside)
    x = where(isOutside, one.like(outsideValue).to(x.type()), x);
  return (rounds ? round(x) : x).to(input.type());
}

Value convertResize(GraphBuilder &graph, NodeReader &node) { return Resizer(graph, node).run(); }

constexpr Operator kOperators[] = {
    {"Resize", convertResize},
    {"Upsample", convertResize},
};

} // namespace

ArrayRef<Operator> getResizeOperators() { return kOperators; }

} // namespace tir::onnx
