// Parses PTX for the simulator.

#include "tests/gpu/simulator/ptx.h"

#include <cctype>
#include <cstring>
#include <optional>
#include <sstream>

#include "tests/gpu/simulator/machine.h"

namespace simulator {
namespace {

std::optional<Type> parseType(std::string word) {
  Type type;
  if (word.ends_with("x2")) {
    type.count = 2;
    word.resize(word.size() - 2);
  }
  if (word == "pred")
    return Type{'p', 1};
  if (word == "bf16" || word == "tf32")
    return Type{word == "bf16" ? 'h' : 't', word == "bf16" ? 16 : 32, type.count};
  if (word.size() < 2 || !std::strchr("busf", word[0]) || !std::isdigit(word[1]))
    return std::nullopt;
  return Type{word[0], std::stoi(word.substr(1)), type.count};
}

class Parser {
public:
  Parser(Module &module, std::string_view text) : module(module), rest(text) { advance(); }

  void run() {
    while (!token.empty()) {
      std::string word = take();
      if (word == ".target")
        module.target = std::stoi(take().substr(std::strlen("sm_")));
      else if (word == ".entry" || word == ".func")
        parseFunction();
      else if (word == ".const" || word == ".global")
        declare(Space::Const);
      else if (word == ".extern" && accept(".shared"))
        declareDynamicShared();
      else if (word == ".version" || word == ".address_size")
        take();
      else if (word != ".visible" && word != ".weak")
        throw Fault("cannot parse '" + word + "'");
    }
  }

private:
  void advance() {
    while (!rest.empty() && (std::isspace(rest[0]) || rest.starts_with("//")))
      rest.remove_prefix(rest[0] == '/' ? std::min(rest.find('\n'), rest.size()) : 1);
    auto isPart = [](char c) { return std::isalnum(c) || std::strchr("_.$%-\"", c); };
    size_t size = std::ranges::find_if_not(rest, isPart) - rest.begin();
    token = rest.substr(0, std::max<size_t>(size, 1));
    rest.remove_prefix(token.size());
  }

  std::string take() {
    if (token.empty())
      throw Fault("the text ends too soon");
    std::string taken = token;
    advance();
    return taken;
  }

  bool accept(std::string_view expected) { return token == expected && !take().empty(); }

  /// `.align 4 .b8 name[16] = {...}`
  Variable declare(Space space) {
    uint64_t bytes = 0;
    while (token.starts_with('.'))
      if (std::string word = take(); word == ".align")
        take();
      else if (std::optional<Type> type = parseType(word.substr(1)))
        bytes = type->bits / 8;
    std::string name = take();
    uint64_t element = bytes;
    if (accept("[")) {
      bytes *= std::stoull(take());
      take();
    }
    uint64_t constBytes = module.constants.size();
    uint64_t &used = space == Space::Shared  ? current->sharedBytes
                     : space == Space::Const ? constBytes
                                             : module.localBytes;
    Variable variable{(used + 15) / 16 * 16, bytes};
    used = variable.address + bytes;
    module.constants.resize(constBytes);
    if (accept("=")) {
      std::vector<Operand> values = parseOperand().parts;
      for (size_t i = 0; i < values.size(); ++i)
        std::memcpy(&module.constants[variable.address + i * element], &values[i].constant,
                    element);
    }
    accept(";");
    variables[name] = variable.address;
    return variable;
  }

  void declareDynamicShared() {
    std::string name;
    while (!accept("["))
      name = take();
    variables[name] = 0;
    while (take() != ";") {
    }
  }

  std::vector<Variable> parseParameters() {
    std::vector<Variable> list;
    if (accept("("))
      for (; !accept(")"); accept(","))
        list.push_back(declare(Space::Param));
    return list;
  }

  void parseFunction() {
    Function function{.results = parseParameters()};
    current = &(module.functions[take()] = function);
    current->parameters = parseParameters();
    if (accept(".reqntid"))
      current->threads = std::stoi(take());
    if (accept(".minnctapersm"))
      take();
    if (accept(";"))
      return;
    current->start = module.code.size();
    registers.clear();
    // Kernels never call each other, so they share their registers.
    bool isKernel = current->threads > 0;
    numRegisters = isKernel ? kFirstRegister + kRegistersOfFunctions : functionRegisters;
    int depth = 0;
    do {
      if (accept("{"))
        ++depth;
      else if (accept("}"))
        --depth;
      else
        parseStatement();
    } while (depth > 0);
    current->numRegisters = numRegisters;
    if (!isKernel && (functionRegisters = numRegisters) > kRegistersOfFunctions)
      throw Fault("the functions have too many registers");
  }

  void parseStatement() {
    if (accept(".shared")) {
      declare(Space::Shared);
    } else if (accept(".local") || accept(".param")) {
      declare(Space::Local);
    } else if (accept(".reg")) {
      take();
      while (!accept(";"))
        if (std::string name = take(); std::isalpha(name[0]))
          registers[name] = numRegisters++;
    } else if (accept(".pragma")) {
      while (take() != ";") {
      }
    } else if (rest.starts_with(':')) {
      module.labels[take()] = module.code.size();
      take();
    } else {
      parseInstruction();
    }
  }

  void parseInstruction() {
    Instruction instruction;
    if (accept("@"))
      instruction.guard = parseOperand();
    instruction.text = take();
    instruction.words = split(instruction.text, '.');
    static const std::map<std::string, Space> kSpaces = {{"global", Space::Global},
                                                         {"shared", Space::Shared},
                                                         {"local", Space::Local},
                                                         {"param", Space::Param},
                                                         {"const", Space::Const}};
    for (const std::string &word : instruction.words) {
      if (std::optional<Type> type = parseType(word))
        instruction.types.push_back(*type);
      if (kSpaces.contains(word))
        instruction.space = kSpaces.at(word);
    }
    for (; !accept(";"); accept(","))
      instruction.operands.push_back(parseOperand());
    instruction.handler = findHandler(instruction);
    module.code.push_back(std::move(instruction));
  }

  Operand parseOperand() {
    Operand operand{.isNegated = accept("!")};
    if (accept("[")) {
      operand = parseOperand();
      if (accept("+"))
        operand.constant += parseOperand().constant;
      take();
      return operand;
    }
    if (std::string_view end = token == "{" ? "}" : ")"; accept("{") || accept("(")) {
      for (; !accept(end); accept(","))
        operand.parts.push_back(parseOperand());
      return operand;
    }
    std::string word = take();
    if (word.starts_with("0f") || word.starts_with("0d"))
      operand.constant = std::stoull(word.substr(2), nullptr, 16);
    else if (std::isdigit(word[0]) || word[0] == '-')
      operand.constant = std::stoull(word, nullptr, 0);
    else if (word == "%tid.x" || word == "%ctaid.x" || word == "_")
      operand.reg = word == "_"        ? kSinkRegister
                    : word == "%tid.x" ? kThreadRegister
                                       : kGroupRegister;
    else if (word[0] == '%' || registers.contains(word))
      operand.reg = registers.contains(word) ? registers[word] : registers[word] = numRegisters++;
    else if (variables.contains(word))
      operand.constant = variables[word];
    else
      operand.name = word;
    if (accept("|"))
      return {.parts = {operand, parseOperand()}};
    return operand;
  }

  Module &module;
  std::string_view rest;
  std::string token;
  Function *current = nullptr;
  std::map<std::string, int> registers;
  static constexpr int kRegistersOfFunctions = 8192;
  int numRegisters = 0, functionRegisters = kFirstRegister;
  std::map<std::string, uint64_t> variables;
};

} // namespace

std::vector<std::string> split(const std::string &text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

std::vector<uint8_t> Function::packParameters(void **values) const {
  std::vector<uint8_t> bytes;
  for (const Variable &parameter : parameters) {
    bytes.resize(parameter.address - parameters[0].address);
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

Module::Module(std::string_view text) {
  Parser(*this, text).run();
  for (Instruction &instruction : code)
    if (instruction.words[0] == "bra")
      instruction.operands[0].constant = labels.at(instruction.operands[0].name);
}

} // namespace simulator
