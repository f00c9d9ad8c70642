// Writes random kernels as a chain of stages, each of which reads what earlier ones computed.

#include "tests/passes/schedule/random_kernel.h"

#include <cmath>
#include <deque>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tir::testing {
namespace {

using std::string;
using Words = std::vector<string>;

/// No axis is longer.
constexpr double kMaxExtent = 40;

string format(const char *pattern, const auto &...values) {
  return llvm::formatv(false, pattern, values...).str();
}

Words replaced(Words words, size_t position, const string &word) {
  words[position] = word;
  return words;
}

struct Tensor {
  string name;
  Words shape;
  string type;
  /// No element is larger in magnitude.
  double bound;

  size_t last() const { return shape.size() - 1; }
  Words axes() const {
    Words all = {"i", "j", "l"};
    all.resize(shape.size());
    return all;
  }
  Words ranges() const {
    Words ranges;
    for (auto [axis, size] : llvm::zip(axes(), shape))
      ranges.push_back(axis + " < " + size);
    return ranges;
  }
  string at(const Words &indices) const {
    return format("%{0}[{1}] : {2}", name, llvm::join(indices, ", "), type);
  }
};

/// `$E` stands for the element type, which is chosen last, `$T` for that of its values, and so on;
/// see spellTypes.
class KernelWriter {
public:
  explicit KernelWriter(Random &random) : random(random), dynamic(random.chance(50)) {}

  string write() {
    Words shape = {pickSize(), pickSize()};
    if (random.chance(25))
      shape.insert(shape.begin(), random.oneOf({"1", "2", "3"}));
    const Tensor *current = &addInput(shape);
    using Self = KernelWriter;
    for (int64_t stages = random.between(1, 4); stages > 0; --stages) {
      auto stage =
          random.oneOf({&Self::addElementwise, &Self::addElementwise, &Self::addCopy,
                        &Self::addMatmul, &Self::addMatmul, &Self::addWindow, &Self::addReduction,
                        &Self::addSoftmax, &Self::addUpdate, &Self::addScan, &Self::addPair,
                        &Self::addBranch, &Self::addGather, &Self::addScatter, &Self::addPrefix});
      current = &(this->*stage)(*current);
    }

    Words arguments;
    string allocations;
    for (const Tensor &input : inputs)
      arguments.push_back(format("%{0}: {1}", input.name, input.type));
    for (const Tensor &result : results) {
      if (&result == current || random.chance(12))
        arguments.push_back(format("out %{0}: {1}", result.name, result.type));
      else
        allocations += format("%{0} = tir.alloc : {1}\n", result.name, result.type);
    }
    return spellTypes("tir.func @kernel(" + llvm::join(arguments, ", ") + ") {\n" + allocations +
                      text + "}\n");
  }

private:
  bool isExactIn(int digits) const {
    return llvm::all_of(results, [&](const Tensor &x) { return x.bound < std::ldexp(1, digits); });
  }

  string spellTypes(string kernel) {
    // Narrow integers wrap around alike in any order. The others must hold every result exactly.
    Words types = {"i32", "i32", "ui32", "i16", "ui16", "i8", "ui8"};
    for (auto [type, digits] : {std::pair{"f64", 53}, {"i64", 53}, {"f16", 11}, {"bf16", 8}})
      if (isExactIn(digits))
        types.push_back(type);
    string element = isExactIn(24) && random.chance(50) ? "f32" : random.pick(types);
    bool real = element.find('f') != string::npos;
    const std::pair<string, string> spellings[] = {
        {"$E", element},
        {"$T", element.substr(element[0] == 'u' ? 1 : 0)},
        {"$.", real ? ".0" : ""},
        {"$add", real ? "addf" : "addi"},
        {"$mul", real ? "mulf" : "muli"},
        {"$max", real ? "maximumf" : "maxsi"},
        {"$cast", real               ? "sitofp"
                  : element == "i64" ? "bitcast"
                                     : "trunci"}};
    for (const auto &[mark, spelling] : spellings)
      for (size_t at = 0; (at = kernel.find(mark, at)) != string::npos;)
        kernel.replace(at, mark.size(), spelling);
    return kernel;
  }

  string pickSize() {
    if (dynamic && random.chance(50))
      return random.oneOf({"n", "m"});
    return std::to_string(random.oneOf({1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 9, 13, 16, 18}));
  }

  Tensor makeTensor(const string &name, const Words &shape, double bound, bool mayBlock) {
    string layout;
    if (mayBlock && random.chance(12)) {
      Words dims;
      for (size_t dim = 0; dim < shape.size(); ++dim)
        dims.push_back(format("d{0}", dim));
      random.shuffle(dims);
      int block = random.oneOf({2, 4, 8});
      dims.push_back(format("{0} mod {1}", dims.front(), block));
      dims.front() += format(" floordiv {0}", block);
      layout = ", [" + llvm::join(dims, ", ") + "]";
    }
    return {name, shape, "buffer<[" + llvm::join(shape, ", ") + "], $E" + layout + ">", bound};
  }
  const Tensor &addInput(const Words &shape) {
    // A blocked dimension would not tell the caller's size.
    return inputs.emplace_back(makeTensor(format("x{0}", inputs.size()), shape, 3, !dynamic));
  }
  Tensor &addResult(const Words &shape, double bound) {
    return results.emplace_back(makeTensor(format("t{0}", results.size()), shape, bound, true));
  }

  // These append an op to the body of the next block, and return its result.
  string define(const string &op) {
    body += format("%v{0} = {1}\n", ++numValues, op);
    return format("%v{0}", numValues);
  }
  string load(const Tensor &x, const Words &indices) { return define("tir.load " + x.at(indices)); }
  string constant(int64_t value) { return define(format("arith.constant {0}$. : $T", value)); }
  string binary(const string &name, const string &a, const string &b) {
    return define(format("arith.${0} {1}, {2} : $T", name, a, b));
  }
  string loadIf(const string &condition, const Tensor &x, const Words &indices) {
    string other = constant(random.between(-1, 1));
    return define("tir.if " + condition + " -> $T {\n%then = tir.load " + x.at(indices) +
                  "\ntir.yield %then : $T\n} else {\ntir.yield " + other + " : $T\n}");
  }

  void addBlock(const Words &ranges, const string &head, const string &yielded) {
    text += format("tir.block \"b{0}\" spatial({1}) {2} ", numBlocks++, llvm::join(ranges, ", "),
                   head) +
            "{\n" + std::exchange(body, "") + "tir.yield " + yielded + "\n}\n";
  }
  const Tensor &store(const Tensor &y, const string &value) {
    addBlock(y.ranges(), "into " + y.at(y.axes()), value + " : $T");
    return y;
  }
  /// The fill is seldom the identity, so that a repeated or missing one shows.
  const Tensor &reduce(const Tensor &y, const string &ranges, const string &combiner,
                       const string &value) {
    string reducing = std::exchange(body, "");
    store(y, constant(random.between(-2, 2)));
    body = reducing;
    addBlock(y.ranges(), format("reduce({0}) {1} into {2}", ranges, combiner, y.at(y.axes())),
             value + " : $T");
    return y;
  }

  const Tensor &addElementwise(const Tensor &x) {
    const Tensor *other = results.empty() ? &x : &results[random.below(results.size())];
    Words indices = x.axes();
    if (other->shape != x.shape || random.chance(30)) {
      other = &addInput({x.shape.back()});
      indices = {indices.back()};
    }
    string a = load(x, x.axes()), b = load(*other, indices);
    if (random.chance(20))
      b = binary("add", b, define("arith.$cast " + define("tir.index i mod 5") + " : i64 to $T"));
    return store(addResult(x.shape, (x.bound + 1) * (other->bound + 5)),
                 binary(random.oneOf({"add", "add", "mul", "max"}), a, b));
  }

  /// A transposition, reversal, strided slice, repetition, rotation, shift or triangle.
  const Tensor &addCopy(const Tensor &x) {
    size_t dim = random.below(x.shape.size());
    Words shape = x.shape, indices = x.axes();
    string axis = indices[dim], size = shape[dim], condition;
    switch (random.below(8)) {
    case 0:
      indices[dim] = format("({0}) - 1 - {1}", size, axis);
      break;
    case 1:
      shape[dim] = format("({0}) floordiv 2", size);
      indices[dim] = axis + " * 2 + 1";
      break;
    case 2:
      shape[dim] = format("min(({0}) * 2, 20)", size);
      indices[dim] = axis + " floordiv 2";
      break;
    case 3:
      indices[dim] = format("({0} + 2) mod ({1})", axis, "max(" + size + ", 1)");
      break;
    case 4:
      indices[dim] = axis + " - 1";
      condition = "1 <= " + axis;
      break;
    case 5:
      condition = random.oneOf({"j <= i", "i == j", "i mod 2 < 1", "i + j * 2 < 7"});
      break;
    default:
      std::swap(shape[x.last() - 1], shape.back());
      std::swap(indices[x.last() - 1], indices.back());
    }
    return store(addResult(shape, x.bound),
                 condition.empty() ? load(x, indices) : loadIf(condition, x, indices));
  }

  const Tensor &addMatmul(const Tensor &x) {
    string columns = pickSize(), column = x.axes().back();
    bool transposed = random.chance(25);
    const Tensor &w =
        addInput(transposed ? Words{columns, x.shape.back()} : Words{x.shape.back(), columns});
    string a = load(x, replaced(x.axes(), x.last(), "k"));
    string b = load(w, transposed ? Words{column, "k"} : Words{"k", column});
    return reduce(addResult(replaced(x.shape, x.last(), columns), x.bound * 3 * kMaxExtent + 2),
                  "k < " + x.shape.back(), "add", binary("mul", a, b));
  }

  /// A convolution or a pooling along the last dimension. The one before it holds the channels.
  const Tensor &addWindow(const Tensor &x) {
    int64_t padding = random.below(2), width = random.between(2, 3), stride = random.between(1, 2);
    size_t last = x.last();
    string axis = x.axes().back(), size = x.shape.back();
    const Tensor *source = &x;
    if (padding) {
      string value = loadIf(format("1 <= {0} and {0} < ({1}) + 1", axis, size), x,
                            replaced(x.axes(), last, axis + " - 1"));
      source = &store(addResult(replaced(x.shape, last, size + " + 2"), x.bound), value);
    }
    Words shape = replaced(
        x.shape, last,
        format("max(({0} - {1}) floordiv {2} + 1, 0)", source->shape.back(), width, stride));
    Words indices = replaced(x.axes(), last, format("{0} * {1} + r", axis, stride));
    if (random.chance(40))
      return reduce(addResult(shape, x.bound * 3 + 2), format("r < {0}", width),
                    random.oneOf({"add", "max"}), load(*source, indices));

    shape[last - 1] = random.oneOf({"2", "3", "4", "8"});
    const Tensor &w = addInput({shape[last - 1], x.shape[last - 1], std::to_string(width)});
    string a = load(*source, replaced(indices, last - 1, "c"));
    string b = load(w, {indices[last - 1], "c", "r"});
    return reduce(addResult(shape, x.bound * 9 * kMaxExtent + 2),
                  format("c < {0}, r < {1}", x.shape[last - 1], width), "add", binary("mul", a, b));
  }

  const Tensor &reduceAlong(const Tensor &x, size_t dim) {
    string combiner = random.oneOf({"add", "add", "mul", "max", "min"});
    double bound = combiner == "mul" ? std::pow(x.bound, kMaxExtent) : x.bound * kMaxExtent + 2;
    return reduce(addResult(replaced(x.shape, dim, "1"), bound), "k < " + x.shape[dim], combiner,
                  load(x, replaced(x.axes(), dim, "k")));
  }
  const Tensor &addReduction(const Tensor &x) {
    return reduceAlong(x, random.below(x.shape.size()));
  }
  const Tensor &addSoftmax(const Tensor &x) {
    size_t dim = random.below(x.shape.size());
    const Tensor &reduced = reduceAlong(x, dim);
    string a = load(x, x.axes()), b = load(reduced, replaced(x.axes(), dim, "0"));
    return store(addResult(x.shape, x.bound + reduced.bound), binary("add", a, b));
  }

  /// Changes all or part of the latest result in place, after other blocks may have read it.
  const Tensor &addUpdate(const Tensor &x) {
    if (results.empty())
      return addUpdate(addElementwise(x));
    Tensor &y = results[random.chance(70) ? results.size() - 1 : random.below(results.size())];
    y.bound = y.bound * 8 + 8;
    Words ranges = y.ranges();
    if (random.chance(40))
      ranges.back() = "1 <= " + ranges.back();
    bool repeats = random.chance(25), accumulates = random.chance(30);
    text += repeats ? "tir.for again < 2 {\n" : "";
    string value = constant(2);
    if (!accumulates && random.chance(85))
      value = binary("mul", load(y, y.axes()), value);
    addBlock(ranges, (accumulates ? "add into " : "into ") + y.at(y.axes()), value + " : $T");
    text += repeats ? "}\n" : "";
    return &y == &x ? x : addElementwise(x);
  }

  /// Written loops in which an element depends on one of the row before.
  const Tensor &addScan(const Tensor &x) {
    const Tensor &y = store(addResult(x.shape, x.bound * kMaxExtent), load(x, x.axes()));
    size_t row = x.last() - 1, column = x.last();
    Words ranges = y.ranges(), axes = y.axes();
    text += format("tir.for s < ({0}) - 1 ", x.shape[row]) + "{\n";
    ranges[row] = format("s + 1 <= {0} < s + 2", axes[row]);
    Words before = replaced(axes, row, axes[row] + " - 1");
    bool nested = random.chance(60);
    if (nested) {
      int64_t skew = random.between(-1, 1);
      text += format("tir.for u < ({0}) - 2 ", x.shape[column]) + "{\n";
      ranges[column] = format("u + 1 <= {0} < u + 2", axes[column]);
      before[column] += format(" + {0}", skew);
    }
    string a = load(y, before), b = load(x, axes);
    addBlock(ranges, "into " + y.at(axes), binary("add", a, b) + " : $T");
    text += nested ? "}\n}\n" : "}\n";
    return y;
  }

  /// One block with two destinations.
  const Tensor &addPair(const Tensor &x) {
    const Tensor &y = addResult(x.shape, x.bound), &z = addResult(x.shape, x.bound * 2);
    string a = load(x, x.axes());
    addBlock(y.ranges(), "into " + y.at(y.axes()) + ", " + z.at(z.axes()),
             a + ", " + binary("add", a, a) + " : $T, $T");
    return addElementwise(z);
  }

  /// A condition among statements.
  const Tensor &addBranch(const Tensor &x) {
    const Tensor &y = addResult(x.shape, x.bound);
    bool looped = random.chance(50);
    Words ranges = y.ranges();
    if (looped) {
      text += "tir.for s < " + x.shape.front() + " {\n";
      ranges.front() = "s <= i < s + 1";
    }
    text += "tir.if " + (looped ? "s" : x.shape.back()) + " < " + random.oneOf({"1", "4"}) + " {\n";
    addBlock(ranges, "into " + y.at(y.axes()), constant(1) + " : $T");
    text += "} else {\n";
    addBlock(ranges, "into " + y.at(y.axes()), load(x, x.axes()) + " : $T");
    text += looped ? "}\n}\n" : "}\n";
    return y;
  }

  /// An i64 from a new input's element number `axis`, which is below `limit`.
  string loadIndex(const string &axis, const string &size, const string &limit) {
    string name = format("x{0}", inputs.size());
    const Tensor &ids = inputs.emplace_back(Tensor{name, {size}, "buffer<[" + size + "], i32>", 3});
    string wide = define("arith.extui " + load(ids, {axis}) + " : i32 to i64");
    string divisor = define("tir.index max(" + limit + ", 1)");
    return define(format("arith.remui {0}, {1} : i64", wide, divisor));
  }
  /// Such indices in a buffer of their own, spelt with its element number `at`.
  string storeIndices(const string &size, const string &limit, const string &at) {
    string name = format("%ids{0}", numBlocks), type = "buffer<[" + size + "], i64>";
    text += name + " = tir.alloc : " + type + "\n";
    addBlock({"i < " + size}, "into " + name + "[i] : " + type,
             loadIndex("i", size, limit) + " : i64");
    return name + "[" + at + "] : " + type;
  }

  /// The let's name may be that of another stage's loop or axis.
  const Tensor &addGather(const Tensor &x) {
    size_t dim = random.below(x.shape.size());
    string var = random.oneOf({"s", "u", "k", "r"}), size = x.shape[dim];
    string index = loadIndex(x.axes()[dim], size, size);
    string value = define(format("tir.let {0} = {1} < {2}, \"outside\" -> $T ", var, index, size) +
                          "{\n%in = tir.load " + x.at(replaced(x.axes(), dim, var)) +
                          "\ntir.yield %in : $T\n}");
    return store(addResult(x.shape, x.bound), value);
  }

  /// Stores or adds slices at places that the data chooses, and that may repeat.
  const Tensor &addScatter(const Tensor &x) {
    size_t dim = random.below(x.shape.size());
    string size = x.shape[dim], id = storeIndices(size, size, "s");
    const Tensor &y = store(addResult(x.shape, x.bound * kMaxExtent + 1), constant(1));
    text += "tir.for s < " + size + " {\ntir.let to = " + id + " < " + size + ", \"outside\" {\n";
    addBlock(replaced(y.ranges(), dim, "to <= " + y.axes()[dim] + " < to + 1"),
             (random.chance(50) ? "add into " : "into ") + y.at(y.axes()),
             load(x, replaced(x.axes(), dim, "s")) + " : $T");
    text += "}\n}\n";
    return y;
  }

  /// Two blocks that go as far as the data says.
  const Tensor &addPrefix(const Tensor &x) {
    size_t dim = random.below(x.shape.size());
    string limit = "(" + x.shape[dim] + ") + 1", count = storeIndices("1", limit, "0");
    const Tensor &y = store(addResult(x.shape, x.bound * 2), constant(1));
    Tensor part = makeTensor("part", replaced(x.shape, dim, "count"), y.bound, /*mayBlock=*/false);
    text += "tir.let count = " + count + " < " + limit + ", \"too many\" {\n";
    text += "%part = tir.alloc : " + part.type + "\n";
    string a = load(x, x.axes());
    store(part, binary("add", a, a));
    addBlock(part.ranges(), "into " + y.at(y.axes()), load(part, x.axes()) + " : $T");
    text += "}\n";
    return y;
  }

  Random &random;
  bool dynamic;
  std::deque<Tensor> inputs, results;
  string text, body;
  int numValues = 0, numBlocks = 0;
};

} // namespace

std::string makeRandomKernel(Random &random) { return KernelWriter(random).write(); }

} // namespace tir::testing
