// Branches, calls and exits.

#include <cstring>

#include "tests/gpu/simulator/group.h"

namespace simulator {
namespace {

void jump(Warp &warp, Mask lanes, size_t target) {
  if (lanes == warp.running)
    warp.next = target;
  else
    warp.suspend(lanes, target, Path::Ready);
}

template <typename GetTarget>
void jumpApart(Warp &warp, GetTarget getTarget) {
  forEachLane(warp.active,
              [&](int lane) { warp.suspend(Mask{1} << lane, getTarget(lane), Path::Ready); });
}

void branchByIndex(Warp &warp, const Instruction &op) {
  jumpApart(warp, [&](int lane) {
    auto index = uint32_t(warp.get(op.operands[0])[lane]);
    expect(index < op.operands[1].parts.size(), "the index has no label");
    return op.operands[1].parts[index].constant;
  });
}

/// `call (results), function, (arguments)`, where either list may be missing.
const Function &passValues(Warp &warp, Mask lanes, const Instruction &call, bool isReturning) {
  auto callee =
      std::ranges::find_if(call.operands, [](const Operand &x) { return !x.name.empty(); });
  expect(callee != call.operands.end(), "the simulator lacks indirect calls");
  const Function &function = warp.group.module.functions.at(callee->name);
  const std::vector<Variable> &own = isReturning ? function.results : function.parameters;
  for (size_t i = 0; i < own.size(); ++i) {
    forEachLane(lanes, [&](int lane) {
      auto find = [&](uint64_t at) {
        return findBytes(warp, lane, Space::Local, at, own[i].bytes);
      };
      uint8_t *inner = find(own[i].address);
      uint8_t *outer = find(callee[isReturning ? -1 : 1].parts[i].constant);
      std::memcpy(isReturning ? outer : inner, isReturning ? inner : outer, own[i].bytes);
    });
  }
  return function;
}

void call(Warp &warp, const Instruction &op) {
  const Function &callee = passValues(warp, warp.active, op, /*isReturning=*/false);
  // A function ends with a ret, whose operand is the register for the place to return to.
  warp.set(warp.group.module.code[callee.end - 1].operands[0], [&](int) { return warp.next; });
  jump(warp, warp.active, callee.start);
}

void exitLanes(Warp &warp, const Instruction &) {
  warp.live &= ~warp.active;
  warp.running &= ~warp.active;
  warp.wake(Path::Gathering);
  ++warp.group.numEvents;
  if (!warp.live)
    releaseBarriers(warp.group);
}

void returnToCaller(Warp &warp, const Instruction &op) {
  jumpApart(warp, [&](int lane) {
    size_t target = warp.get(op.operands[0])[lane];
    passValues(warp, Mask{1} << lane, warp.group.module.code[target - 1], /*isReturning=*/true);
    return target;
  });
}

} // namespace

Handler findControl(const Instruction &op) {
  static const std::map<std::string, Handler> kHandlers = {
      {"bra",
       [](Warp &warp, const Instruction &op) { jump(warp, warp.active, op.operands[0].constant); }},
      {"brx", branchByIndex},
      {"call", call},
      {"exit", exitLanes},
      {"nanosleep", [](Warp &, const Instruction &) {}},
      {"trap", [](Warp &, const Instruction &) { throw Fault("the kernel traps"); }}};
  if (op.words[0] == "ret")
    return op.operands[0].reg < 0 ? returnToCaller : exitLanes;
  return findIn(kHandlers, op.words[0]);
}

} // namespace simulator
