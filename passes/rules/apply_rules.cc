// Schedules each block by the first of the target's rules that suits it.

#include <map>

#include "llvm/ADT/StringExtras.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/verify.h"
#include "ir/gpu/distribution.h"
#include "ir/tir/assertion.h"
#include "passes/kernel/checks.h"
#include "passes/rules/passes.h"
#include "passes/rules/placement.h"
#include "passes/rules/rule.h"
#include "support/remarks.h"
#include "support/statistics.h"

namespace tir {
using namespace mlir;

#define GEN_PASS_DEF_TIRAPPLYRULES
#include "passes/rules/passes.h.inc"

namespace {

struct RegisteredRule {
  Rule apply;
  RuleOptions options;
};

} // namespace

static std::map<std::string, RegisteredRule> &getRules() {
  static std::map<std::string, RegisteredRule> rules;
  return rules;
}

void registerRule(StringRef name, Rule rule, RuleOptions options) {
  getRules()[name.str()] = {std::move(rule), options};
}

/// A tuner may pass over the first rules, but not over all that are worth their while.
static ArrayRef<std::string> chooseRules(Schedule &schedule, BlockOp block,
                                         const TargetDescription &target) {
  std::vector<int64_t> firsts;
  for (auto [position, name] : llvm::enumerate(target.rules))
    if (auto rule = getRules().find(name); block.getCombiner() && rule != getRules().end() &&
                                           rule->second.options.isTunedForReductions)
      firsts.push_back(int64_t(position));
  return ArrayRef(target.rules).drop_front(schedule.choose(block, "rule", 0, firsts));
}

static LogicalResult scheduleBlock(Schedule &schedule, BlockOp block, TargetDescription target) {
  static constexpr int64_t kMaxTunedThreads = 256;
  if (failed(verifyAnnotations(block)))
    return failure();
  if (std::optional<GpuDescription> &gpu = target.gpu)
    gpu->preferredThreads =
        schedule.choose(block, "threads", gpu->preferredThreads,
                        getDoublings(gpu->warpSize, std::min(gpu->maxThreads, kMaxTunedThreads)));
  std::optional<std::string> asked(kRule.take(block).value_or(std::nullopt));
  for (const std::string &name : asked ? ArrayRef(*asked) : chooseRules(schedule, block, target)) {
    auto rule = getRules().find(name);
    if (rule == getRules().end())
      return block.emitError(asked ? "annotation 'tir.rule' on" : "the target, for")
             << " block \"" << block.getName() << "\" names the unknown rule '" << name
             << "'; the rules are " << llvm::join(llvm::make_first_range(getRules()), ", ");
    MatchFailure reason = rule->second.apply(schedule, block, target);
    if (!reason) {
      countStatistic("blocks scheduled as " + name);
      return success();
    }
    if (asked)
      return block.emitError("annotation 'tir.rule' on block \"")
             << block.getName() << "\" names the rule '" << name << "', but " << *reason;
    if (rule->second.options.isLastToVectorize && block.getCombiner())
      remarkMissed(block, "vectors", "block \"{0}\" is not vectorised: {1}", block.getName(),
                   *reason);
  }
  return success();
}

namespace {

/// Goes through the blocks that have no schedule, in order, while rules move, erase and add them.
class BlockQueue : public RewriterBase::Listener {
public:
  BlockQueue(Schedule &schedule, const TargetDescription &target)
      : schedule(schedule), target(target), outerListener(schedule.setListener(this)) {}
  ~BlockQueue() override { schedule.setListener(outerListener); }

  /// The next block of this turn or an earlier one that has not been taken, or null.
  BlockOp take(int turn) {
    // A rule may add a block among those that were passed, so the search starts over at the end.
    for (int search = 0; search < 2; ++search, passed.clear())
      if (BlockOp block = resume(turn))
        return block;
    return {};
  }

private:
  /// Reducing blocks go first and transforms next, and both take their neighbours along.
  static int getTurn(BlockOp block) {
    return block.getCombiner() ? 0 : block.isTransform() ? 1 : 2;
  }

  BlockOp resume(int turn) {
    Block *body = schedule.getFunction().getBody();
    while (!passed.empty() && (!passed.back() || passed.back()->getBlock() != body))
      passed.pop_back();
    for (auto op = passed.empty() ? body->begin() : std::next(passed.back()->getIterator());
         op != body->end(); ++op) {
      if (BlockOp block = takeFrom(*op, turn))
        return block;
      positions[&*op] = passed.size();
      passed.push_back(&*op);
    }
    return {};
  }

  /// It takes blocks outside all loops, or for a GPU, outside all those that will be launches.
  BlockOp takeFrom(Operation &statement, int turn) {
    if (auto block = dyn_cast<BlockOp>(statement))
      return !block.getVectorAxis() && !kThreads.isOn(block) && getTurn(block) <= turn &&
                     taken.insert(block).second
                 ? block
                 : BlockOp();
    if (target.gpu && statement.getNumRegions() > 0 && staysOnHost(&statement))
      for (Region &region : statement.getRegions())
        for (Operation &inner : region.getOps())
          if (BlockOp block = takeFrom(inner, turn))
            return block;
    return {};
  }

  void notifyOperationErased(Operation *op) override {
    if (size_t position = positions.lookup(op); position < passed.size() && passed[position] == op)
      passed[position] = nullptr;
    taken.erase(op);
    if (outerListener)
      outerListener->notifyOperationErased(op);
  }

  Schedule &schedule;
  const TargetDescription &target;
  RewriterBase::Listener *outerListener;
  /// The statements of the function in which nothing was left to take, or null for those erased
  /// since. The search goes on after the last of them that still stands there.
  SmallVector<Operation *> passed;
  DenseMap<Operation *, size_t> positions;
  DenseSet<Operation *> taken;
};

} // namespace

LogicalResult applyRules(Schedule &schedule, const TargetDescription &target) {
  FactCount facts(schedule.getFunction());
  auto inUse = facts.use();
  BlockQueue queue(schedule, target);
  for (int turn : {0, 1, 2})
    while (BlockOp block = queue.take(turn))
      if (failed(scheduleBlock(schedule, block, target)))
        return failure();
  return success();
}

namespace {

struct TirApplyRules : impl::TirApplyRulesBase<TirApplyRules> {
  void runOnOperation() override {
    FailureOr<TargetDescription> target = TargetDescription::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    for (FuncOp function : getOperation().getOps<FuncOp>()) {
      Schedule schedule(function);
      if (failed(checkAccesses(function)) || failed(applyRules(schedule, *target)))
        return signalPassFailure();
    }
  }
};

} // namespace
} // namespace tir
