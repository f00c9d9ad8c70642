// Writes kernels as C, with a variable for each value and a statement for each op.

#include "emitter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using llvm::formatv;

namespace {

constexpr StringLiteral kPrelude = R"(#include <stdint.h>
#include <tgmath.h>
#define BITS(To, x) ((union { __typeof__(x) from; To to; }){x}).to
#define ADDRESS(word) (void *)((word) << 8 >> 8) // The driver marks the device's addresses.
)";

/// `$0` is the first operand, `$u0` its unsigned value, and `$T` the type of the result.
const llvm::StringMap<StringRef> kFormats = {
    // clang-format off
    {"arith.addf", "$0 + $1"}, {"arith.subf", "$0 - $1"}, {"arith.mulf", "$0 * $1"},
    {"arith.divf", "$0 / $1"}, {"arith.remf", "fmod($0, $1)"}, {"arith.negf", "-$0"},
    {"arith.maximumf", "$0 > $1 || isnan($0) ? $0 : $1"}, {"arith.maxnumf", "fmax($0, $1)"},
    {"arith.minimumf", "$0 < $1 || isnan($0) ? $0 : $1"}, {"arith.minnumf", "fmin($0, $1)"},
    {"arith.addi", "$0 + $1"}, {"arith.subi", "$0 - $1"}, {"arith.muli", "$0 * $1"},
    {"arith.divsi", "$0 / $1"}, {"arith.divui", "$u0 / $u1"},
    {"arith.remsi", "$0 % $1"}, {"arith.remui", "$u0 % $u1"},
    {"arith.floordivsi", "$0 / $1 - ($0 % $1 && ($0 ^ $1) < 0)"},
    {"arith.ceildivsi", "$0 / $1 + ($0 % $1 && ($0 ^ $1) >= 0)"},
    {"arith.maxsi", "$0 > $1 ? $0 : $1"}, {"arith.maxui", "$u0 > $u1 ? $0 : $1"},
    {"arith.minsi", "$0 < $1 ? $0 : $1"}, {"arith.minui", "$u0 < $u1 ? $0 : $1"},
    {"arith.andi", "$0 & $1"}, {"arith.ori", "$0 | $1"}, {"arith.xori", "$0 ^ $1"},
    {"arith.shli", "$u0 << $1"}, {"arith.shrsi", "$0 >> $1"}, {"arith.shrui", "$u0 >> $1"},
    {"arith.select", "$0 ? $1 : $2"}, {"arith.bitcast", "BITS($T, $0)"},
    {"arith.index_cast", "$0"}, {"arith.extsi", "$0"}, {"arith.trunci", "$0"},
    {"arith.index_castui", "$u0"}, {"arith.extui", "$u0"}, {"arith.uitofp", "$u0"},
    {"arith.sitofp", "$0"}, {"arith.fptosi", "$0"}, {"arith.fptoui", "(uint64_t)$0"},
    {"arith.extf", "$0"}, {"arith.truncf", "$0"},
    {"math.absf", "fabs($0)"}, {"math.absi", "$0 < 0 ? -$0 : $0"}, {"math.powf", "pow($0, $1)"},
    {"math.sqrt", "sqrt($0)"}, {"math.rsqrt", "1 / sqrt($0)"}, {"math.fma", "$0 * $1 + $2"},
    {"math.exp", "exp($0)"}, {"math.log", "log($0)"}, {"math.tanh", "tanh($0)"},
    {"math.erf", "erf($0)"}, {"math.sin", "sin($0)"}, {"math.cos", "cos($0)"},
    {"math.floor", "floor($0)"}, {"math.ceil", "ceil($0)"}, {"math.roundeven", "nearbyint($0)"},
    {"memref.load", "$0[$1]"}, {"memref.store", "$1[$2] = $0"},
    {"memref.view", "($T)($0 + $1)"}, {"memref.reinterpret_cast", "$0"},
    {"gpu.block_id", "group"}, {"gpu.thread_id", "0"}, {"gpu.barrier", ""},
    {"func.call", "if (!*$0) *$0 = $1"}, {"func.return", "return"}, // The one call is of tir_fail.
    // clang-format on
};

/// In the order of MLIR's predicates.
constexpr StringRef kIntegerTests[] = {"$0 == $1",  "$0 != $1",  "$0 < $1",   "$0 <= $1",
                                       "$0 > $1",   "$0 >= $1",  "$u0 < $u1", "$u0 <= $u1",
                                       "$u0 > $u1", "$u0 >= $u1"};
constexpr StringRef kFloatTests[] = {"0",
                                     "$0 == $1",
                                     "$0 > $1",
                                     "$0 >= $1",
                                     "$0 < $1",
                                     "$0 <= $1",
                                     "islessgreater($0, $1)",
                                     "!isunordered($0, $1)",
                                     "!islessgreater($0, $1)",
                                     "!($0 <= $1)",
                                     "!($0 < $1)",
                                     "!($0 >= $1)",
                                     "!($0 > $1)",
                                     "$0 != $1",
                                     "isunordered($0, $1)",
                                     "1"};

unsigned getBits(Type type) {
  return type.isIndex() ? 64 : std::max(type.getIntOrFloatBitWidth(), 8u);
}

/// An i1 is 0 or -1, as a signed integer of one bit would be.
std::string spell(Type type) {
  if (auto memory = dyn_cast<MemRefType>(type))
    return spell(memory.getElementType()) + " *";
  return type.isF32()   ? "float"
         : type.isF64() ? "double"
                        : formatv("int{0}_t", getBits(type)).str();
}

class Writer {
public:
  explicit Writer(std::string &text) : out(text) {}

  void writeKernel(func::FuncOp kernel) {
    out << "\nstatic void " << kernel.getName() << "(int64_t group, const uint64_t *words) {\n";
    for (BlockArgument argument : kernel.getArguments())
      declare(argument,
              formatv(isa<MemRefType>(argument.getType()) ? "ADDRESS(words[{0}])" : "words[{0}]",
                      argument.getArgNumber()));
    write(kernel.getBody(), {});
    out << "}\n";
  }

  llvm::raw_string_ostream out;
  Operation *unknown = nullptr;

private:
  raw_ostream &line() { return out.indent(2 * depth); }
  std::string name(Value value) {
    return "v" + std::to_string(numbers.try_emplace(value, numbers.size()).first->second);
  }
  void declare(Value value, const std::string &text) {
    line() << spell(value.getType()) << " " << name(value) << " = " << text << ";\n";
  }

  /// All at once, since a loop may swap its variables.
  void assign(ValueRange variables, ValueRange values) {
    for (auto [variable, value] : llvm::zip(variables, values))
      line() << spell(value.getType()) << " next_" << name(variable) << " = " << name(value)
             << ";\n";
    for (Value variable : variables)
      line() << name(variable) << " = next_" << name(variable) << ";\n";
  }

  /// What the region yields goes to `results`.
  void write(Region &region, ValueRange results) {
    for (Operation &op : region.getOps())
      isa<scf::YieldOp>(op) ? assign(results, op.getOperands()) : write(&op);
  }

  void nest(const std::string &head, Region &region, ValueRange results) {
    line() << head << "{\n";
    ++depth;
    write(region, results);
    --depth;
    line() << "}\n";
  }

  void writeStructure(Operation *op) {
    for (Value result : op->getResults())
      declare(result, "0");
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (auto [variable, first] : llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs()))
        declare(variable, name(first));
      nest(formatv("for (int64_t {0} = {1}; {0} < {2}; {0} += {3}) ", name(loop.getInductionVar()),
                   name(loop.getLowerBound()), name(loop.getUpperBound()), name(loop.getStep())),
           loop.getRegion(), loop.getRegionIterArgs());
      return assign(loop.getResults(), loop.getRegionIterArgs());
    }
    auto branch = dyn_cast<scf::IfOp>(op);
    nest(branch ? "if (" + name(branch.getCondition()) + ") " : "", op->getRegion(0),
         op->getResults());
    if (branch && branch.elseBlock())
      nest("else ", branch.getElseRegion(), op->getResults());
  }

  void writeFormat(Operation *op, StringRef format) {
    std::string text;
    while (!format.empty()) {
      if (format.consume_front("$T")) {
        text += spell(op->getResultTypes().front());
      } else if (bool isUnsigned = format.consume_front("$u");
                 isUnsigned || format.consume_front("$")) {
        Value operand = op->getOperand(format.front() - '0');
        StringRef mask = operand.getType().isInteger(1) ? " & 1" : "";
        text += isUnsigned
                    ? formatv("(u{0})({1}{2})", spell(operand.getType()), name(operand), mask).str()
                    : name(operand);
        format = format.drop_front();
      } else {
        text += format.front();
        format = format.drop_front();
      }
    }
    if (op->getNumResults() == 0)
      line() << text << ";\n";
    else
      declare(op->getResult(0),
              op->getResultTypes().front().isInteger(1) ? "-((" + text + ") & 1)" : text);
  }

  void writeConstant(arith::ConstantOp constant) {
    if (auto integer = dyn_cast<IntegerAttr>(constant.getValue()))
      return declare(constant, llvm::itostr(integer.getValue().getSExtValue()));
    APInt bits = cast<FloatAttr>(constant.getValue()).getValue().bitcastToAPInt();
    declare(constant, formatv("BITS({0}, (uint{1}_t){2:x})", spell(constant.getType()),
                              bits.getBitWidth(), bits.getZExtValue()));
  }

  void write(Operation *op) {
    auto isKnown = [](Type type) {
      Type element = getElementTypeOrSelf(type);
      return element.isIntOrIndex() || element.isF32() || element.isF64();
    };
    if (unknown || !llvm::all_of(op->getResultTypes(), isKnown)) {
      unknown = unknown ? unknown : op;
      return;
    }
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::ForOp, scf::IfOp, scf::ExecuteRegionOp>([&](auto) { writeStructure(op); })
        .Case([&](arith::ConstantOp constant) { writeConstant(constant); })
        .Case([&](arith::CmpIOp test) { writeFormat(op, kIntegerTests[int(test.getPredicate())]); })
        .Case([&](arith::CmpFOp test) { writeFormat(op, kFloatTests[int(test.getPredicate())]); })
        .Case([&](memref::AllocaOp stack) {
          line() << spell(stack.getType().getElementType()) << " " << name(stack) << "["
                 << stack.getType().getNumElements() << "];\n";
        })
        .Default([&](Operation *) {
          if (auto format = kFormats.find(op->getName().getStringRef()); format != kFormats.end())
            return writeFormat(op, format->second);
          unknown = op;
        });
  }

  DenseMap<Value, size_t> numbers;
  int depth = 1;
};

} // namespace

LogicalResult writeC(ModuleOp kernels, tir::DeviceCode &device) {
  Writer writer(device.code);
  writer.out << kPrelude;
  for (const tir::DeviceCode::Kernel &kernel : device.kernels)
    writer.writeKernel(kernels.lookupSymbol<func::FuncOp>(kernel.name));
  writer.out << "\nvoid (*const kernels[])(int64_t, const uint64_t *) = {\n";
  for (const tir::DeviceCode::Kernel &kernel : device.kernels)
    writer.out << "  " << kernel.name << ",\n";
  writer.out << "};\n";
  if (!writer.unknown)
    return success();
  return emitError(writer.unknown->getLoc())
         << "mycompiler has no C for this '" << writer.unknown->getName()
         << "'; compute in f32 or f64";
}
