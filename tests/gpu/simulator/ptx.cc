// Parses PTX for the simulator.

#include "tests/gpu/simulator/ptx.h"

#include <cctype>
#include <cstring>
#include <optional>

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

using Names = std::map<std::string, Operand>;

Names getSpecialRegisters() {
  Names names = {{"_", {kSinkRegister}},       {"%laneid", {kLaneRegister}},
                 {"%warpid", {kWarpRegister}}, {"%lanemask_lt", {kLowerLanesRegister}},
                 {"%globaltimer", {}},         {"WARP_SZ", {.constant = 32}}};
  for (int axis = 0; axis < 3; ++axis)
    for (auto [name, first] : {std::pair("%tid.", kThreadRegister),
                               {"%ntid.", kNumThreadsRegister},
                               {"%ctaid.", kGroupRegister},
                               {"%nctaid.", kNumGroupsRegister}})
      names[std::string(name) + "xyz"[axis]] = {first + axis};
  return names;
}

struct Declaration {
  /// Takes room for it after the bytes that are used.
  uint64_t place(uint64_t &used) const {
    used = (used + alignment - 1) / alignment * alignment + bytes;
    return used - bytes;
  }

  std::string name;
  uint64_t alignment = 1, elementBytes = 1, bytes = 0;
  bool isUnsized = false;
};

/// What is between a pair of braces.
struct Scope {
  Names names;
  /// Of such as `%r<12>`, whose registers are numbered as they are used, and whether of predicates.
  std::map<std::string, bool> prefixes;
  /// A label is a constant, and a list of .branchtargets has parts.
  Names labels;
  size_t start = 0;
};

class Parser {
public:
  Parser(Module &module, std::string_view text) : module(module), rest(text) {}

  void run() {
    try {
      for (advance(); !token.empty();)
        parseTopLevel();
    } catch (const std::exception &error) {
      throw Fault("line " + std::to_string(line) + ": " + error.what());
    }
  }

private:
  void advance() {
    while (!rest.empty() &&
           (std::isspace(rest[0]) || rest.starts_with("//") || rest.starts_with("/*"))) {
      size_t size = rest[0] != '/' ? 1 : rest[1] == '/' ? rest.find('\n') : rest.find("*/") + 2;
      std::string_view skipped = rest.substr(0, size);
      line += int(std::ranges::count(skipped, '\n'));
      rest.remove_prefix(skipped.size());
    }
    size_t size = rest.starts_with('"') ? rest.find('"', 1) + 1 : 0;
    while (size < rest.size() && (std::isalnum(rest[size]) || std::strchr("_.$%-", rest[size]) ||
                                  rest.substr(size).starts_with("::")))
      size += rest[size] == ':' ? 2 : 1;
    token = rest.substr(0, std::max<size_t>(size, 1));
    rest.remove_prefix(token.size());
  }

  std::string take() {
    expect(!token.empty(), "the text ends too soon");
    std::string taken(token);
    advance();
    return taken;
  }

  bool accept(std::string_view expected) { return token == expected && !take().empty(); }

  void skipPast(std::string_view end) {
    while (take() != end) {
    }
  }

  void skipLine() {
    for (int first = line; line == first && !token.empty();)
      advance();
  }

  void parseTopLevel() {
    if (token == ".version" || token == ".address_size" || token == ".file")
      return skipLine();
    std::string word = take();
    if (word == ".target") {
      module.target = std::stoi(std::string(token.substr(std::strlen("sm_"))));
      module.isSpecific = token.ends_with('a');
      skipLine();
    } else if (word == ".entry" || word == ".func") {
      parseFunction(/*isKernel=*/word == ".entry");
    } else if (word == ".const" || word == ".global") {
      parseConstant(word == ".global" ? kConstWindow : 0);
    } else if (word == ".shared") {
      Declaration array = parseDeclaration();
      sharedArrays[array.name] = array;
    } else if (word == ".section" || word == ".pragma") {
      skipPast(word == ".section" ? "}" : ";");
    } else if (word != ".visible" && word != ".weak" && word != ".extern" && word != ";") {
      throw Fault("cannot parse '" + word + "'");
    }
  }

  /// `.align 4 .b8 name[16]`
  Declaration parseDeclaration() {
    Declaration result;
    for (bool isOfPointee = false; token.starts_with('.');) {
      std::string word = take();
      isOfPointee |= word == ".ptr";
      if (word == ".align") {
        uint64_t alignment = std::stoull(take());
        result.alignment = isOfPointee ? result.alignment : alignment;
      } else if (std::optional<Type> type = parseType(word.substr(1))) {
        result.bytes = result.elementBytes = type->bits / 8;
      }
    }
    result.alignment = std::max(result.alignment, result.elementBytes);
    result.name = take();
    if (accept("[")) {
      result.isUnsized = token == "]";
      result.bytes *= result.isUnsized ? 0 : std::stoull(take());
      take();
    }
    return result;
  }

  void parseConstant(uint64_t window) {
    Declaration constant = parseDeclaration();
    uint64_t used = module.constants.size(), address = constant.place(used);
    module.constants.resize(used);
    scopes[0].names[constant.name] = {.constant = window + address};
    if (!accept("="))
      return;
    Operand values = parseOperand();
    expect(values.getElements().size() * constant.elementBytes <= constant.bytes,
           "there are too many initial values");
    for (const Operand &value : values.getElements()) {
      std::memcpy(&module.constants[address], &value.constant, constant.elementBytes);
      address += constant.elementBytes;
    }
  }

  Variable declare(uint64_t &used, uint64_t base = 0) {
    Declaration declaration = parseDeclaration();
    uint64_t address = base + declaration.place(used);
    scopes.back().names[declaration.name] = {.constant = address};
    return {address, declaration.bytes};
  }

  Variable declareLocal() {
    return current.isKernel ? declare(current.localBytes, kKernelLocals)
                            : declare(module.localBytes);
  }

  std::vector<Variable> parseParameters() {
    std::vector<Variable> list;
    uint64_t used = 0;
    if (accept("("))
      for (; !accept(")"); accept(","))
        list.push_back(current.isKernel ? declare(used, kKernelParameters) : declareLocal());
    return list;
  }

  void parseFunction(bool isKernel) {
    current = {.isKernel = isKernel, .start = module.code.size(), .numRegisters = kFirstRegister};
    scopes.push_back({.start = current.start});
    current.results = parseParameters();
    current.name = take();
    current.parameters = parseParameters();
    while (token.starts_with('.')) {
      std::string directive = take();
      int64_t product = 1;
      for (; !token.empty() && std::isdigit(token[0]); accept(","))
        product *= std::stoll(take());
      if (directive == ".reqntid" || directive == ".maxntid")
        (directive == ".reqntid" ? current.threads : current.maxThreads) = product;
      else if (directive == ".minnctapersm" || directive == ".maxnreg")
        (directive == ".maxnreg" ? current.maxRegisters : current.minGroups) = product;
      else if (directive != ".noreturn")
        throw Fault("the simulator lacks " + directive);
    }
    if (accept(";"))
      return scopes.pop_back();
    expect(accept("{"), "a function has no body");
    dynamicShared = {};
    returnRegister = addRegister();
    while (scopes.size() > 1)
      parseStatement();
    module.code.push_back(
        {.line = line, .operands = {returnRegister}, .text = "ret", .words = {"ret"}});
    dynamicShared.place(current.sharedBytes);
    current.end = module.code.size();
    module.functions[current.name] = current;
  }

  Operand addRegister(bool isPredicate = false) {
    return {.reg = current.isKernel ? current.numRegisters++ : -++module.numRegisters,
            .isPredicate = isPredicate};
  }

  void parseStatement() {
    if (accept("{")) {
      scopes.push_back({.start = module.code.size()});
    } else if (accept("}")) {
      closeScope();
    } else if (accept(".shared")) {
      expect(current.isKernel, "the simulator lacks shared arrays outside kernels");
      declare(current.sharedBytes);
    } else if (accept(".local") || accept(".param")) {
      declareLocal();
    } else if (token == ".reg" || token.starts_with(".reg.")) {
      parseRegisters();
    } else if (accept(".pragma")) {
      skipPast(";");
    } else if (token == ".loc") {
      skipLine();
    } else if (rest.starts_with(':')) {
      Operand &label = scopes.back().labels[take()] = {.constant = module.code.size()};
      take();
      if (accept(".branchtargets"))
        for (; !accept(";"); accept(","))
          label.parts.push_back({.name = take()});
    } else if (!accept(";")) {
      parseInstruction();
    }
  }

  void parseRegisters() {
    bool isPredicate = false;
    while (token.starts_with('.'))
      isPredicate = take().ends_with(".pred");
    for (; !accept(";"); accept(",")) {
      std::string name = take();
      if (accept("<")) {
        scopes.back().prefixes[name] = isPredicate;
        skipPast(">");
      } else {
        scopes.back().names[name] = addRegister(isPredicate);
      }
    }
  }

  void closeScope() {
    const Names &labels = scopes.back().labels;
    for (Instruction &op : std::span(module.code).subspan(scopes.back().start)) {
      if (op.words[0] != "bra" && op.words[0] != "brx")
        continue;
      auto resolve = [&](Operand &target) {
        if (auto found = labels.find(target.name); found != labels.end())
          target = found->second;
      };
      resolve(op.operands.back());
      std::ranges::for_each(op.operands.back().parts, resolve);
    }
    scopes.pop_back();
  }

  void parseInstruction() {
    Instruction op{.line = line};
    if (accept("@"))
      op.guard = parseOperand();
    op.text = take();
    op.words = split(op.text, '.');
    static const std::map<std::string, Space> kSpaces = {{"global", Space::Global},
                                                         {"shared", Space::Shared},
                                                         {"local", Space::Local},
                                                         {"param", Space::Param},
                                                         {"const", Space::Const}};
    for (const std::string &word : op.words) {
      if (std::optional<Type> type = parseType(word))
        op.types.push_back(*type);
      // Of a copy's two spaces, this keeps the destination's.
      auto space = kSpaces.find(word.substr(0, word.find(':')));
      if (space != kSpaces.end() && op.space == Space::Generic)
        op.space = space->second;
    }
    for (; !accept(";"); accept(","))
      op.operands.push_back(parseOperand());
    if (op.words[0] == "ret")
      op.operands = {returnRegister};
    module.code.push_back(std::move(op));
  }

  Operand parseOperand() {
    if (accept("[")) {
      Operand address = parseOperand();
      if (accept(","))
        address.parts = parseOperand().parts;
      expect(accept("]"), "an address does not end");
      return address;
    }
    if (std::string_view end = token == "{" ? "}" : ")"; accept("{") || accept("(")) {
      Operand list;
      for (; !accept(end); accept(","))
        list.parts.push_back(parseOperand());
      return list;
    }
    bool isNegated = accept("!");
    Operand operand = lookUp(take());
    operand.isNegated = isNegated;
    if (accept("+"))
      operand.constant += parseOperand().constant;
    if (accept("|"))
      return {.parts = {operand, parseOperand()}};
    return operand;
  }

  Operand lookUp(const std::string &word) {
    if (word.starts_with("0f") || word.starts_with("0d") || word.starts_with("0F"))
      return {.constant = std::stoull(word.substr(2), nullptr, 16)};
    if (std::isdigit(word[0]) || word[0] == '-') {
      expect(word.find('.') == std::string::npos, "the simulator lacks decimal fractions");
      return {.constant = std::stoull(word, nullptr, 0)};
    }
    std::string prefix = word.substr(0, word.find_last_not_of("0123456789") + 1);
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      if (auto found = scope->names.find(word); found != scope->names.end())
        return found->second;
      if (auto found = scope->prefixes.find(prefix); found != scope->prefixes.end())
        return scope->names[word] = addRegister(found->second);
    }
    if (word[0] == '%')
      throw Fault("the simulator lacks " + word);
    auto array = sharedArrays.find(word);
    if (array == sharedArrays.end())
      return {.name = word};
    // An array of the module takes room only in the kernels that use it.
    expect(current.isKernel, "the simulator lacks shared arrays outside kernels");
    if (!array->second.isUnsized)
      return scopes[1].names[word] = {.constant = array->second.place(current.sharedBytes)};
    dynamicShared.alignment = std::max(dynamicShared.alignment, array->second.alignment);
    return {kDynamicSharedRegister};
  }

  Module &module;
  std::string_view rest, token;
  int line = 1;
  std::vector<Scope> scopes = {{getSpecialRegisters()}};
  std::map<std::string, Declaration> sharedArrays;
  Function current;
  Declaration dynamicShared;
  /// Where a call of the current function keeps the place to return to.
  Operand returnRegister;
};

} // namespace

Module::Module(std::string_view text) {
  Parser(*this, text).run();
  prepare(*this);
}

} // namespace simulator
