// vm/files/path_builtins.cpp: the builtins of clause_file that work on a name. A name in the packed tree is answered at
// once, and any attempt to change what is there gives erofs.
//
// Threads: schedulers, and the blocking pool for the work.
#include <cerrno>

#include "vm/data/bitstrings.h"
#include "vm/exec/builtin.h"
#include "vm/files/file_terms.h"
#include "vm/files/packed_tree.h"

namespace clause {
namespace {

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

// Runs change(path) on the pool.
template <class Change>
Result change_file(Context& context, Term name, Change change) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  if (packed_path(*path)) return error_tuple(context.heap, EROFS);
  return run_blocking(context, [path = std::move(*path), change = std::move(change)](Heap& heap) {
    return status_term(heap, change(path));
  });
}

template <int (*Change)(const std::string&)>
Result change_one(Context& context, Term name) {
  return change_file(context, name, Change);
}

template <int (*Change)(const std::string&, const std::string&)>
Result change_two(Context& context, Term name, Term new_name) {
  auto path = file_name(name);
  if (!path) return bad_argument(context.heap);
  // Nothing outside this VM could follow such a link, and nothing can be moved out.
  if (packed_path(*path)) return error_tuple(context.heap, EXDEV);
  return change_file(context, new_name,
                     [path = std::move(*path)](const std::string& new_path) { return Change(path, new_path); });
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
  return attempt(context, [path = std::move(*path), file = std::shared_ptr<OpenFile>(),
                           reader = BinaryReader(BinaryReader::kUnlimited)](Heap& heap, Patience patience) mutable {
    int error = file ? 0 : OpenFile::open(path, {.read = true}, patience, file);
    if (error == 0) error = reader.read(*file, patience);
    if (error != ports::kWouldBlock) file.reset();
    return error != 0 ? status_term(heap, error) : heap.tuple("ok"_atom, reader.take(heap));
  });
}

Result write_file(Context& context, Term name, Term iodata) {
  auto bytes = OwnedBytes::of(context, iodata);
  if (!bytes) return bad_argument(context.heap);
  return change_file(context, name, [bytes = std::move(*bytes)](const std::string& path) {
    std::shared_ptr<OpenFile> file;
    if (const int error = OpenFile::open(path, {.write = true}, Patience::wait, file)) return error;
    if (const int error = file->write(bytes.view(), Patience::wait)) return error;
    return file->close(Patience::wait);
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
  return attempt(context, [path = std::move(*path), links](Heap& heap, Patience patience) {
    ports::FileInfo info;
    return info_result(heap, ports::read_file_info(path, links, patience, info), info);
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
  const ports::FileChanges changes{user.value, group.value, mode.value, accessed.value, modified.value};
  return change_file(context, name,
                     [changes](const std::string& path) { return ports::change_file_info(path, changes); });
}

// A builtin, so that reading a program's arguments does not load the module file.
Result native_name_encoding(Context& /*context*/) { return "utf8"_atom; }

constexpr Builtin kBuiltins[] = {
    builtin<read_file>("clause_file", "read_file"),
    builtin<write_file>("clause_file", "write_file"),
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
