// What tir-tune shows of a run.

#ifndef TIR_TUNING_DISPLAY_H_
#define TIR_TUNING_DISPLAY_H_

#include "tuning/tune.h"

namespace tir::tuning {

/// One line, without its end.
std::string describeProgress(const Report &report);
/// Each kernel that was measured, before and after, the slowest first.
std::string writeTable(const Report &report);
std::string writeJson(const Report &report);
/// The best time against trials, as SVG.
std::string writePlot(const Report &report);

} // namespace tir::tuning

#endif // TIR_TUNING_DISPLAY_H_
