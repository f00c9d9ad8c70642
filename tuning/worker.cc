// Starts a worker, talks to it, and starts it again when it is lost.

#include "tuning/worker.h"

#include <csignal>
#include <poll.h>
#include <spawn.h>
#include <sstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace tir::tuning {
namespace {

constexpr int kProtocolVersion = 1;
constexpr llvm::StringLiteral kReplyPrefix = "tir: ";
/// For a launcher to log in, or a cluster to find a node.
constexpr absl::Duration kTimeToStart = absl::Minutes(2);

std::string nameOf(llvm::StringRef artifact) {
  return llvm::utohexstr(llvm::xxh3_64bits(artifact));
}

std::string spell(const char *request, absl::Duration patience, const std::string &rest) {
  return absl::StrCat(kProtocolVersion, " ", request, " ",
                      absl::ToInt64Seconds(absl::Ceil(patience, absl::Seconds(1))), " ", rest,
                      "\n");
}

} // namespace

bool Worker::start(llvm::StringRef targetKind) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return false;
  posix_spawn_file_actions_t actions;
  bool hasActions = posix_spawn_file_actions_init(&actions) == 0;
  const char *words[] = {"sh", "-c", command.c_str(), nullptr};
  if (!hasActions || posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) != 0 ||
      posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0 ||
      posix_spawn(&process, "/bin/sh", &actions, nullptr, const_cast<char **>(words), environ) != 0)
    process = -1;
  if (hasActions)
    posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket = ends[0];
  return process > 0 &&
         exchange(spell("hello", kTimeToStart, targetKind.str()), kTimeToStart) == "ok";
}

void Worker::stop() {
  static constexpr absl::Duration kTimeToEnd = absl::Seconds(2);
  if (socket >= 0)
    close(std::exchange(socket, -1));
  received.clear();
  // The end of its input ends a worker that is well, and lets its launcher clean up.
  for (absl::Time deadline = absl::Now() + kTimeToEnd; process > 0;
       absl::SleepFor(absl::Milliseconds(1))) {
    if (absl::Now() > deadline)
      kill(process, SIGKILL);
    if (waitpid(process, nullptr, WNOHANG) != 0)
      process = -1;
  }
}

bool Worker::waitFor(short event, absl::Time deadline) const {
  static constexpr int kMilliseconds = 100;
  for (pollfd watched{socket, event}; !isInterrupted && absl::Now() < deadline;)
    if (poll(&watched, 1, kMilliseconds) > 0)
      return true;
  return false;
}

/// Nothing if the connection is lost. Lines that are no reply, such as a banner, are passed over.
std::optional<std::string> Worker::exchange(const std::string &request, absl::Duration patience) {
  static constexpr absl::Duration kTimeOnTheWay = absl::Seconds(20);
  absl::Time deadline = absl::Now() + patience + kTimeOnTheWay;
  for (llvm::StringRef rest = request; !rest.empty();) {
    ssize_t sent = waitFor(POLLOUT, deadline)
                       ? send(socket, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                       : -1;
    if (sent < 0)
      return std::nullopt;
    rest = rest.drop_front(sent);
  }
  for (char buffer[4096];;) {
    for (size_t end; (end = received.find('\n')) != std::string::npos;) {
      std::string line = received.substr(0, end);
      received.erase(0, end + 1);
      if (llvm::StringRef reply = line; reply.consume_front(kReplyPrefix))
        return reply.trim().str();
    }
    ssize_t count = waitFor(POLLIN, deadline) ? read(socket, buffer, sizeof buffer) : -1;
    if (count <= 0)
      return std::nullopt;
    received.append(buffer, count);
  }
}

/// The worker asks for the artifacts that it lacks, so it may be replaced at any time.
std::optional<std::string> Worker::converse(const Request &request) {
  static constexpr int kMaxRounds = 10;
  llvm::StringRef artifacts[] = {request.expected, request.baseline, request.candidate};
  std::vector<std::string> names(std::size(artifacts));
  llvm::transform(artifacts, names.begin(), nameOf);
  std::string line =
      spell("time", request.patience,
            absl::StrCat(request.threads, " ", absl::ToDoubleSeconds(request.duration), " ",
                         absl::StrJoin(names, " "), " ", absl::StrJoin(request.sizes, " ")));
  for (int round = 0; round < kMaxRounds; ++round) {
    std::optional<std::string> reply = exchange(line, request.patience);
    auto missing =
        llvm::find_if(names, [&](const std::string &x) { return reply == "missing " + x; });
    if (missing == names.end())
      return reply;
    // A driver may take long to build the kernels.
    std::string hex = llvm::toHex(artifacts[missing - names.begin()]);
    reply = exchange(spell("put", kTimeToStart, *missing + " " + hex), kTimeToStart);
    if (reply != "ok")
      return reply;
  }
  return std::nullopt;
}

Measurement Worker::measure(const Request &request) {
  static constexpr int kMaxStarts = 3, kMaxDeaths = 2;
  for (int starts = 0, deaths = 0; starts < kMaxStarts && !isInterrupted; stop()) {
    if (socket < 0 && !start(request.targetKind)) {
      absl::SleepFor(absl::Milliseconds(200) * starts++);
      continue;
    }
    std::optional<std::string> reply = converse(request);
    if (!reply && (++deaths < kMaxDeaths || isInterrupted))
      continue;
    if (!reply || *reply == "timeout") {
      stop();
      return {reply ? "it takes longer than " + absl::FormatDuration(request.patience)
                    : "it crashes"};
    }
    Measurement result;
    std::istringstream words(*reply);
    std::string verdict;
    if (!(words >> verdict >> result.baseline.seconds >> result.baseline.error >>
          result.candidate.seconds >> result.candidate.error) ||
        verdict != "ok" || result.candidate.seconds <= 0)
      result.failure =
          reply->starts_with("error ") ? reply->substr(6) : "the worker says: " + *reply;
    return result;
  }
  return {.failure = "the worker does not answer", .isLost = true};
}

} // namespace tir::tuning
