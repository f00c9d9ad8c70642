// Matchers for the runtime's Status and Result.

#ifndef TIR_TESTS_RUNTIME_EXPECT_H_
#define TIR_TESTS_RUNTIME_EXPECT_H_

#include <string>

#include "gmock/gmock.h"

#include "runtime/status.h"

namespace tir::runtime {

inline const Status &statusOf(const Status &status) { return status; }

template <typename T>
const Status &statusOf(const Result<T> &result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << statusOf(arg).message();
  return arg.ok();
}

MATCHER_P(FailsWith, text, "") {
  *result_listener << "whose message is: " << statusOf(arg).message();
  return !arg.ok() && statusOf(arg).message().find(text) != std::string::npos;
}

} // namespace tir::runtime

#endif // TIR_TESTS_RUNTIME_EXPECT_H_
