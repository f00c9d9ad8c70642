// Which points of a block's box each thread of a group runs.

#include "ir/gpu/distribution.h"

#include "llvm/Support/FormatVariadic.h"

#include "ir/tir/queries.h"

using namespace mlir;

namespace tir {

/// From the smallest stride up.
static SmallVector<Digit, 4> getDigitsAlong(ArrayRef<Digit> digits, int64_t axis) {
  auto along = llvm::filter_to_vector<4>(
      digits, [&](Digit digit) { return digit.axis == axis && digit.count > 1; });
  llvm::sort(along, [](Digit a, Digit b) { return a.stride < b.stride; });
  return along;
}

static std::optional<Distribution> readMark(BlockOp block) {
  auto lists = kThreads.get(block).value_or(std::nullopt);
  if (!lists || llvm::any_of(*lists, [](const auto &list) { return list.size() != 3; }))
    return std::nullopt;
  return Distribution{llvm::map_to_vector<4>(
      *lists, [](const auto &list) { return Digit{list[0], list[1], list[2]}; })};
}

std::optional<Distribution> Distribution::ofMark(BlockOp block) {
  std::optional<Distribution> mark = readMark(block);
  return mark && !mark->findFault(block) ? mark : std::nullopt;
}

std::optional<Distribution> Distribution::of(BlockOp block) {
  std::optional<Distribution> mark = ofMark(block);
  ForOp launch = mark ? getLaunch(block) : ForOp();
  if (!launch || getThreadLoop(block))
    return std::nullopt;
  if (int64_t copies = llvm::divideCeilSigned(tir::countThreads(launch), mark->countThreads());
      copies > 1)
    mark->digits.push_back({Digit::kIdle, copies});
  return mark;
}

std::optional<std::string> Distribution::findFaultOfMark(BlockOp block) {
  if (std::optional<Distribution> mark = readMark(block))
    return mark->findFault(block);
  if (kThreads.isOn(block))
    return "each digit needs an axis, a count and a stride";
  return std::nullopt;
}

std::optional<std::string> Distribution::findFault(BlockOp block) const {
  SmallVector<AxisAttr> axes = block.getAxes();
  int64_t threads = 1;
  for (Digit digit : digits) {
    if (digit.axis >= std::ssize(axes))
      return llvm::formatv("there is no axis number {0}", digit.axis);
    if (digit.count < 1 || digit.count > kMaxThreads || (threads *= digit.count) > kMaxThreads)
      return llvm::formatv("the counts must multiply to between 1 and {0} threads", kMaxThreads);
    if (digit.stride < 1 || digit.stride > kMaxSpan / digit.count)
      return llvm::formatv("a count times its stride is from 1 to {0}", kMaxSpan);
  }
  for (auto [position, axis] : llvm::enumerate(axes)) {
    int64_t reach = 1;
    for (Digit digit : getDigitsAlong(digits, position)) {
      if (digit.stride % reach != 0)
        return llvm::formatv("along '{0}' the stride {1} must be a multiple of {2}, which the "
                             "digit with the next smaller stride spans",
                             axis.getVar().str(), digit.stride, reach);
      reach = digit.stride * digit.count;
    }
  }
  return std::nullopt;
}

void Distribution::attachTo(BlockOp block) const {
  std::vector<std::vector<int64_t>> lists;
  for (Digit digit : digits)
    lists.push_back({digit.axis, digit.count, digit.stride});
  (void)kThreads.set(block, lists);
}

int64_t Distribution::countThreads() const {
  return llvm::product_of(llvm::map_range(digits, [](Digit digit) { return digit.count; }));
}

int64_t Distribution::countThreadsAlong(int64_t axis) const {
  return Distribution{getDigitsAlong(digits, axis)}.countThreads();
}

int64_t Distribution::getSpan(int64_t axis) const {
  SmallVector<Digit, 4> along = getDigitsAlong(digits, axis);
  return along.empty() ? 1 : along.back().stride * along.back().count;
}

int64_t Distribution::getRun(int64_t axis) const {
  SmallVector<Digit, 4> along = getDigitsAlong(digits, axis);
  return along.empty() ? INT64_MAX : along.front().stride;
}

Expr Distribution::countOwn(int64_t axis, Expr extent) const {
  return ceilDiv(extent, getSpan(axis)) * (getSpan(axis) / countThreadsAlong(axis));
}

Expr Distribution::getDistance(int64_t axis, Expr own) const {
  Expr distance = own.withValue(0);
  int64_t reach = 1;
  for (Digit digit : getDigitsAlong(digits, axis)) {
    distance = distance + mod(own, digit.stride / reach) * reach;
    own = floorDiv(own, digit.stride / reach);
    reach = digit.stride * digit.count;
  }
  return distance + own * reach;
}

Expr Distribution::getFirst(int64_t axis, Expr thread) const {
  Expr first = thread.withValue(0);
  for (Digit digit : digits) {
    if (digit.axis == axis)
      first = first + mod(thread, digit.count) * digit.stride;
    thread = floorDiv(thread, digit.count);
  }
  return first;
}

Distribution Distribution::rename(ArrayRef<int64_t> axes) const {
  Distribution renamed;
  for (Digit digit : digits) {
    if (digit.count == 1)
      continue;
    if (digit.axis == Digit::kIdle || (digit.axis = axes[digit.axis]) == Digit::kIdle)
      digit.stride = 1;
    Digit *last = renamed.digits.empty() ? nullptr : &renamed.digits.back();
    if (last && last->axis == digit.axis &&
        (digit.axis == Digit::kIdle || digit.stride == last->stride * last->count))
      last->count *= digit.count;
    else
      renamed.digits.push_back(digit);
  }
  return renamed;
}

bool hasDistributedBlock(Operation *statement) {
  return findOp(statement,
                [](BlockOp block) { return kThreads.isOn(block) && !getThreadLoop(block); });
}

int64_t getAxisPosition(BlockOp block, Expr axis) {
  for (auto [position, own] : llvm::enumerate(block.getAxes()))
    if (own.getVar() == axis)
      return position;
  return Digit::kIdle;
}

std::optional<int64_t> getExtentBound(BlockOp block, int64_t axis) {
  Expr extent = block.getAxes()[axis].getExtent();
  std::optional<int64_t> bound = extent.getConstant();
  if (!bound)
    bound = getAnalyzerAt(block).getConstantUpperBound(extent);
  return bound ? std::optional(std::max<int64_t>(*bound, 0)) : std::nullopt;
}

bool isMultipleOf(Expr extent, int64_t size) {
  if (extent.getKind() == Expr::Kind::Min || extent.getKind() == Expr::Kind::Max)
    return llvm::all_of(extent.getOperands(), [&](Expr x) { return isMultipleOf(x, size); });
  return mod(extent, size).is(0);
}

} // namespace tir
