// Decides whether a file may be written, and commits a set of them.

#include "runtime/output/output_set.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>
#include <utility>
#include <vector>

#include "runtime/file.h"

namespace tir::runtime {

struct OutputSet::Entry {
  /// A step of `bridge` is no output of its own.
  enum Role { Output, SecondName, Bridge };

  Entry(OutputFile file, Place place, Role role = Output)
      : file(std::move(file)), place(std::move(place)), role(role),
        draft(folderOf(this->place.path)) {}

  OutputFile file;
  Place place;
  Role role;
  Draft draft;
  bool isWritten = false;
  /// For a second name: the entry whose draft it shares.
  const Entry *original = nullptr;
};

namespace {

struct Input {
  std::string path;
  struct stat status;
  FileKind kind;
};

// Uninterrupted guards these. The runtime runs no code when a program starts or ends.
std::vector<Input> &getInputs() {
  static auto *inputs = new std::vector<Input>;
  return *inputs;
}
std::vector<Input> &getMapped() {
  static auto *mapped = new std::vector<Input>;
  return *mapped;
}
OutputSet *sets = nullptr;

Status about(const OutputFile &file, const Status &cause) {
  if (cause.ok())
    return cause;
  return file.path == "-" ? error("cannot write to standard output: ", cause.message())
                          : error("cannot write '", file.path, "': ", cause.message());
}

Status checkNotInput(const OutputFile &file, const Place &place) {
  Uninterrupted scope;
  const Input *spoiled = nullptr;
  for (const Input &input : getInputs()) {
    if (!place.file || !isSameInode(input.status, *place.file))
      continue;
    if (input.kind == file.kind && file.kind != FileKind::Other && !place.isStream)
      return {};
    spoiled = &input;
  }
  if (!spoiled)
    return {};
  return error("it is an input of this command",
               spoiled->path == file.path ? "" : concat(", as '", spoiled->path, "'"),
               "; name another output");
}

Status checkOurs(const OutputFile &file, const Place &place) {
  constexpr uint64_t kStartBytes = 1 << 20;
  if (!file.isOurs || !place.file || (!place.isStream && place.file->st_size == 0))
    return {};
  Result<File> old = File::open(place.path);
  std::string start(old.ok() ? std::min(old->size(), kStartBytes) : 0, '\0');
  if (old.ok() && old->read(0, start.data(), start.size()) && file.isOurs(start))
    return {};
  return error("it would replace a file that tir did not write; move that away, or name another "
               "output");
}

Status checkReplaceable(const OutputFile &file, const Place &place) {
  TIR_RETURN_IF_ERROR(checkNotInput(file, place));
  TIR_RETURN_IF_ERROR(checkOurs(file, place));
  if (!place.isStream && access((folderOf(place.path) + ".").c_str(), W_OK) != 0)
    return error(std::strerror(errno));
  return {};
}

Status writeStream(const Place &place, const WriteContents &contents) {
  // Opening /dev/stdout anew would lose the position of the descriptor.
  int descriptor = place.descriptor
                       ? fcntl(*place.descriptor, F_DUPFD_CLOEXEC, 0)
                       : open(place.path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0)
    return error(std::strerror(errno));
  Sink sink(descriptor);
  contents(sink);
  return close(descriptor) == 0 || !sink.status().ok() ? sink.status()
                                                       : error(std::strerror(errno));
}

} // namespace

void noteInput(const std::string &path, FileKind kind) {
  struct stat status;
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0 ||
      !S_ISREG(status.st_mode))
    return;
  Uninterrupted scope;
  getInputs().push_back({path, status, kind});
}

void noteMapped(const std::string &path) {
  Uninterrupted scope;
  if (struct stat status; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
    getMapped().push_back({path, status, FileKind::Other});
}

Status checkMappedFiles() {
  Uninterrupted scope;
  for (const auto &[path, old, kind] : getMapped())
    if (struct stat now; stat(path.c_str(), &now) == 0 && isSameInode(old, now) &&
                         (now.st_size != old.st_size || now.st_mtim.tv_sec != old.st_mtim.tv_sec ||
                          now.st_mtim.tv_nsec != old.st_mtim.tv_nsec))
      return error("'", path, "' has changed while it was being read; run the command again");
  return {};
}

Status checkSparesInputs(const OutputFile &file) {
  Result<Place> place = Place::find(file.path);
  return about(file, place.ok() ? checkNotInput(file, *place) : place.status());
}

OutputSet::OutputSet() {
  Uninterrupted scope;
  next = std::exchange(sets, this);
}

OutputSet::~OutputSet() {
  Uninterrupted scope;
  OutputSet **link = &sets;
  while (*link != this)
    link = &(*link)->next;
  *link = next;
}

Status OutputSet::claim(const OutputFile &file) {
  Result<Place> place = Place::find(file.path);
  TIR_RETURN_IF_ERROR(about(file, place.ok() ? checkReplaceable(file, *place) : place.status()));
  Uninterrupted scope;
  for (const OutputSet *set = sets; set; set = set->next)
    for (const Entry &other : set->entries)
      if (!(place->isStream && other.place.isStream) && place->isSameFile(other.place))
        return error("two outputs would go to '", file.path, "'",
                     other.file.path == file.path ? ""
                                                  : concat(", which is '", other.file.path, "'"),
                     "; give each a file of its own");
  entries.emplace_back(file, *place);
  return {};
}

/// The entry moves to the end, so that entries are in the order of writing.
Result<OutputSet::Entry *> OutputSet::findOrClaim(const OutputFile &file) {
  Uninterrupted scope;
  entries.remove_if([&](const Entry &entry) {
    return file.lastWriteWins && entry.file.lastWriteWins && entry.file.path == file.path;
  });
  auto claimed = std::ranges::find_if(entries, [&](const Entry &entry) {
    return !entry.isWritten && entry.file.path == file.path && entry.file.kind == file.kind;
  });
  if (claimed == entries.end()) {
    TIR_RETURN_IF_ERROR(claim(file));
  } else {
    TIR_RETURN_IF_ERROR(about(file, checkNotInput(file, claimed->place)));
    entries.splice(entries.end(), entries, claimed);
  }
  entries.back().isWritten = true;
  return &entries.back();
}

Status OutputSet::write(const OutputFile &file, const WriteContents &contents) {
  TIR_ASSIGN_OR_RETURN(auto entry, findOrClaim(file));
  const Place &place = entry->place;
  mode_t mode = file.isExecutable ? 0777 : 0666;
  return about(file, place.isStream
                         ? writeStream(place, contents)
                         : entry->draft.write(place.file ? place.file : file.like, mode, contents));
}

Status OutputSet::bridge(const OutputFile &file,
                         const std::function<void(Sink &, const std::string &)> &contents) {
  Result<Place> place = Place::find(file.path);
  TIR_RETURN_IF_ERROR(about(file, place.status()));
  auto part = std::prev(entries.end());
  if (!place->file || !part->place.file)
    return {};
  Place second{.path = uniqueName(folderOf(part->place.path) + "tir-")};
  Entry *step = nullptr;
  {
    Uninterrupted scope;
    entries.emplace(part, part->file, second, Entry::SecondName)->original = &*part;
    step = &*entries.emplace(part, file, *place, Entry::Bridge);
    step->isWritten = std::prev(part, 2)->isWritten = true;
  }
  return about(file,
               step->draft.write(place->file, 0, [&](Sink &sink) { contents(sink, second.path); }));
}

Status OutputSet::putInPlace() {
  std::vector<Entry *> steps;
  for (Entry &entry : entries) {
    if (!entry.isWritten || entry.place.isStream)
      continue;
    // An input may have been read since the file was written.
    TIR_RETURN_IF_ERROR(about(entry.file, checkNotInput(entry.file, entry.place)));
    if (entry.original)
      TIR_RETURN_IF_ERROR(about(entry.file, entry.draft.share(entry.original->draft.path())));
    TIR_RETURN_IF_ERROR(about(entry.file, entry.draft.settle()));
    steps.push_back(&entry);
  }
  for (size_t done = 0; done < steps.size(); ++done) {
    Entry &step = *steps[done];
    Status status = about(step.file, step.draft.replace(step.place.path, &step != steps.back()));
    if (status.ok())
      continue;
    // Going back passes through the same states, so it is safe to stop at any of them.
    while (done-- > 0)
      if (!steps[done]->draft.undo(steps[done]->place.path))
        return error(status.message(), "; '", steps[done]->file.path, "' was already replaced");
    return status;
  }
  for (const Entry *step : steps)
    if (step->role == Entry::SecondName)
      TemporaryPath removed(step->place.path);
  return {};
}

Status OutputSet::commit() {
  Uninterrupted scope;
  Status status = putInPlace();
  entries.clear();
  return status;
}

void OutputSet::discard() {
  Uninterrupted scope;
  entries.clear();
}

} // namespace tir::runtime
