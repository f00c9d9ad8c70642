// A module of PTX, parsed for the simulator: the subset that LLVM writes for tir's kernels.

#ifndef TIR_TESTS_GPU_SIMULATOR_PTX_H_
#define TIR_TESTS_GPU_SIMULATOR_PTX_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace simulator {

/// What real hardware would refuse, or leave undefined.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Type {
  /// One of b, u, s, f and p, or h for bf16 and t for tf32.
  char kind = 'b';
  int bits = 32;
  /// 2 for such as f16x2.
  int count = 1;
};

enum class Space { Generic, Global, Shared, Local, Param, Const };

/// A register plus a constant. An immediate has the register that is always 0, and a vector has
/// parts.
struct Operand {
  int reg = 0;
  uint64_t constant = 0;
  bool isNegated = false;
  std::vector<Operand> parts;
  /// Of a label or a function.
  std::string name;
};

struct Thread;
struct Instruction;
using Handler = void (*)(Thread &, const Instruction &);

struct Instruction {
  bool has(std::string_view modifier) const { return std::ranges::count(words, modifier) > 0; }

  std::string text;
  /// The opcode and its modifiers.
  std::vector<std::string> words;
  std::vector<Type> types;
  Space space = Space::Generic;
  Operand guard{.constant = 1};
  std::vector<Operand> operands;
  Handler handler = nullptr;
};

struct Variable {
  uint64_t address;
  uint64_t bytes;
};

struct Function {
  /// The bytes of a kernel's arguments, from cuLaunchKernel's pointers to them.
  std::vector<uint8_t> packParameters(void **values) const;

  size_t start = 0;
  std::vector<Variable> parameters, results;
  int64_t threads = 0;
  uint64_t sharedBytes = 0;
  int numRegisters = 0;
};

/// Each space that is not global lies in a window of generic addresses.
constexpr uint64_t kSharedWindow = uint64_t{0x51} << 56, kLocalWindow = uint64_t{0x52} << 56,
                   kConstWindow = uint64_t{0x53} << 56;
/// The registers that come before a function's own.
enum { kZeroRegister, kThreadRegister, kGroupRegister, kSinkRegister, kFirstRegister };

/// Nothing is recursive, so each register, parameter and local array has one place in a thread.
struct Module {
  explicit Module(std::string_view text);
  /// What a group may use at most on the target, statically and dynamically.
  uint64_t getMaxSharedBytes() const;

  int target = 0;
  std::vector<Instruction> code;
  std::map<std::string, Function> functions;
  std::map<std::string, size_t> labels;
  std::vector<uint8_t> constants;
  uint64_t localBytes = 0;
};

std::vector<std::string> split(const std::string &text, char separator);

} // namespace simulator

#endif // TIR_TESTS_GPU_SIMULATOR_PTX_H_
