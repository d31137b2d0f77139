// vm/files/path_builtins.cpp: the builtins of clause_file that work on a name. A name in the packed tree is answered at
// once, and any attempt to change what is there gives erofs.
//
// Threads: schedulers, and the blocking pool for the work.
#include <algorithm>
#include <cerrno>

#include "ports/blocking_pool.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/data/system_names.h"
#include "vm/files/file_terms.h"
#include "vm/files/open_modes.h"
#include "vm/files/packed_tree.h"
#include "vm/scheduler/clock.h"

namespace clause {
namespace {

using ports::Access;
using ports::CallByName;
using ports::OpenFile;
using ports::Patience;

Term binary_result(Heap& heap, int error, std::string_view bytes) {
  return error != 0 ? status_term(heap, error) : heap.tuple("ok"_atom, make_binary(heap, bytes));
}

// In the order that the system gave them, as in OTP.
Term names_result(Heap& heap, int error, const std::vector<std::string>& names) {
  if (error != 0) return status_term(heap, error);
  Term list = Term::nil();
  for (auto name = names.rbegin(); name != names.rend(); ++name) list = heap.cons(make_binary(heap, *name), list);
  return heap.tuple("ok"_atom, list);
}

Term info_result(Heap& heap, int error, const ports::FileInfo& info) {
  return error != 0 ? status_term(heap, error) : file_info_term(heap, info);
}

using SharedCall = std::shared_ptr<CallByName>;

SharedCall call_on(std::string path, Access access) {
  return std::make_shared<CallByName>(std::vector<CallByName::Name>{{std::move(path), access}});
}

SharedCall call_on(std::string path, Access access, std::string changed_path) {
  return std::make_shared<CallByName>(
      std::vector<CallByName::Name>{{std::move(path), access}, {std::move(changed_path), Access::change}});
}

// As attempt(), once the call's turn has come.
template <class Work>
Result attempt_in_turn(Context& context, const SharedCall& call, Work work) {
  const Term result = call->turn().has_come() ? attempt_without_blocking(context, work) : Term::none();
  return result.is_none() ? run_in_turn(context, call, with_patience(std::move(work))) : result;
}

// Runs change(call), which opens no file and so always ends, whatever becomes of the caller.
template <class Change>
Result change_entry(Context& context, const SharedCall& call, Change change) {
  return run_in_turn(context, call, [call, change = std::move(change)](Heap& heap) {
    const ports::Uncancellable uncancellable;
    return status_term(heap, change(*call));
  });
}

// The same for work(heap) that writes contents. It can be cancelled only if it is on a stream.
template <class Work>
Result change_contents(Context& context, const SharedCall& call, Work work) {
  return run_in_turn(context, call, [call, work = std::move(work)](Heap& heap) {
    if (!call->claim_contents()) return work(heap);
    const ports::Uncancellable uncancellable;
    return work(heap);
  });
}

// The answer to a change of that name, or none() if the change may be tried.
Term objection_to_change(Heap& heap, const std::optional<std::string>& path) {
  if (!path) return bad_argument(heap);
  return packed_path(*path) ? error_tuple(heap, EROFS) : Term::none();
}

template <class Change>
Result change_file(Context& context, Term name, Change change) {
  auto path = file_name(name);
  if (const Term objection = objection_to_change(context.heap, path); !objection.is_none()) return objection;
  return change_entry(context, call_on(std::move(*path), Access::change),
                      [change = std::move(change)](const CallByName& call) { return change(call.path()); });
}

template <int (*Change)(const std::string&)>
Result change_one(Context& context, Term name) {
  return change_file(context, name, Change);
}

template <int (*Change)(const std::string&, const std::string&)>
Result change_two(Context& context, Term name, Term new_name) {
  auto path = file_name(name);
  auto new_path = file_name(new_name);
  if (!path) return bad_argument(context.heap);
  // Nothing outside this VM could follow such a link, and nothing can be moved out.
  if (packed_path(*path)) return error_tuple(context.heap, EXDEV);
  if (const Term objection = objection_to_change(context.heap, new_path); !objection.is_none()) return objection;
  return change_entry(context, call_on(std::move(*path), Access::change, std::move(*new_path)),
                      [](const CallByName& call) { return Change(call.path(0), call.path(1)); });
}

int open_to_read_whole(CallByName& call, Patience patience, std::shared_ptr<OpenFile>& file) {
  if (patience == Patience::wait) call.claim_contents();
  const int error = OpenFile::open(call.path(), {.read = true, .read_whole = true}, patience, file);
  if (error != 0 || patience == Patience::wait || call.try_to_claim_contents(file->id())) return error;
  file.reset();
  return ports::kWouldBlock;
}

Result read_file(Context& context, Term name) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  if (const auto packed = packed_path(*path)) {
    std::string_view contents;
    const int error = read_packed_file(*packed, contents);
    context.charge(contents.size() / 64);
    return binary_result(context.heap, error, contents);
  }
  const SharedCall call = call_on(std::move(*path), Access::read);
  auto work = [call, file = std::shared_ptr<OpenFile>(), reader = BinaryReader(BinaryReader::kUnlimited)](
                  Heap& heap, Patience patience) mutable {
    int error = file ? 0 : open_to_read_whole(*call, patience, file);
    if (error == 0) error = reader.read(*file, patience);
    if (error != ports::kWouldBlock) file.reset();
    return error != 0 ? status_term(heap, error) : heap.tuple("ok"_atom, reader.take(heap));
  };
  return attempt_in_turn(context, call, std::move(work));
}

// Opens a file, calls fill(file) and closes it, which may be when a failure to write shows.
template <class Fill>
int write_whole(const std::string& path, ports::OpenModes modes, Fill fill) {
  modes.delay_bytes = 0;
  std::shared_ptr<OpenFile> file;
  if (const int error = OpenFile::open(path, modes, Patience::wait, file)) return error;
  if (const int error = fill(*file)) return error;
  return file->close(Patience::wait);
}

Result write_file(Context& context, Term name, Term iodata, ListElements mode_list) {
  auto path = file_name(name);
  auto pieces = OwnedBytes::pieces_of(context, iodata);
  const auto modes = parse_modes(mode_list);
  if (!pieces || !modes) return bad_argument(context.heap);
  if (const Term objection = objection_to_change(context.heap, path); !objection.is_none()) return objection;
  const SharedCall call = call_on(std::move(*path), Access::change);
  return change_contents(context, call, [call, modes = *modes, pieces = std::move(*pieces)](Heap& heap) {
    const auto fill = [&](OpenFile& file) {
      for (const OwnedBytes& piece : pieces) {
        if (const int error = file.write(piece.view(), Patience::wait)) return error;
      }
      return 0;
    };
    return status_term(heap, write_whole(call->path(), modes, fill));
  });
}

int copy_bytes(OpenFile& source, OpenFile& destination, size_t limit, size_t& copied) {
  constexpr size_t kChunkBytes = size_t{256} * 1024;
  const auto chunk = std::make_unique_for_overwrite<uint8_t[]>(kChunkBytes);
  while (copied < limit) {
    size_t count = 0;
    const int error = source.read_some({chunk.get(), std::min(kChunkBytes, limit - copied)}, count, Patience::wait);
    if (error != 0 || count == 0) return error;
    const std::string_view bytes(reinterpret_cast<const char*>(chunk.get()), count);
    if (const int failure = destination.write(bytes, Patience::wait)) return failure;
    copied += count;
  }
  return 0;
}

Result copy(Context& context, Term source_name, Term name, ListElements mode_list, Term length) {
  auto source_path = file_name(source_name);
  auto path = file_name(name);
  const auto modes = parse_modes(mode_list);
  if (!source_path || !modes) return bad_argument(context.heap);
  if (const Term objection = objection_to_change(context.heap, path); !objection.is_none()) return objection;
  std::shared_ptr<OpenFile> source;
  if (const auto packed = packed_path(*source_path)) {
    std::string_view contents;
    int error = read_packed_file(*packed, contents);
    if (error == 0) error = OpenFile::in_memory(contents, {.read = true}, source);
    if (error != 0) return error_tuple(context.heap, error);
  }
  const size_t limit = Natural::accepts(length) ? Natural(length).value : SIZE_MAX;
  const SharedCall call = call_on(std::move(*source_path), Access::read, std::move(*path));
  return change_contents(context, call, [call, source, modes = *modes, limit](Heap& heap) {
    std::shared_ptr<OpenFile> from = source;
    size_t copied = 0;
    const auto fill = [&](OpenFile& file) { return copy_bytes(*from, file, limit, copied); };
    int error = from ? 0 : OpenFile::open(call->path(0), {.read = true}, Patience::wait, from);
    if (error == 0) error = write_whole(call->path(1), modes, fill);
    return error != 0 ? status_term(heap, error) : heap.tuple("ok"_atom, make_unsigned(heap, copied));
  });
}

Result list_dir(Context& context, Term name) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  if (const auto packed = packed_path(*path)) {
    std::vector<std::string> names;
    return names_result(context.heap, list_packed_folder(*packed, names), names);
  }
  return run_blocking(context, [path = std::move(*path)](Heap& heap) {
    std::vector<std::string> names;
    return names_result(heap, ports::list_directory(path, names), names);
  });
}

Result read_link(Context& context, Term name) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  if (const auto packed = packed_path(*path)) {
    ports::FileInfo info;
    const int error = read_packed_info(*packed, info);
    return error_tuple(context.heap, error != 0 ? error : EINVAL);
  }
  return run_blocking(context, [path = std::move(*path)](Heap& heap) {
    std::string target;
    const int error = ports::read_link(path, target);
    return binary_result(heap, error, target);
  });
}

// The kernel answers this from memory.
Result get_cwd(Context& context) {
  std::string path;
  const int error = ports::working_directory(path);
  return binary_result(context.heap, error, path);
}

Result read_info(Context& context, Term name, Boolean follow) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  if (const auto packed = packed_path(*path)) {
    ports::FileInfo info;
    return info_result(context.heap, read_packed_info(*packed, info), info);
  }
  const ports::Links links = follow.value ? ports::Links::follow : ports::Links::keep;
  const SharedCall call = call_on(std::move(*path), Access::read);
  return attempt_in_turn(context, call, [call, links](Heap& heap, Patience patience) {
    ports::FileInfo info;
    return info_result(heap, ports::read_file_info(call->path(), links, patience, info), info);
  });
}

// An integer, or `undefined` to leave things as they are.
struct Setting {
  static bool accepts(Term term) { return term.is_small() || term.same_word("undefined"_atom); }
  explicit Setting(Term term) {
    if (term.is_small()) value = static_cast<uint32_t>(term.as_small());
  }
  std::optional<uint32_t> value;
};

Result write_info(Context& context, Term name, Setting user, Setting group, Setting mode, SmallInt accessed,
                  SmallInt modified) {
  const ports::FileChanges changes{user.value, group.value, mode.value, time_for_files(accessed.value),
                                   time_for_files(modified.value)};
  return change_file(context, name,
                     [changes](const std::string& path) { return ports::change_file_info(path, changes); });
}

// A builtin, so that reading a program's arguments does not load the module file.
Result native_name_encoding(Context& /*context*/) { return names_are_latin1 ? "latin1"_atom : "utf8"_atom; }

constexpr Builtin kBuiltins[] = {
    builtin<read_file>("clause_file", "read_file"),
    builtin<write_file>("clause_file", "write_file"),
    builtin<copy>("clause_file", "copy"),
    builtin<change_one<ports::delete_file>>("clause_file", "delete"),
    builtin<change_one<ports::make_directory>>("clause_file", "make_dir"),
    builtin<change_one<ports::delete_directory>>("clause_file", "del_dir"),
    builtin<change_one<ports::set_working_directory>>("clause_file", "set_cwd"),
    builtin<change_two<ports::rename_file>>("clause_file", "rename"),
    builtin<change_two<ports::make_link>>("clause_file", "make_link"),
    builtin<change_two<ports::make_symlink>>("clause_file", "make_symlink"),
    builtin<list_dir>("clause_file", "list_dir"),
    builtin<read_link>("clause_file", "read_link"),
    builtin<get_cwd>("clause_file", "get_cwd"),
    builtin<read_info>("clause_file", "read_info"),
    builtin<write_info>("clause_file", "write_info"),
    builtin<native_name_encoding>("file", "native_name_encoding"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
