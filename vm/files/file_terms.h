// vm/files/file_terms.h: what the builtins for paths and for open files share: their arguments, their results, and
// trying an operation on the scheduler before handing it to the blocking pool.
//
// Threads: any, each with its own heap.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "ports/open_file.h"
#include "vm/files/blocking_calls.h"
#include "vm/files/owned_bytes.h"
#include "vm/scheduler/seeded.h"

namespace clause {

// The bytes of a binary, an atom, or a deep list of characters and atoms. Empty for anything else, and for a NUL.
std::optional<std::string> file_name(Term name);

// The enumerator that has the atom's place in the list.
template <class Enumeration>
std::optional<Enumeration> choose(Term atom, std::initializer_list<Term> names) {
  const auto* found = std::find_if(names.begin(), names.end(), [&](Term name) { return name.same_word(atom); });
  if (found == names.end()) return std::nullopt;
  return static_cast<Enumeration>(found - names.begin());
}

// 0, 1 or 2.
struct StandardDescriptor {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= 0 && term.as_small() <= 2; }
  explicit StandardDescriptor(Term term) : number(static_cast<int>(term.as_small())) {}
  int number;
};

inline Term bad_argument(Heap& heap) { return heap.tuple("error"_atom, "badarg"_atom); }

// `ok` or {error, Posix}; none() for kWouldBlock.
Term status_term(Heap& heap, int error);

// {ok, #file_info{}}, with its times in seconds.
Term file_info_term(Heap& heap, const ports::FileInfo& info);

// Gives the result of work(heap, Patience::none), or none() if the work must go to the pool.
template <class Work>
Term attempt_without_blocking(Context& context, Work& work) {
  // About what a system call costs.
  context.charge(100);
  // Whether it succeeds depends on the system's caches, which a seeded run must not.
  return run_is_seeded ? Term::none() : work(context.heap, ports::Patience::none);
}

template <class Work>
BlockingWork with_patience(Work work) {
  return [work = std::move(work)](Heap& heap) mutable { return work(heap, ports::Patience::wait); };
}

// Runs work(heap, Patience::none), and if that gives none(), work(heap, Patience::wait) on the pool.
template <class Work>
Result attempt(Context& context, Work work) {
  const Term result = attempt_without_blocking(context, work);
  return result.is_none() ? run_blocking(context, with_patience(std::move(work))) : result;
}

// Reads straight into the buffer of the binary to be. The buffer grows with what is there, so that asking for far more
// than a file holds costs nothing.
class BinaryReader {
public:
  static constexpr size_t kUnlimited = SIZE_MAX;
  static constexpr int64_t kAtPosition = -1;

  explicit BinaryReader(size_t limit, int64_t offset = kAtPosition) : limit_(limit), offset_(offset) {}

  // As OpenFile's functions of these names.
  int read(ports::OpenFile& file, ports::Patience patience);
  int read_some(ports::OpenFile& file, ports::Patience patience);

  size_t size() const { return size_; }
  Term take(Heap& heap);

private:
  void reserve(size_t capacity);

  size_t limit_;
  int64_t offset_;
  std::shared_ptr<Buffer> buffer_;
  size_t capacity_ = 0;
  size_t size_ = 0;
};

}  // namespace clause
