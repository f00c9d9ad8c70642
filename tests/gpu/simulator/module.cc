// What follows from a parsed module: its handlers, the order that lanes run in, and its limits.

#include "tests/gpu/simulator/group.h"

namespace simulator {
namespace {

Handler findHandler(const Instruction &op) {
  for (auto find : {findControl, findAccess, findCollective, findBarrier, findCopy, findWgmma,
                    findFloatArithmetic, findIntegerArithmetic})
    if (Handler handler = find(op))
      return handler;
  throw Fault("the simulator lacks this instruction");
}

void checkTarget(const Module &module, const Instruction &op) {
  static const std::map<std::string, int> kFirstTargets = {
      {"ldmatrix", 75}, {"cp", 80},    {"mbarrier", 80}, {"redux", 80},    {"m16n8k16", 80},
      {"bulk", 90},     {"elect", 90}, {"stmatrix", 90}, {"try_wait", 90}, {"expect_tx", 90}};
  for (const std::string &word : op.words)
    if (auto first = kFirstTargets.find(word); first != kFirstTargets.end())
      expect(module.target >= first->second, "the target is too old for this instruction");
  if (op.words[0] == "wgmma" || op.words[0] == "setmaxnreg")
    expect(module.isSpecific && (module.target == 90 || op.words[0] != "wgmma"),
           "this instruction needs sm_90a");
}

void checkNames(const Module &module, const Instruction &op) {
  for (const Operand &operand : op.operands)
    for (const Operand &element : operand.getElements())
      if (!element.name.empty() && !module.functions.contains(element.name))
        throw Fault("'" + element.name + "' is not defined");
}

/// Numbers the instructions as a depth-first search leaves them that runs backwards from the exits.
void rankInstructions(Module &module, const Function &function, uint32_t &rank) {
  size_t exit = function.end - function.start;
  std::vector<std::vector<size_t>> predecessors(exit + 1);
  for (size_t i = 0; i < exit; ++i) {
    const Instruction &op = module.code[function.start + i];
    bool branches = op.words[0] == "bra" || op.words[0] == "brx";
    bool leaves = op.words[0] == "ret" || op.words[0] == "exit" || op.words[0] == "trap";
    if (branches)
      for (const Operand &target : op.operands.back().getElements())
        predecessors[target.constant - function.start].push_back(i);
    if (leaves)
      predecessors[exit].push_back(i);
    if ((!branches && !leaves) || op.guard.reg != kZeroRegister)
      predecessors[i + 1].push_back(i);
  }
  std::vector<bool> isSeen(exit + 1);
  // The later roots are for loops that never end.
  for (size_t root = exit + 1; root-- > 0;) {
    if (isSeen[root])
      continue;
    isSeen[root] = true;
    for (std::vector<size_t> stack = {root}; !stack.empty();) {
      size_t top = stack.back();
      auto next = std::ranges::find_if(predecessors[top], [&](size_t i) { return !isSeen[i]; });
      if (next != predecessors[top].end()) {
        isSeen[*next] = true;
        stack.push_back(*next);
        continue;
      }
      if (top != exit)
        module.code[function.start + top].rank = rank++;
      stack.pop_back();
    }
  }
}

void prepare(Module &module, Function &function) {
  for (size_t i = function.start; i < function.end; ++i) {
    Instruction &op = module.code[i];
    try {
      checkTarget(module, op);
      checkNames(module, op);
      op.handler = findHandler(op);
    } catch (const Fault &fault) {
      throw Fault(op.describe() + ": " + fault.what());
    }
    const std::string &name = op.words[0];
    function.hasWgmma |= name == "wgmma";
    if (op.space != Space::Shared && op.space != Space::Generic)
      continue;
    if (name == "ld" || name == "st" || name == "atom" || name == "red")
      function.sharedGranule = std::min(function.sharedGranule, op.getAccessBytes());
    else if (name == "cp" && (op.has("ca") || op.has("cg")))
      function.sharedGranule = std::min(function.sharedGranule, op.operands[2].constant);
  }
}

} // namespace

void prepare(Module &module) {
  uint32_t rank = 0;
  uint64_t granuleOfCallees = Function().sharedGranule;
  // Lanes that are in a call run before those that wait behind it.
  for (bool isKernel : {false, true}) {
    for (auto &[name, function] : module.functions) {
      if (function.isKernel != isKernel)
        continue;
      function.sharedGranule = granuleOfCallees;
      prepare(module, function);
      rankInstructions(module, function, rank);
      if (!isKernel)
        granuleOfCallees = function.sharedGranule;
    }
  }
}

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

std::vector<uint8_t> Function::packParameters(void **values) const {
  std::vector<uint8_t> bytes;
  for (const Variable &parameter : parameters) {
    bytes.resize(parameter.address - kKernelParameters);
    const auto *value = static_cast<const uint8_t *>(*values++);
    bytes.insert(bytes.end(), value, value + parameter.bytes);
  }
  return bytes;
}

uint64_t Module::getMaxSharedBytes() const {
  static const std::map<int, uint64_t> kKilobytes = {{70, 96},  {75, 64},  {80, 163},
                                                     {87, 163}, {90, 227}, {100, 227}};
  return (kKilobytes.contains(target) ? kKilobytes.at(target) : 99) << 10;
}

} // namespace simulator
