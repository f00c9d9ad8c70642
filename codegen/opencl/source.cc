// Writes kernels as OpenCL C 1.2. A value with one use is spelled where it is used, and an index is
// an `int` wherever its range allows.

#include "codegen/opencl/source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Support/IndentedOstream.h"

#include "codegen/gpu/kernels.h"
#include "codegen/gpu/ranges.h"
#include "codegen/opencl/expressions.h"
#include "lowering/upstream/manifest.h"
#include "lowering/upstream/places.h"

using namespace mlir;
using llvm::formatv;

namespace tir::opencl {
namespace {

int64_t getLanes(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

class KernelWriter {
public:
  KernelWriter(raw_ostream &stream, Helpers &helpers) : out(stream), helpers(helpers) {}

  LogicalResult write(func::FuncOp kernel, int64_t threads) {
    if (failed(ranges.analyze(kernel)))
      return failure();
    // The names of a model's nodes are data, so only harmless characters reach the comment.
    std::string place = upstream::describePlace(kernel).substr(0, kMaxLength);
    std::ranges::replace_if(
        place, [](char c) { return !llvm::isAlnum(c) && !StringRef(" ,.:/_-").contains(c); }, '_');
    out << "\n// From " << place << "\nkernel __attribute__((reqd_work_group_size(" << threads
        << ", 1, 1)))\nvoid " << kernel.getName() << "(";
    writeArguments(kernel);
    writeBlock(kernel.front(), {});
    out.unindent() << "}\n";
    return failure(hasFailed);
  }

private:
  /// Of an expression that is spelled inside another.
  static constexpr size_t kMaxLength = 72;

  /// A value as a whole and, if it is built from them, as its lanes.
  struct Spelling {
    Text whole;
    SmallVector<Text, 0> lanes;
  };

  Type getScalarType(Value value) {
    Type type = getElementTypeOrSelf(value);
    if (!type.isIndex())
      return type;
    auto loop = scf::getForInductionVarOwner(value);
    bool isSmall = loop ? ranges.countsIn32Bits(loop) : ranges.of(value).fitsInt();
    return IntegerType::get(type.getContext(), isSmall ? 32 : 64);
  }

  static Text widen(const Text &text) {
    return convert(text, IntegerType::get(text.type.getContext(), 64));
  }

  std::string spellType(Value value) { return spell(getScalarType(value), getLanes(value)); }
  Text get(Value value) const { return spellings.at(value).whole; }

  Text getLane(Value value, int64_t lane) {
    const Spelling &known = spellings.at(value);
    if (getLanes(value) == 1 || !known.lanes.empty())
      return known.lanes.empty() ? known.whole : known.lanes[lane];
    return {formatv("{0}.s{1:x-}", known.whole.at(Text::Atom), lane), Text::Atom, known.whole.type};
  }

  std::string name(Value value, StringRef prefix) {
    spellings[value] = {
        {(prefix + Twine(numNames[prefix]++)).str(), Text::Atom, getScalarType(value)}};
    return get(value).code;
  }

  void declare(Value value, const std::string &code, StringRef prefix = "v") {
    out << spellType(value) << " " << name(value, prefix) << " = " << code << ";\n";
  }

  /// Names the value unless it is short, and is used once and as a whole where it stands.
  void define(Value value, const Text &text) {
    Operation *user = value.hasOneUse() ? *value.user_begin() : nullptr;
    bool isUsedWhole =
        user && (getLanes(value) == 1
                     ? llvm::none_of(user->getResults(), [](Value x) { return getLanes(x) > 1; })
                     : takesVectors(user) || isa<vector::StoreOp>(user));
    // A yield assigns to variables that the expression may read.
    if (isUsedWhole && user->getBlock() == value.getParentBlock() &&
        text.code.size() <= kMaxLength && !isa<scf::YieldOp, scf::ForOp>(user))
      spellings[value] = {text};
    else
      declare(value, text.code);
  }

  Text join(Value value, ArrayRef<Text> lanes) {
    if (lanes.size() == 1)
      return lanes.front();
    auto codes = llvm::map_to_vector(lanes, [&](const Text &lane) {
      return lane.type.isInteger(1) ? "(char)" + lane.at(Text::Atom) : lane.code;
    });
    return {formatv("({0})({1})", spellType(value),
                    llvm::all_equal(codes) ? codes.front() : llvm::join(codes, ", ")),
            Text::Product, getScalarType(value)};
  }

  template <typename Spell>
  SmallVector<Text, 0> forEachLane(Value value, Spell spellLane) {
    return llvm::map_to_vector<0>(llvm::seq(getLanes(value)), spellLane);
  }

  /// For a vector that only rearranges named values.
  template <typename Spell>
  void alias(Value value, Spell spellLane) {
    SmallVector<Text, 0> lanes = forEachLane(value, spellLane);
    Text whole = join(value, lanes);
    spellings[value] = {whole, lanes};
  }

  void writeArguments(func::FuncOp kernel) {
    SmallVector<std::string> arguments, pointers;
    for (BlockArgument argument : kernel.getArguments()) {
      auto memory = dyn_cast<MemRefType>(argument.getType());
      if (!memory) {
        arguments.push_back("long " + name(argument, "size"));
        continue;
      }
      bool isRead = bool(kernel.getArgAttr(argument.getArgNumber(), gpu::kReadOnlyAttribute));
      std::string own = name(argument, isRead ? "in" : "out");
      std::string type = (isRead ? "global const " : "global ") + spell(memory.getElementType());
      arguments.push_back(formatv("global char *{0}_base, long {0}_offset", own));
      pointers.push_back(formatv("{0} *{1}{2} = ({0} *)({2}_base + {2}_offset);\n", type,
                                 isRead ? "restrict " : "", own));
    }
    out << "\n    " << llvm::join(arguments, ",\n    ") << ") {\n";
    out.indent() << llvm::join(pointers, "");
  }

  /// `results` are assigned what the block yields.
  void writeBlock(Block &block, ValueRange results) {
    for (Operation &op : block.without_terminator())
      writeOp(&op);
    for (auto [result, value] : llvm::zip(results, block.getTerminator()->getOperands()))
      if (get(result).code != get(value).code)
        out << get(result).code << " = " << get(value).code << ";\n";
  }

  void writeBraced(Block &block, ValueRange results) {
    out << " {\n";
    out.indent();
    writeBlock(block, results);
    out.unindent() << "}";
  }

  void writeLoop(scf::ForOp loop) {
    for (auto [result, carried, first] :
         llvm::zip(loop.getResults(), loop.getRegionIterArgs(), loop.getInitArgs())) {
      declare(carried, get(first).code, "total");
      spellings[result] = Spelling(spellings[carried]);
    }
    std::string counter = name(loop.getInductionVar(), "i");
    out << formatv("for ({0} {1} = {2}; {1} < {3}; {1} += {4})", spellType(loop.getInductionVar()),
                   counter, get(loop.getLowerBound()).code, get(loop.getUpperBound()).at(Text::Sum),
                   get(loop.getStep()).code);
    writeBraced(*loop.getBody(), loop.getResults());
    out << "\n";
  }

  void writeBranch(scf::IfOp branch) {
    for (Value result : branch.getResults())
      out << spellType(result) << " " << name(result, "v") << ";\n";
    out << "if (" << get(branch.getCondition()).code << ")";
    writeBraced(*branch.thenBlock(), branch.getResults());
    if (branch.elseBlock() &&
        (branch.getNumResults() > 0 || !llvm::hasSingleElement(*branch.elseBlock()))) {
      out << " else";
      writeBraced(*branch.elseBlock(), branch.getResults());
    }
    out << "\n";
  }

  void writeConstant(arith::ConstantOp constant) {
    auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
    alias(constant, [&](int64_t lane) {
      return spell(dense ? cast<TypedAttr>(dense.getValues<Attribute>()[lane])
                         : constant.getValue(),
                   getScalarType(constant));
    });
  }

  /// In every kind of access, the index is the operand after the memory. A gather or a scatter
  /// has its offsets next.
  std::string getElement(Operation *access, const std::string &beyond = "") {
    unsigned memory = isa<memref::StoreOp, vector::StoreOp>(access) ? 1 : 0;
    Text index = get(access->getOperand(memory + 1));
    if (!beyond.empty()) {
      Value next = access->getOperand(memory + 2);
      gpu::Interval added = isa<vector::GatherOp, vector::ScatterOp>(access)
                                ? ranges.of(next)
                                : gpu::Interval{0, getLanes(next) - 1};
      if (!ranges.of(access->getOperand(memory + 1)).fitsIntWith(added))
        index = widen(index);
    }
    return formatv("{0}[{1}]", get(access->getOperand(memory)).code,
                   beyond.empty() ? index.code : index.at(Text::Sum) + " + " + beyond);
  }

  /// The memory of a scalar, or of a vector that is aligned to its size. `vload` and `vstore`
  /// promise only an element's alignment, so a driver may split them.
  template <typename Op>
  std::optional<std::string> getWhole(Op access, Value value) {
    int64_t lanes = getLanes(value);
    if (lanes == 1)
      return getElement(access);
    uint64_t bytes = lanes * getScalarType(value).getIntOrFloatBitWidth() / 8;
    Value memory = access->getOperand(isa<memref::StoreOp, vector::StoreOp>(access) ? 1 : 0);
    if (!llvm::isPowerOf2_64(lanes) || access.getAlignment().value_or(1) < bytes)
      return std::nullopt;
    StringRef space = isa<BlockArgument>(memory)                    ? "global "
                      : memory.getDefiningOp<memref::GetGlobalOp>() ? "local "
                                                                    : "";
    return formatv("*({0}{1}{2} *)&{3}", space, access->getNumResults() ? "const " : "",
                   spellType(value), getElement(access));
  }

  template <typename Op>
  void writeMaskedLoad(Op load, function_ref<std::string(int64_t)> beyond) {
    SmallVector<Text, 0> lanes = forEachLane(load, [&](int64_t lane) {
      return Text{formatv("({0})({1} ? {2} : {3})", spell(getScalarType(load)),
                          getLane(load.getMask(), lane).at(Text::Atom),
                          getElement(load, beyond(lane)), getLane(load.getPassThru(), lane).code),
                  Text::Atom, getScalarType(load)};
    });
    declare(load, join(load, lanes).code);
  }

  template <typename Op>
  void writeMaskedStore(Op store, function_ref<std::string(int64_t)> beyond) {
    for (int64_t lane : llvm::seq(getLanes(store.getMask())))
      out << formatv("if ({0})\n  {1} = {2};\n", getLane(store.getMask(), lane).code,
                     getElement(store, beyond(lane)), getLane(store.getValueToStore(), lane).code);
  }

  /// Returns false for any other op.
  bool writeAccess(Operation *op) {
    auto next = [](int64_t lane) { return llvm::itostr(lane); };
    auto scattered = [&](Value offsets) {
      return [this, offsets](int64_t lane) { return getLane(offsets, lane).at(Text::Product); };
    };
    auto load = [&](auto read) {
      int64_t lanes = getLanes(read);
      std::optional<std::string> whole = getWhole(read, read);
      declare(read, whole ? *whole : formatv("vload{0}(0, &{1})", lanes, getElement(read)).str());
    };
    auto store = [&](auto write) {
      Value value = write.getValueToStore();
      if (std::optional<std::string> whole = getWhole(write, value))
        out << *whole << " = " << get(value).code << ";\n";
      else
        out << formatv("vstore{0}({1}, 0, &{2});\n", getLanes(value), get(value).code,
                       getElement(write));
    };
    bool isKnown = true;
    TypeSwitch<Operation *>(op)
        .Case<memref::LoadOp, vector::LoadOp>(load)
        .Case<memref::StoreOp, vector::StoreOp>(store)
        .Case([&](vector::MaskedLoadOp masked) { writeMaskedLoad(masked, next); })
        .Case([&](vector::MaskedStoreOp masked) { writeMaskedStore(masked, next); })
        .Case([&](vector::GatherOp gather) {
          writeMaskedLoad(gather, scattered(gather.getIndices()));
        })
        .Case([&](vector::ScatterOp scatter) {
          writeMaskedStore(scatter, scattered(scatter.getIndices()));
        })
        .Case<memref::AllocaOp, memref::GetGlobalOp>([&](auto array) {
          bool isShared = isa<memref::GetGlobalOp>(op);
          out << formatv("{0}{1} {2}[{3}] __attribute__((aligned({4})));\n",
                         isShared ? "local " : "", spell(array.getType().getElementType()),
                         name(array, isShared ? "shared" : "own"), array.getType().getNumElements(),
                         kDeviceAlignment);
        })
        .Default([&](Operation *) { isKnown = false; });
    return isKnown;
  }

  void writeElementwise(Operation *op) {
    bool isKnown = op->getNumResults() == 1 && op->getNumRegions() == 0;
    bool keepsInts = ranges.needsOnly32Bits(op) || isa<arith::IndexCastOp>(op);
    auto apply = [&](function_ref<Text(Value)> spellOperand) {
      auto operands = llvm::map_to_vector(op->getOperands(), [&](Value x) {
        return gpu::isWide(x) && !keepsInts ? widen(spellOperand(x)) : spellOperand(x);
      });
      std::optional<Text> text = spellOp(op, operands, getScalarType(op->getResult(0)), helpers);
      isKnown &= text.has_value();
      return text.value_or(Text{"", Text::Atom, getScalarType(op->getResult(0))});
    };
    if (Value result = isKnown ? op->getResult(0) : Value(); result && takesVectors(op))
      define(result, apply([&](Value x) { return get(x); }));
    else if (result)
      define(result, join(result, forEachLane(result, [&](int64_t lane) {
                            return apply([&](Value x) { return getLane(x, lane); });
                          })));
    if (!isKnown && !std::exchange(hasFailed, true))
      emitError(op->getLoc()) << "OpenCL C has no code for this '" << op->getName()
                              << "'; use simpler ops";
  }

  void writeOp(Operation *op) {
    if (hasFailed || writeAccess(op))
      return;
    TypeSwitch<Operation *>(op)
        .Case([&](scf::ForOp loop) { writeLoop(loop); })
        .Case([&](scf::IfOp branch) { writeBranch(branch); })
        .Case([&](scf::ExecuteRegionOp region) { writeBlock(region.getRegion().front(), {}); })
        .Case([&](arith::ConstantOp constant) { writeConstant(constant); })
        .Case([&](mlir::gpu::BlockIdOp id) { declare(id, "get_group_id(0)", "group"); })
        .Case([&](mlir::gpu::ThreadIdOp id) { declare(id, "get_local_id(0)", "item"); })
        .Case([&](mlir::gpu::BarrierOp) {
          out << "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";
        })
        .Case([&](func::CallOp fail) {
          if (fail.getCallee() != gpu::kFailFunction)
            return writeElementwise(op);
          out << formatv("atomic_cmpxchg({0}, 0, {1});\n", get(fail.getOperand(0)).code,
                         get(fail.getOperand(1)).code);
        })
        .Case([&](vector::BroadcastOp all) {
          alias(all, [&](int64_t) { return get(all.getSource()); });
        })
        .Case([&](vector::FromElementsOp all) {
          alias(all, [&](int64_t lane) { return get(all.getElements()[lane]); });
        })
        .Case([&](vector::ExtractOp one) {
          alias(one, [&](int64_t) { return getLane(one.getSource(), one.getStaticPosition()[0]); });
        })
        .Case([&](vector::ShuffleOp shuffle) {
          alias(shuffle, [&](int64_t lane) {
            int64_t from = shuffle.getMask()[lane], split = getLanes(shuffle.getV1());
            return from < split ? getLane(shuffle.getV1(), from)
                                : getLane(shuffle.getV2(), from - split);
          });
        })
        .Case([&](vector::ReductionOp any) {
          SmallVector<std::string> lanes;
          for (int64_t lane : llvm::seq(getLanes(any.getVector())))
            lanes.push_back(getLane(any.getVector(), lane).at(Text::Atom));
          declare(any, llvm::join(lanes, " | "));
        })
        .Default([&](Operation *) { writeElementwise(op); });
  }

  raw_indented_ostream out;
  Helpers &helpers;
  gpu::Ranges ranges;
  DenseMap<Value, Spelling> spellings;
  llvm::StringMap<int64_t> numNames;
  bool hasFailed = false;
};

} // namespace

FailureOr<std::string> writeSource(ModuleOp kernels, const DeviceCode &device, bool usesF64) {
  std::string body;
  llvm::raw_string_ostream stream(body);
  Helpers helpers;
  SymbolTable symbols(kernels);
  for (const DeviceCode::Kernel &kernel : device.kernels)
    if (failed(KernelWriter(stream, helpers)
                   .write(symbols.lookup<func::FuncOp>(kernel.name), kernel.threads)))
      return failure();

  std::string source = "#pragma OPENCL FP_CONTRACT OFF\n";
  if (usesF64)
    source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const std::string &helper : helpers)
    source += "\n" + helper;
  return source + body;
}

} // namespace tir::opencl
