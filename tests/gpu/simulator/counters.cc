// Counts bank conflicts and sectors.

#include "tests/gpu/simulator/counters.h"

namespace simulator {
namespace {

/// The different units of memory that the lanes access, in `units`.
std::span<uint64_t> findUnits(Lanes &units, const Lanes &addresses, Mask lanes, uint64_t bytes) {
  uint64_t *end = units.data();
  forEachLane(lanes, [&](int lane) { *end++ = addresses[lane] / bytes; });
  std::sort(units.data(), end);
  return {units.data(), std::unique(units.data(), end)};
}

} // namespace

void Counts::addSharedRequest(const Instruction &op, const Lanes &addresses, Mask lanes,
                              uint64_t bytes) {
  // An aligned access covers whole banks, so those of one size share all their banks or none.
  uint64_t unit = std::max<uint64_t>(bytes, 4), lanesInPhase = 128 / unit;
  ++sharedRequests;
  for (uint64_t first = 0; first < kWarpSize; first += lanesInPhase) {
    Mask phase = lanes & kAllLanes >> (kWarpSize - lanesInPhase) << first;
    Lanes units, loads = {};
    for (uint64_t index : findUnits(units, addresses, phase, unit))
      ++loads[index % lanesInPhase];
    uint64_t wavefronts = std::ranges::max(loads);
    sharedWavefronts += wavefronts;
    if (wavefronts > 1)
      conflictsByLine[op.line] += wavefronts - 1;
  }
}

uint64_t countSectors(const Lanes &addresses, Mask lanes) {
  Lanes sectors;
  return findUnits(sectors, addresses, lanes, kSectorBytes).size();
}

std::string Counts::toJson(const std::string &kernel) const {
  auto addField = [](std::string &object, const std::string &name, uint64_t value) {
    object += (object.empty() ? "\"" : ", \"") + name + "\": " + std::to_string(value);
  };
  uint64_t conflicts = 0;
  std::string byLine, fields = R"("kernel": ")" + kernel + "\"";
  for (auto [line, count] : conflictsByLine) {
    addField(byLine, std::to_string(line), count);
    conflicts += count;
  }
  for (auto [name, value] : {std::pair("groups", groups),
                             {"instructions", instructions},
                             {"matrix_instructions", matrixInstructions},
                             {"shared_requests", sharedRequests},
                             {"shared_wavefronts", sharedWavefronts},
                             {"bank_conflicts", conflicts},
                             {"sectors_read", sectorsRead},
                             {"sectors_written", sectorsWritten}})
    addField(fields, name, value);
  return "{" + fields + R"(, "conflicts_by_line": {)" + byLine + "}}";
}

} // namespace simulator
