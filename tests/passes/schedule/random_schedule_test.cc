// Applies random primitives to random kernels: each step is refused, or keeps the result and the
// effects. In some tests, hazards are planted between the steps.
// TIR_TEST_CASES sets the number of cases, and TIR_TEST_SEED the first.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
#include <set>
#include <utility>

#include "gtest/gtest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"

#include "driver/host_program.h"
#include "driver/registry.h"
#include "ir/tir/effects.h"
#include "ir/tir/scope.h"
#include "passes/kernel/checks.h"
#include "passes/rules/rule.h"
#include "runtime/module/context.h"
#include "runtime/tensor.h"
#include "tests/passes/schedule/interpreter.h"
#include "tests/passes/schedule/random_hazard.h"
#include "tests/passes/schedule/random_kernel.h"
#include "tests/passes/schedule/random_step.h"

namespace tir::testing {
namespace {
using namespace mlir;

/// How often a step was tried and taken, and of the latter how often the kernel had a dynamic size,
/// a ragged tile or an observable effect, or afterwards needed a bounds check that it had not
/// needed before.
struct Count {
  int tried = 0, taken = 0, dynamic = 0, ragged = 0, effects = 0, unproved = 0;
};
using Counts = std::map<std::string, Count>;

bool hasRaggedTile(FuncOp function) {
  bool found = false;
  function.walk([&](BlockOp block) {
    for (AxisAttr axis : block.getAxes())
      found |= block->getParentOfType<ForOp>() && axis.getEnd().getKind() == Expr::Kind::Min;
  });
  return found;
}

std::string print(FuncOp function) {
  std::string text;
  llvm::raw_string_ostream os(text);
  function->print(os, OpPrintingFlags().assumeVerified().useLocalScope());
  return text;
}

bool matches(double expected, double actual) { return std::isnan(expected) || expected == actual; }

/// The elements as they lie in memory. Those that are unwritten get some other value.
std::string encode(const Array &array) {
  std::string bytes;
  unsigned width = array.elementType.getIntOrFloatBitWidth();
  for (double element : array.elements) {
    double value = std::isnan(element) ? 77 : element;
    auto bits = static_cast<uint64_t>(static_cast<int64_t>(value));
    if (array.elementType.isFloat())
      bits = FloatAttr::get(array.elementType, value).getValue().bitcastToAPInt().getZExtValue();
    bytes.append(reinterpret_cast<const char *>(&bits), width / 8);
  }
  return bytes;
}

double decode(Type type, const char *bytes) {
  unsigned width = type.getIntOrFloatBitWidth();
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, width / 8);
  if (auto real = dyn_cast<FloatType>(type))
    return APFloat(real.getFloatSemantics(), APInt(width, bits)).convertToDouble();
  return static_cast<double>(llvm::SignExtend64(bits, width));
}

DLDataType getDataType(Type type) {
  DLDataTypeCode code = type.isUnsignedInteger() ? kDLUInt : kDLInt;
  if (type.isFloat())
    code = type.isBF16() ? kDLBfloat : kDLFloat;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(type.getIntOrFloatBitWidth()), 1};
}

/// Whether the compiled kernel turns the inputs into the outputs, with the interpreter's effects.
/// Its externals add their names to `trace`.
bool computes(const TirFunction &kernel, const Outcome &outcome, std::vector<std::string> &trace,
              std::string &error) {
  static runtime::Context context(/*threads=*/2);
  trace.clear();
  context.setPrinter([&](std::string_view line) { trace.emplace_back(line, 0, line.find(':')); });
  ArrayRef<Array> arguments = outcome.arguments;
  std::vector<std::string> data(arguments.size());
  std::vector<DLTensor> inputs, outputs;
  for (auto [position, array, bytes] : llvm::enumerate(arguments, data)) {
    bool isInput = static_cast<int64_t>(position) < kernel.num_inputs;
    bytes = encode(array);
    if (!isInput)
      bytes.assign(bytes.size(), 'M');
    (isInput ? inputs : outputs)
        .push_back(runtime::denseView(bytes.data(), getDataType(array.elementType), array.shape));
  }
  runtime::Status status = context.call(kernel, inputs, outputs);
  // The pipeline may drop a let whose result is unused.
  if (StringRef(outcome.failure).starts_with(kFailingLet) &&
      !StringRef(status.message()).ends_with(outcome.failure))
    return true;
  if (status.ok() != outcome.failure.empty() ||
      !llvm::equal(trace, outcome.trace, [](auto &name, auto &x) { return name == x.name; })) {
    error += "the effects are " + llvm::join(trace, ", ") + "; " + status.message() + "\n";
    return false;
  }
  if (!status.ok())
    return true;
  return llvm::equal(arguments, data, [](const Array &array, const std::string &bytes) {
    return llvm::all_of(llvm::seq(array.elements.size()), [&](size_t position) {
      const char *actual = &bytes[position * getElementBytes(array.elementType)];
      return matches(array.elements[position], decode(array.elementType, actual));
    });
  });
}

struct Options {
  bool compiles = false, hasHazards = false, forGpu = false;
};

class Case {
public:
  Case(MLIRContext &context, int64_t seed, Counts &counts)
      : context(context), random(seed), counts(counts),
        handler(&context, [this](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
            errors += diagnostic.str() + "\n";
        }) {}

  void run(Options options) {
    text = makeRandomKernel(random) + kHazardCallees.str();
    module = parseSourceString<ModuleOp>(text, &context);
    ASSERT_TRUE(module) << explain();
    function = *module->getOps<FuncOp>().begin();
    hasHazards = options.hasHazards;
    ASSERT_NO_FATAL_FAILURE(start(hasHazards ? random.between(1, 5) : 0));
    // A GPU's rules take only the blocks that no step has touched.
    if (!options.forGpu || random.chance(30))
      ASSERT_NO_FATAL_FAILURE(takeSteps());
    for (const Reference &reference : references)
      ASSERT_NO_FATAL_FAILURE(compare(reference));
    if (options.forGpu)
      ASSERT_NO_FATAL_FAILURE(mapToGpu());
    if (options.compiles)
      compileAndCompare(options.forGpu ? Pipeline::Reference : Pipeline::Compile);
  }

private:
  struct Reference {
    Point sizes;
    std::string label;
    Outcome outcome;
  };

  std::string explain() const {
    return errors + "after " + step + "\nfrom " + before + "\nto " + text;
  }

  /// Makes the kernel as it then is the one that later steps are compared with.
  void start(int64_t hazards) {
    for (; hazards > 0; --hazards)
      plantHazard(function, random);
    text = print(function);
    ASSERT_TRUE(succeeded(verify(*module)) && succeeded(checkBounds(function)) &&
                succeeded(checkRaces(function)))
        << "planting " << explain();
    text = print(function);
    isProved = !StringRef(text).contains("checked");
    computeReferences();
  }

  void computeReferences() {
    references.clear();
    int64_t other = random.between(1, 4);
    std::vector<std::pair<int64_t, int64_t>> sizes = {{7, random.between(2, 8)},
                                                      {random.between(2, kMaxSize), 5},
                                                      {0, other},
                                                      {other, 0},
                                                      {1, 1}};
    sizes.resize(function.getSymbols().empty() ? 1 : sizes.size());
    for (auto [n, m] : sizes) {
      Point point = {{Expr::symbol(&context, "n"), n}, {Expr::symbol(&context, "m"), m}};
      Outcome outcome = interpret(function, point, /*backwards=*/false);
      ASSERT_EQ(outcome.fault, "") << explain();
      references.push_back(
          {point, ("n = " + Twine(n) + ", m = " + Twine(m) + "\n").str(), outcome});
    }
  }

  void takeSteps() {
    Schedule schedule(function);
    for (int64_t tries = random.between(0, 24); tries > 0; --tries) {
      if (hasHazards && random.chance(15)) {
        ASSERT_NO_FATAL_FAILURE(start(1));
        schedule.forgetNames();
      }
      Choice choice(schedule, random);
      const Primitive &primitive = pickPrimitive(choice);
      bool accepted = succeeded(primitive.apply(choice));
      noteStep(primitive.name);
      ASSERT_NO_FATAL_FAILURE(checkNames(schedule.getNames()));
      if (accepted)
        ASSERT_NO_FATAL_FAILURE(checkStep());
      else
        ASSERT_TRUE(text == before) << "a refusal changed the function " << explain();
    }
    if (!random.chance(35))
      return;
    TargetDescription target = {.rules = {"contraction", "reduction", "elementwise", "fallback"},
                                .vectorBytes = random.oneOf({16, 32, 64}),
                                .vectorRegisters = random.oneOf({16, 32}),
                                .hasFma = random.chance(50),
                                .l1Bytes = random.oneOf({256, 32 << 10}),
                                .l2Bytes = random.oneOf({1024, 512 << 10})};
    ASSERT_TRUE(succeeded(applyRules(schedule, target))) << explain();
    noteStep("rules");
    ASSERT_NO_FATAL_FAILURE(checkNames(schedule.getNames()));
    checkStep();
  }

  void noteStep(StringRef name) {
    step = name;
    ++counts[step].tried;
    before = std::exchange(text, print(function));
  }

  /// The index that the steps keep must answer as one that reads the function anew.
  void checkNames(NameIndex &kept) {
    NameIndex fresh(function);
    function.walk([&](Operation *op) {
      if (auto block = dyn_cast<BlockOp>(op))
        everUsed.insert({NameIndex::Blocks, block.getName()});
      for (auto [variable, range] : getBoundVariables(op))
        everUsed.insert({NameIndex::Symbols, variable.getName()});
    });
    for (auto [kind, name] : everUsed) {
      ASSERT_TRUE(std::ranges::is_permutation(kept.find(kind, name), fresh.find(kind, name)))
          << name.str() << " " << explain();
      ASSERT_EQ(kept.findUnused(kind, name), fresh.findUnused(kind, name)) << explain();
    }
  }

  void checkStep() {
    Count &count = counts[step];
    ++count.taken;
    count.dynamic += !function.getSymbols().empty();
    count.ragged += hasRaggedTile(function);
    count.effects += isObservable(function);
    ASSERT_TRUE(succeeded(verify(*module))) << explain();
    OwningOpRef<ModuleOp> reparsed =
        parseSourceString<ModuleOp>(text, ParserConfig(&context, /*verifyAfterParse=*/false));
    ASSERT_TRUE(reparsed) << explain();
    FuncOp copy = *reparsed->getOps<FuncOp>().begin();
    ASSERT_TRUE(print(copy) == text) << "the text does not read back " << explain();
    ASSERT_TRUE(succeeded(checkBounds(copy)) && succeeded(checkRaces(copy))) << explain();
    if (isProved && StringRef(print(copy)).contains("checked")) {
      isProved = false;
      ++count.unproved;
    }
    compare(random.pick(references));
  }

  void compare(const Reference &reference) {
    Outcome outcome = interpret(function, reference.sizes, /*backwards=*/true);
    ASSERT_EQ(outcome.fault, "") << reference.label << explain();
    const Outcome &wanted = reference.outcome;
    // A let is dropped with a result that is unused, and the call then goes on.
    bool goesOn =
        StringRef(wanted.failure).starts_with(kFailingLet) && outcome.failure != wanted.failure;
    ArrayRef<Event> trace = outcome.trace;
    auto isSame = [](const Event &a, const Event &b) {
      return a.name == b.name && llvm::equal(a.elements, b.elements, matches);
    };
    ASSERT_TRUE(
        llvm::equal(wanted.trace, goesOn ? trace.take_front(wanted.trace.size()) : trace, isSame))
        << "the effects differ at " << reference.label << explain();
    ASSERT_TRUE(goesOn || outcome.failure.empty() == wanted.failure.empty())
        << "'" << wanted.failure << "' became '" << outcome.failure << "' at " << reference.label
        << explain();
    if (!wanted.failure.empty())
      return;
    for (auto [expected, actual] : llvm::zip_equal(wanted.arguments, outcome.arguments))
      ASSERT_TRUE(llvm::equal(expected.elements, actual.elements, matches))
          << "the result differs at " << reference.label << explain();
  }

  void mapToGpu() {
    PassManager passes(&context);
    ASSERT_TRUE(succeeded(parsePassPipeline(
        "tir-set-target{target=cuda},tir-apply-rules,tir-map-to-gpu,tir-distribute", passes)));
    bool works = succeeded(passes.run(*module));
    noteStep("mapping to a GPU");
    ASSERT_TRUE(works) << explain();
  }

  void compileAndCompare(Pipeline pipeline) {
    noteStep("compiling");
    before.clear();
    std::vector<std::string> trace;
    auto tick = [&](std::span<const DLTensor>, std::span<const DLTensor> outputs) {
      *static_cast<int64_t *>(outputs.front().data) = llvm::count(trace, "tick");
      trace.emplace_back("tick");
      return runtime::Status();
    };
    std::shared_ptr<const runtime::Module> program =
        compileForHost(*module, pipeline, {{"tick", tick}});
    ASSERT_TRUE(program) << explain();
    const TirFunction &kernel = **program->function("kernel");
    for (const Reference &reference : references)
      ASSERT_TRUE(computes(kernel, reference.outcome, trace, errors))
          << "the result differs at " << reference.label << explain();
    ++counts[step].taken;
  }

  MLIRContext &context;
  Random random;
  Counts &counts;
  ScopedDiagnosticHandler handler;
  OwningOpRef<ModuleOp> module;
  FuncOp function;
  std::vector<Reference> references;
  std::set<std::pair<NameIndex::Kind, StringRef>> everUsed;
  std::string step = "no step", before, text, errors;
  bool isProved = true, hasHazards = false;
};

Counts runCases(int64_t usualCount, Options options) {
  [[maybe_unused]] static bool registered = (registerPasses(), true);
  llvm::EnablePrettyStackTrace();
  DialectRegistry registry;
  registerDialects(registry);
  Counts counts;
  std::optional<MLIRContext> context;
  for (int64_t seed : getSeeds(usualCount)) {
    // A context never frees an expression.
    if (!context || seed % 200 == 0)
      context.emplace(registry, MLIRContext::Threading::DISABLED).loadAllAvailableDialects();
    std::string label = "TIR_TEST_SEED=" + std::to_string(seed);
    llvm::PrettyStackTraceString onCrash(label.c_str());
    SCOPED_TRACE(label);
    Case(*context, seed, counts).run(options);
  }
  const char *row = "{0,-20} {1,7} {2,7} {3,7} {4,7} {5,7} {6,8}\n";
  std::cout << llvm::formatv(row, "step", "tried", "taken", "dynamic", "ragged", "effects",
                             "unproved")
                   .str();
  for (const auto &[name, x] : counts)
    std::cout << llvm::formatv(row, name, x.tried, x.taken, x.dynamic, x.ragged, x.effects,
                               x.unproved)
                     .str();
  return counts;
}

TEST(RandomSchedule, Interpreted) {
  constexpr int64_t kCases = 1000;
  Counts counts = runCases(kCases, {});
  if (std::cmp_less(getSeeds(kCases).size(), kCases))
    return;
  // A primitive that refused everything would keep every result.
  for (const Primitive &primitive : getPrimitives()) {
    SCOPED_TRACE(primitive.name.str());
    const Count &count = counts[primitive.name.str()];
    EXPECT_GT(count.taken * 10, count.tried);
    EXPECT_GT(count.dynamic, 0);
    EXPECT_GT(count.ragged, 0);
  }
}

TEST(RandomSchedule, Compiled) { runCases(40, {.compiles = true}); }

TEST(RandomHazards, Interpreted) {
  constexpr int64_t kCases = 800;
  Counts counts = runCases(kCases, {.hasHazards = true});
  if (std::cmp_less(getSeeds(kCases).size(), kCases))
    return;
  for (const Primitive &primitive : getPrimitives())
    EXPECT_GT(counts[primitive.name.str()].effects, 0) << primitive.name.str();
}

TEST(RandomHazards, Compiled) { runCases(40, {.compiles = true, .hasHazards = true}); }

TEST(RandomHazards, MappedToGpu) {
  runCases(40, {.compiles = true, .hasHazards = true, .forGpu = true});
}

} // namespace
} // namespace tir::testing
