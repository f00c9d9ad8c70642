// Each allocation, start of a thread and external call fails in turn, under AddressSanitizer.

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <pthread.h>

#include "gtest/gtest.h"

#include "sanitizer/lsan_interface.h"
#include "tests/runtime/api/fixture.h"

namespace {

/// The chances that pass before one fails. Below 0, all pass.
int64_t countdown = -1;
/// Whether all fail from then on, as when memory has really run out.
bool keepsFailing = false;
bool hasFailed = false;

bool fails() {
  if (countdown < 0 || countdown-- > 0)
    return false;
  countdown = keepsFailing ? 0 : -1;
  return hasFailed = true;
}

} // namespace

void *operator new(size_t bytes) {
  if (fails())
    throw std::bad_alloc();
  return std::malloc(bytes);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {
decltype(posix_memalign) __real_posix_memalign;
decltype(pthread_create) __real_pthread_create;
decltype(strdup) __real_strdup;

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  return fails() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*start)(void *),
                          void *argument) {
  return fails() ? EAGAIN : __real_pthread_create(thread, how, start, argument);
}
char *__wrap_strdup(const char *text) { return fails() ? nullptr : __real_strdup(text); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tir::testing {
namespace {

const char *scaleOrFail(void *user, const DLTensor *inputs, int64_t numInputs,
                        const DLTensor *outputs, int64_t numOutputs) {
  return fails() ? "it was told to" : scale(user, inputs, numInputs, outputs, numOutputs);
}

/// Goes from loading to results. The step that meets the failure must report it, and is then
/// repeated.
class Session {
public:
  ~Session() {
    tirFreeRunner(runner);
    tirFreeModule(module);
  }

  void run(int64_t chance) {
    TirExternal external{"scale", scaleOrFail};
    TirOptions options = optionsWith(external);
    left = chance;
    step([&] { return tirLoad(kLibrary, &options, &module); });
    step([&] { return tirLoadParameters(module, kParameters); });
    step([&] { return tirLoadParameterBytes(module, bytes.data(), bytes.size()); });
    step([&] { return tirCreateRunner(module, "main", /*threads=*/3, &runner); });
    for (const Sample *sample : {&small, &large}) {
      for (int64_t index = 0; index < 3; ++index)
        step([&, tensor = DLTensor(sample->inputs[index])] {
          return tirSetInput(runner, index, &tensor);
        });
      step([&] { return tirRun(runner); });
      DLTensor y, first;
      step([&] { return tirGetNamedOutput(runner, "y", &y); });
      step([&] { return tirGetOutput(runner, 1, &first); });
      ASSERT_TRUE(sample->matches(y, first));
    }
  }

  int numErrors = 0;
  /// A slot of the heap that cannot double asks for less, and succeeds.
  int numSurvived = 0;

private:
  template <typename Call>
  void step(Call call) {
    hasFailed = false;
    countdown = left;
    const char *error = call();
    left = hasFailed ? -1 : countdown;
    countdown = -1;
    ASSERT_TRUE(hasFailed || !error) << error;
    numSurvived += hasFailed && !error;
    if (!error)
      return;
    ++numErrors;
    EXPECT_GT(std::strlen(error), 10u);
    tirFreeError(error);
    error = call();
    ASSERT_EQ(error, nullptr) << error;
  }

  const std::string bytes = contentsOf(kParameters);
  const Sample small{2}, large{400};
  int64_t left = -1;
  TirModule *module = nullptr;
  TirRunner *runner = nullptr;
};

class FailuresTest : public ::testing::TestWithParam<bool> {};

TEST_P(FailuresTest, EachIsAnErrorAfterWhichAllIsWell) {
  keepsFailing = GetParam();
  int64_t chance = 0, numSurvived = 0;
  for (;; ++chance) {
    Session session;
    session.run(chance);
    ASSERT_FALSE(HasFailure()) << "chance " << chance;
    numSurvived += session.numSurvived;
    if (session.numErrors + session.numSurvived == 0)
      break;
  }
  EXPECT_GT(chance, 100);
  EXPECT_LE(numSurvived, keepsFailing ? 0 : 1);
  EXPECT_EQ(__lsan_do_recoverable_leak_check(), 0);
}

INSTANTIATE_TEST_SUITE_P(OnceOrForGood, FailuresTest, ::testing::Bool());

} // namespace
} // namespace tir::testing
