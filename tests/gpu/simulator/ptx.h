// A module of PTX, parsed for the simulator: what LLVM, Triton and NVIDIA's compiler write.

#ifndef TIR_TESTS_GPU_SIMULATOR_PTX_H_
#define TIR_TESTS_GPU_SIMULATOR_PTX_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace simulator {

/// What real hardware would refuse, or leave undefined.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void expect(bool holds, const char *problem) {
  if (!holds)
    throw Fault(problem);
}

struct Type {
  bool isFloat() const { return kind == 'f' || kind == 'h' || kind == 't'; }

  /// One of b, u, s, f and p, or h for bf16 and t for tf32.
  char kind = 'b';
  int bits = 32;
  /// 2 for such as f16x2.
  int count = 1;
};

enum class Space { Generic, Global, Shared, Local, Param, Const };

/// A register plus a constant. An immediate has the register that is always 0.
struct Operand {
  /// Its parts, or else itself.
  std::span<const Operand> getElements() const {
    return parts.empty() ? std::span(this, 1) : parts;
  }

  int reg = 0;
  bool isNegated = false, isPredicate = false;
  uint64_t constant = 0;
  /// The elements of a vector, both sides of `d|p`, or the coordinates in `[map, {x, y}]`.
  std::vector<Operand> parts;
  /// Of a label or a function.
  std::string name;
};

struct Warp;
struct Instruction;
using Handler = void (*)(Warp &, const Instruction &);

struct Instruction {
  bool has(std::string_view modifier) const { return std::ranges::count(words, modifier) > 0; }
  /// As in "line 12 (ld.shared.f32)".
  std::string describe() const { return "line " + std::to_string(line) + " (" + text + ")"; }
  /// Of a load or a store of one thread.
  uint64_t getAccessBytes() const {
    return types[0].bits / 8 * types[0].count * operands[words[0] == "st"].getElements().size();
  }

  Handler handler = nullptr;
  /// Where lanes have diverged, those at the lowest rank run first. An instruction's rank is above
  /// that of all it post-dominates, so lanes meet again as early as they can, as on hardware.
  uint32_t rank = 0;
  int line = 0;
  Space space = Space::Generic;
  Operand guard{.constant = 1};
  std::vector<Operand> operands;
  std::vector<Type> types;
  std::string text;
  /// The opcode and its modifiers.
  std::vector<std::string> words;
};

struct Variable {
  uint64_t address;
  uint64_t bytes;
};

struct Function {
  /// The bytes of a kernel's arguments, from cuLaunchKernel's pointers to them.
  std::vector<uint8_t> packParameters(void **values) const;

  std::string name;
  bool isKernel = false;
  size_t start = 0, end = 0;
  std::vector<Variable> parameters, results;
  /// From .reqntid, .maxntid, .minnctapersm and .maxnreg, or else 0.
  int64_t threads = 0, maxThreads = 0, minGroups = 0, maxRegisters = 0;
  /// Without the dynamic part, which follows.
  uint64_t sharedBytes = 0;
  uint64_t localBytes = 0;
  /// The smallest access that may be to shared memory, which is the unit that races are found in.
  uint64_t sharedGranule = 8;
  int numRegisters = 0;
  bool hasWgmma = false;
};

/// Each space that is not global lies in a window of generic addresses.
constexpr uint64_t kSharedWindow = uint64_t{0x51} << 56, kLocalWindow = uint64_t{0x52} << 56,
                   kConstWindow = uint64_t{0x53} << 56;
/// In the local space, a kernel's parameters start here, and its own arrays there.
constexpr uint64_t kKernelParameters = 1 << 30, kKernelLocals = 1 << 29;

/// The registers that come before a kernel's own. Those of the ids come in threes, for x, y and z.
enum {
  kZeroRegister,
  kSinkRegister,
  kLaneRegister,
  kWarpRegister,
  kLowerLanesRegister,
  kDynamicSharedRegister,
  kThreadRegister,
  kNumThreadsRegister = kThreadRegister + 3,
  kGroupRegister = kNumThreadsRegister + 3,
  kNumGroupsRegister = kGroupRegister + 3,
  kFirstRegister = kNumGroupsRegister + 3,
};

/// Nothing is recursive, so each register, parameter and local array has one place in a thread.
/// Kernels never call each other, so they share their places.
struct Module {
  explicit Module(std::string_view text);
  /// What a group may use at most on the target, statically and dynamically.
  uint64_t getMaxSharedBytes() const;

  int target = 0;
  /// Whether the target is such as sm_90a.
  bool isSpecific = false;
  std::vector<Instruction> code;
  std::map<std::string, Function> functions;
  std::vector<uint8_t> constants;
  /// What the functions that are not kernels take. Their registers have negative numbers.
  uint64_t localBytes = 0;
  int numRegisters = 0;
};

/// Sets each instruction's handler and rank, and what a function says of its instructions. Faults
/// if the simulator or the target lacks one.
void prepare(Module &module);

std::vector<std::string> split(const std::string &text, char separator);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_PTX_H_
