// Fourier transforms, as products with the matrix of the roots of unity, and the mel filter bank.

#include <numbers>

#include "frontend/onnx/operators/operators.h"

using namespace mlir;

namespace tir::onnx {
namespace {

/// The matrix grows with the square of the length.
constexpr int64_t kMaxLength = 4096;

/// Transforms `[..., n, 1 or 2]` to `[..., count, 2]`, with the roots of unity of `length`. It
/// works in f64, since its rounding errors grow faster than a fast transform's.
Tensor transform(Tensor signal, Expr length, Expr count, bool isInverse) {
  GraphBuilder &graph = signal.graph();
  requireNonNegative(
      graph, -length + kMaxLength,
      say("a transform may be at most {0} long, but is {1}; split the signal", kMaxLength, length));
  Tensor x = signal.to(graph.builder.getF64Type());
  Tensor n(graph, graph.iota(x.size(-2), 0, 2));
  Tensor turns = (n * n.iota(count) % max(length, 1)).to(x.type()) / length;
  Tensor angle = (turns * (isInverse ? 2 : -2) * std::numbers::pi).extend(3);
  Tensor cosine = angle.apply<relax::CosOp>(), sine = angle.apply<relax::SinOp>();
  // What the real part, and then the imaginary part, adds to both parts of the result.
  Tensor matrix = cosine.append(sine, 2).unsqueeze(1);
  if (x.size(-1).is(2))
    matrix = matrix.append((-sine).append(cosine, 2).unsqueeze(1), 1);
  Tensor y = matmul(x.merge(-2), matrix.merge(2).merge(0, 2));
  return y.reshape(concat(x.sizes(0, -2), {count, graph.size(2)}));
}

bool isComplex(Tensor signal) {
  if (!signal.size(-1).is(1) && !signal.size(-1).is(2))
    signal.graph().fail(
        "the signal's last size must be 1 if it is real and 2 if it is complex, but "
        "its shape is {0}",
        str(signal.shape()));
  return signal.size(-1).is(2);
}

Value convertDFT(GraphBuilder &graph, NodeReader &node) {
  checkLayout(graph, node, 0, "[..., length, 1 or 2]");
  Tensor x(graph, node.input(0));
  int64_t axis =
      node.input(2)
          ? readAxis(graph, node, 2, x.rank())
          : node.normalizeAxis(node.opset < 20 ? node.required<int64_t>("axis") : -2, x.rank());
  if (axis == x.rank() - 1)
    return graph.fail("its 'axis' may not be the last, which holds the parts of complex numbers");
  bool isInverse = node.flag("inverse"), isOneSided = node.flag("onesided");
  if (isComplex(x) && isOneSided && !isInverse)
    return graph.fail("a one-sided transform needs a real signal");

  bool isFromHalf = isInverse && isOneSided;
  Expr length = node.input(1) ? readSize(graph, node, 1, "dft_length")
                : isFromHalf  ? (x.size(axis) - 1) * 2
                              : x.size(axis);
  Expr half = floorDiv(length, 2) + 1;
  Tensor signal = x.moveAxis(axis, -2).fit(-2, isFromHalf ? half : length).widened();
  if (isFromHalf) {
    // Each frequency but the lowest and the highest also stands for its conjugate.
    Tensor k(graph, graph.iota(half, 0, 2));
    signal = where((k > 0) & (k * 2 < length), signal * 2, signal);
  }
  Tensor y = transform(signal, length, isOneSided && !isInverse ? half : length, isInverse);
  if (isFromHalf)
    y = y.slice(-1, graph.size(0), graph.size(1));
  return (isInverse ? y / length : y).to(x.type()).moveAxis(-2, axis);
}

/// From `[batch, n, parts]` to `[batch, frames, length, parts]`.
Tensor cutIntoFrames(Tensor signal, Expr length, Expr hop) {
  if (int64_t stride = hop.getConstant().value_or(0); stride > 0)
    return signal.moveAxis(2, 1)
        .apply<relax::WindowsOp>(ArrayRef(length), ArrayRef(stride), ArrayRef<int64_t>{1})
        .moveAxis(1, 3);
  GraphBuilder &graph = signal.graph();
  Tensor frame(graph, graph.iota(floorDiv(signal.size(1) - length, hop) + 1, 0, 2));
  return signal.take(frame * hop + frame.iota(length), 1);
}

Value convertSTFT(GraphBuilder &graph, NodeReader &node) {
  auto [x, step, window, frameLength] = readInputs<4>(graph, node);
  // PyTorch leaves out the last dimension of a real signal.
  if (x.rank() == 2)
    x = x.unsqueeze(2);
  else
    checkLayout(graph, node, 0, "[batch, length, 1 or 2]");
  bool isOneSided = node.flag("onesided", true);
  if (isComplex(x) && isOneSided)
    return graph.fail("a one-sided transform needs a real signal");
  Expr hop = readSize(graph, node, 1, "frame_step");
  Expr length = frameLength ? readSize(graph, node, 3, "frame_length")
                : window    ? window.size(0)
                            : x.size(1);
  requireNonNegative(graph, hop - 1, say("its 'frame_step' must be at least 1, but is {0}", hop));
  requireNonNegative(graph, x.size(1) - length,
                     say("a frame is longer than the signal: {0} and {1}", length, x.size(1)));

  Tensor frames = cutIntoFrames(x.widened(), length, hop);
  if (window)
    frames = frames * expectShape(window, length, "window").widened().unsqueeze(1);
  Expr count = isOneSided ? floorDiv(length, 2) + 1 : length;
  return transform(frames, length, count, /*isInverse=*/false).to(x.type());
}

/// Triangles whose corners are whole frequencies, evenly spaced on the mel scale.
Value convertMelWeightMatrix(GraphBuilder &graph, NodeReader &node) {
  Expr bands = readSize(graph, node, 0, "num_mel_bins");
  Expr length = readSize(graph, node, 1, "dft_length");
  auto read = [&](size_t i) {
    return Tensor(graph, node.input(i)).reshape({}).to(graph.builder.getF64Type());
  };
  // The mel scale is a multiple of this logarithm.
  Tensor lowest = log(1 + read(3) / 700), highest = log(1 + read(4) / 700);
  Tensor hertz =
      700 * (exp(lowest + lowest.iota(bands + 2) * ((highest - lowest) / (bands + 2))) - 1);
  Tensor corners = floor(hertz * (length + 1) / read(2));
  Tensor left = corners.slice(0, graph.size(0), bands);
  Tensor peak = corners.slice(0, graph.size(1), bands);
  Tensor right = corners.slice(0, graph.size(2), bands);
  Tensor k = corners.iota(floorDiv(length, 2) + 1, 0, 2);
  Tensor slope = where(k < peak, (k - left) / (peak - left), (right - k) / (right - peak));
  return where(k.equals(peak), 1, where((k > left) & (k < right), slope, 0))
      .to(readType(graph, node, "output_datatype", graph.builder.getF32Type()));
}

constexpr Operator kOperators[] = {
    {"DFT", convertDFT},
    {"MelWeightMatrix", convertMelWeightMatrix},
    {"STFT", convertSTFT},
};

} // namespace

ArrayRef<Operator> getSignalOperators() { return kOperators; }

} // namespace tir::onnx
