// The asynchronous products of a warpgroup, and the rules for the registers that they use.

#include <cstring>

#include "tests/gpu/simulator/fragments.h"
#include "tests/gpu/simulator/numbers.h"
#include "tests/gpu/simulator/tensor_map.h"

namespace simulator {
namespace {

constexpr int kWarps = 4, kRowsOfWarp = 16;
constexpr Mask kWholeWarpgroup = (1 << kWarps) - 1;
constexpr uint64_t kPieceBytes = 16;

/// A matrix in shared memory, made of atoms of 8 rows that are as long as the swizzle's span. The
/// rows run along K, or along M or N if it is transposed.
///
///                             to the next 8 rows   to the next span in a row
///   along K, no swizzle       stride               leading
///   along K, swizzled         stride               (K fits in one)
///   transposed, no swizzle    leading              stride
///   transposed, swizzled      stride               leading
struct SharedMatrix {
  SharedMatrix(uint64_t descriptor, Type type, bool isTransposed)
      : type(type), isTransposed(isTransposed) {
    constexpr uint64_t kSpans[] = {16, 128, 64, 32};
    auto getField = [&](int first) { return (descriptor >> first & 0x3fff) << 4; };
    expect((descriptor >> 49 & 7) == 0, "the simulator lacks a descriptor's base offset");
    start = getField(0);
    toNextSpan = getField(16);
    toNextRows = getField(32);
    spanBytes = kSpans[descriptor >> 62];
    if (isTransposed && spanBytes == kPieceBytes)
      std::swap(toNextSpan, toNextRows);
  }

  void read(SharedMemory &shared, const Accessor &reader, size_t firstLine,
            std::span<Line> lines) const {
    size_t elementBytes = type.bits / 8, perPiece = kPieceBytes / elementBytes;
    for (size_t line = 0; line < lines.size(); line += isTransposed ? perPiece : 1) {
      for (size_t k = 0; k < 2 * perPiece; k += isTransposed ? 1 : perPiece) {
        size_t row = isTransposed ? k : firstLine + line;
        size_t byte = (isTransposed ? firstLine + line : k) * elementBytes;
        uint64_t address = start + row / 8 * toNextRows + row % 8 * spanBytes +
                           byte / spanBytes * toNextSpan + byte % spanBytes;
        const uint8_t *piece = shared.read(reader, {swizzle(address, spanBytes), kPieceBytes});
        for (size_t i = 0; i < perPiece; ++i) {
          uint32_t bits = 0;
          std::memcpy(&bits, piece + i * elementBytes, elementBytes);
          (isTransposed ? lines[line + i][k] : lines[line][k + i]) = toFloat(bits, type);
        }
      }
    }
  }

  Type type;
  bool isTransposed;
  uint64_t start, toNextSpan, toNextRows, spanBytes;
};

size_t getFirstWarp(const Warp &warp) { return warp.firstThread / kWarpSize / kWarps * kWarps; }

bool isInFlight(const Warp &warp, const WgmmaState::Register &state) {
  return state.issued > warp.wgmma.groups.finished;
}

[[noreturn]] void reportInFlight(const WgmmaState::Register &state) {
  throw Fault("hazard: a register of " + state.user->describe() +
              " is used before wgmma.wait_group");
}

void claimRegisters(Warp &warp, const Instruction &op, const Operand &matrix, uint32_t now) {
  bool isAccumulator = &matrix == op.operands.data();
  expect(warp.wgmma.numFences > 0, "hazard: no wgmma.fence comes before it");
  for (const Operand &part : matrix.parts) {
    if (part.reg < kFirstRegister)
      continue;
    WgmmaState::Register &state = warp.wgmma.registers[part.reg];
    // Products of one shape may follow each other into an accumulator, and any may share an A.
    if (isInFlight(warp, state) && (state.isAccumulator != isAccumulator ||
                                    (isAccumulator && state.user->words[4] != op.words[4])))
      reportInFlight(state);
    if (state.numFences == warp.wgmma.numFences)
      throw Fault("hazard: a register is used at " + state.accessor->describe() +
                  ", with no wgmma.fence between");
    state.user = &op;
    state.issued = now;
    state.isAccumulator = isAccumulator;
  }
}

/// `d, a, b, keepsD, signOfA, signOfB, transposesA, transposesB`. Only types of 16 bits have the
/// last two, and an A in registers is never transposed.
void multiply(std::span<Warp *> warps, const Instruction &op) {
  SharedMemory &shared = warps[0]->group.shared;
  const std::vector<Operand> &operands = op.operands;
  Type type = op.types[1];
  auto getUniform = [&](const Operand &operand, uint64_t mask = UINT64_MAX) {
    uint64_t value = warps[0]->get(operand)[0] & mask;
    for (const Warp *warp : warps)
      for (int lane = 0; lane < kWarpSize; ++lane)
        expect((warp->get(operand)[lane] & mask) == value, "an operand differs between threads");
    return value;
  };
  auto isTransposed = [&](const Operand &flag) { return type.bits == 16 && flag.constant; };

  uint32_t now = shared.now++;
  Access access{now, uint32_t(&op - warps[0]->group.module.code.data()), kWholeWarpgroup,
                uint16_t(kFirstAsyncAgent + getFirstWarp(*warps[0])), Access::AsyncLoad};
  // Each warp reads its own rows of A, and all of B.
  std::vector<Clock> clocks;
  for (const Warp *warp : warps)
    clocks.push_back(warp->clocks.getCommon());
  Clock common = clocks[0];
  for (const Clock &clock : clocks)
    common.lower(clock);
  std::vector<Line> b(std::stoul(op.words[4].substr(std::strlen("m64n"))));
  SharedMatrix(getUniform(operands[2]), type, isTransposed(operands.back()))
      .read(shared, {access, common, -1}, 0, b);
  bool keepsSums = getUniform(operands[3], 1);
  uint64_t descriptorOfA = getUniform(operands[1]);

  for (size_t i = 0; i < warps.size(); ++i) {
    Warp &warp = *warps[i];
    claimRegisters(warp, op, operands[0], now);
    claimRegisters(warp, op, operands[1], now);
    warp.wgmma.groups.lastIssued = now;
    Line a[kRowsOfWarp] = {};
    access.lanes = Mask{1} << i;
    if (operands[1].parts.empty())
      SharedMatrix(descriptorOfA, type, isTransposed(operands[operands.size() - 2]))
          .read(shared, {access, clocks[i], -1}, i * kRowsOfWarp, a);
    else
      readFragment(warp, operands[1], type, a);
    if (operands[4].constant != operands[5].constant)
      for (Line &line : a)
        std::ranges::transform(line, line.begin(), std::negate());
    multiplyAdd(warp, a, b, keepsSums ? operands.data() : nullptr, operands[0], op.types[0]);
  }
}

/// The last warp to arrive runs the product for all four. That orders none of their accesses.
void issue(Warp &warp, const Instruction &op) {
  if (!warp.gatherWhole())
    return;
  Group &group = warp.group;
  size_t first = getFirstWarp(warp);
  expect(first + kWarps <= group.warps.size(), "the warp is not in a whole warpgroup");
  warp.wgmma.waitsAt = &op;
  warp.suspend(warp.active, warp.next, Path::Blocked);
  ++group.numEvents;
  std::array<Warp *, kWarps> warps;
  for (int i = 0; i < kWarps; ++i) {
    warps[i] = &group.warps[first + i];
    if (warps[i]->wgmma.waitsAt != &op)
      return;
  }
  multiply(warps, op);
  for (Warp *member : warps) {
    member->wgmma.waitsAt = nullptr;
    member->wake(Path::Blocked);
  }
}

void fence(Warp &warp, const Instruction &) { warp.wgmma.numFences += warp.gatherWhole(); }

void commit(Warp &warp, const Instruction &) {
  if (warp.gatherWhole())
    warp.wgmma.groups.commit();
}

/// After it, the whole warpgroup's reads are finished. CUTLASS relies on that, when it lets one
/// thread release a buffer. Read strictly, the manual promises it only of the warp's own.
void wait(Warp &warp, const Instruction &op) {
  if (!warp.gatherWhole())
    return;
  AsyncGroups &groups = warp.wgmma.groups;
  groups.waitUntil(op.operands[0].constant);
  Mask covered = warp.group.shared.isStrict ? Mask{1} << (warp.firstThread / kWarpSize % kWarps)
                                            : kWholeWarpgroup;
  warp.clocks.update(kAllLanes, [&](Clock &clock) {
    forEachLane(covered, [&](int i) {
      clock.finished.raise(kFirstAsyncAgent + getFirstWarp(warp) + i, groups.finished);
    });
  });
}

bool isSimulatedProduct(const Instruction &op) {
  if (!op.text.starts_with("wgmma.mma_async.sync.aligned.m64n") || op.types.size() != 3 ||
      !op.types[1].isFloat() || op.operands.size() < 6)
    return false;
  size_t columns = std::stoul(op.words[4].substr(std::strlen("m64n")));
  bool isNarrow = op.types[1].bits == 16;
  size_t numFlags = !isNarrow ? 0 : op.operands[1].parts.empty() ? 2 : 1;
  return columns % 8 == 0 && columns <= 256 && op.words[4].ends_with(isNarrow ? "k16" : "k8") &&
         op.operands.size() == 6 + numFlags;
}

} // namespace

void watchRegisters(Warp &warp, const Instruction &op) {
  if (op.handler == issue)
    return;
  std::vector<WgmmaState::Register> &registers = warp.wgmma.registers;
  // A plain move is another name for a register, since ptxas merges the two, or else waits.
  if (op.words[0] == "mov" && op.operands[0].reg >= kFirstRegister &&
      op.operands[1].reg >= kFirstRegister) {
    registers[op.operands[0].reg] = registers[op.operands[1].reg];
    return;
  }
  for (const Operand &operand : op.operands) {
    for (const Operand &element : operand.getElements()) {
      if (element.reg < kFirstRegister)
        continue;
      WgmmaState::Register &state = registers[element.reg];
      if (isInFlight(warp, state))
        reportInFlight(state);
      state.accessor = &op;
      state.numFences = warp.wgmma.numFences;
    }
  }
}

Handler findWgmma(const Instruction &op) {
  static const std::map<std::string, Handler> kHandlers = {
      {"fence", fence}, {"commit_group", commit}, {"wait_group", wait}};
  if (!op.text.starts_with("wgmma."))
    return nullptr;
  return isSimulatedProduct(op) ? issue : findIn(kHandlers, op.words[1]);
}

} // namespace simulator
