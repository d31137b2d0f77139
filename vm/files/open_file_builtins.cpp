// vm/files/open_file_builtins.cpp: the builtins of clause_file that open files and work on open ones.
//
// Threads: schedulers, and the blocking pool for the work. Only a file's owner may use it, and it waits for each call,
// so the file's lock is contended only by a delayed write.
#include <algorithm>
#include <cerrno>
#include <unordered_set>

#include "vm/context/builtin.h"
#include "vm/context/process_hooks.h"
#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/files/file_terms.h"
#include "vm/files/open_modes.h"
#include "vm/files/packed_tree.h"
#include "vm/memory/references.h"

namespace clause {
namespace {

using ports::OpenFile;
using ports::Patience;

// The files of one process. A worker adds to it, and a collection in any process may remove from it.
class OwnedFiles {
public:
  explicit OwnedFiles(Term pid) : owner(pid) {}

  void add(std::shared_ptr<OpenFile> file) {
    const std::lock_guard lock(mutex_);
    files_.insert(std::move(file));
  }
  void remove(const std::shared_ptr<OpenFile>& file) {
    std::unique_lock lock(mutex_);
    if (files_.erase(file) == 0) return;
    lock.unlock();
    file->abandon();
  }
  void close_all() {
    std::unique_lock lock(mutex_);
    const auto files = std::exchange(files_, {});
    lock.unlock();
    for (const auto& file : files) file->abandon();
  }

  const Term owner;

private:
  std::mutex mutex_;
  std::unordered_set<std::shared_ptr<OpenFile>> files_;
};

struct FileOwner final : Attachment {
  void process_exited(Context& /*context*/, Term /*reason*/) override { files->close_all(); }
  std::shared_ptr<OwnedFiles> files;
};

std::shared_ptr<OwnedFiles> owned_files(Context& context) {
  static const char key = 0;
  std::unique_ptr<Attachment>& slot = attachment(context, &key);
  if (!slot) {
    auto owner = std::make_unique<FileOwner>();
    owner->files = std::make_shared<OwnedFiles>(context.id);
    slot = std::move(owner);
  }
  return static_cast<FileOwner&>(*slot).files;
}

// A file is closed when its owner ends, or before that once no term refers to it and no call is using it.
struct FileInUse {
  FileInUse(std::shared_ptr<OwnedFiles> owned, std::shared_ptr<OpenFile> opened)
      : siblings(std::move(owned)), file(std::move(opened)) {
    siblings->add(file);
  }
  FileInUse(const FileInUse&) = delete;
  FileInUse& operator=(const FileInUse&) = delete;
  ~FileInUse() { siblings->remove(file); }

  const std::shared_ptr<OwnedFiles> siblings;
  const std::shared_ptr<OpenFile> file;
};

struct FileResource final : Resource {
  FileResource(std::shared_ptr<OwnedFiles> owned, std::shared_ptr<OpenFile> opened)
      : use(std::make_shared<FileInUse>(std::move(owned), std::move(opened))) {
    weight = kDefaultBufferBytes / 4;
  }

  const std::shared_ptr<FileInUse> use;
};

Term opened(Heap& heap, int error, const std::shared_ptr<OwnedFiles>& owned, std::shared_ptr<OpenFile> file) {
  if (error != 0) return status_term(heap, error);
  return heap.tuple("ok"_atom, make_resource(heap, new FileResource(owned, std::move(file))));
}

Result open_packed(Context& context, const std::string& path, const ports::OpenModes& modes) {
  std::string_view contents;
  std::shared_ptr<OpenFile> file;
  int error = modes.write ? EROFS : read_packed_file(path, contents);
  if (error == 0) error = OpenFile::in_memory(contents, modes, file);
  context.charge(contents.size() / 64);
  return opened(context.heap, error, owned_files(context), std::move(file));
}

Result open(Context& context, Term name, ListElements mode_list) {
  auto path = file_name(name);
  const auto modes = parse_modes(mode_list);
  if (!path || !modes) return bad_argument(context.heap);
  if (const auto packed = packed_path(*path)) return open_packed(context, *packed, *modes);
  return attempt(
      context, [path = std::move(*path), modes = *modes, owned = owned_files(context)](Heap& heap, Patience patience) {
        std::shared_ptr<OpenFile> file;
        const int error = OpenFile::open(path, modes, patience, file);
        return opened(heap, error, owned, std::move(file));
      });
}

Result open_in_memory(Context& context, Term contents, ListElements mode_list) {
  const auto bytes = OwnedBytes::of(context, contents);
  const auto modes = parse_modes(mode_list);
  if (!bytes || !modes) return bad_argument(context.heap);
  std::shared_ptr<OpenFile> file;
  const int error = OpenFile::in_memory(bytes->view(), *modes, file);
  return opened(context.heap, error, owned_files(context), std::move(file));
}

Result standard_input(Context& context) {
  return make_resource(context.heap, new FileResource(owned_files(context), OpenFile::standard_input()));
}

// Attempts work(file, heap, patience) with the file locked.
template <class Work>
Result with_file(Context& context, Term handle, Work work) {
  const auto* resource = resource_of<FileResource>(handle);
  if (resource == nullptr) return bad_argument(context.heap);
  if (!resource->use->siblings->owner.same_word(context.id)) return fail("not_on_controlling_process"_atom);
  return attempt(context, [use = resource->use, work = std::move(work)](Heap& heap, Patience patience) mutable {
    OpenFile& file = *use->file;
    const auto lock = file.lock(patience);
    if (!lock) return Term::none();
    return file.is_open() ? work(file, heap, patience) : error_tuple(heap, EINVAL);
  });
}

// The same for an operation(file, patience) that has no result but its status.
template <class Operation>
Result perform(Context& context, Term handle, Operation operation) {
  return with_file(context, handle, [operation = std::move(operation)](OpenFile& file, Heap& heap, Patience patience) {
    return status_term(heap, operation(file, patience));
  });
}

Term data_result(Heap& heap, int error, BinaryReader& reader, bool wanted_any) {
  if (error != 0) return status_term(heap, error);
  return reader.size() == 0 && wanted_any ? "eof"_atom : heap.tuple("ok"_atom, reader.take(heap));
}

Result read_from(Context& context, Term handle, int64_t offset, Term size) {
  if (!size.is_integer() || is_negative(size)) return bad_argument(context.heap);
  const size_t limit = size.is_small() ? Natural(size).value : BinaryReader::kUnlimited;
  const bool wanted_any = limit > 0 || offset != BinaryReader::kAtPosition;
  return with_file(
      context, handle,
      [reader = BinaryReader(limit, offset), wanted_any](OpenFile& file, Heap& heap, Patience patience) mutable {
        return data_result(heap, reader.read(file, patience), reader, wanted_any);
      });
}

Result read(Context& context, Term handle, Term size) {
  return read_from(context, handle, BinaryReader::kAtPosition, size);
}

Result pread(Context& context, Term handle, Term offset, Term size) {
  const auto start = to_int64(offset);
  if (!start || *start < 0) return error_tuple(context.heap, EINVAL);
  return read_from(context, handle, *start, size);
}

Result read_some(Context& context, Term handle, Term wanted) {
  constexpr size_t kLeast = size_t{16} * 1024;
  const size_t size =
      Natural::accepts(wanted) ? std::clamp(Natural(wanted).value, kLeast, kLargestBufferBytes) : kLargestBufferBytes;
  return with_file(context, handle,
                   [reader = BinaryReader(size)](OpenFile& file, Heap& heap, Patience patience) mutable {
                     return data_result(heap, reader.read_some(file, patience), reader, true);
                   });
}

Result read_line(Context& context, Term handle) {
  return with_file(context, handle, [line = std::string()](OpenFile& file, Heap& heap, Patience patience) mutable {
    if (const int error = file.read_line(line, patience)) return status_term(heap, error);
    if (line.ends_with("\r\n")) line.erase(line.size() - 2, 1);
    return line.empty() ? "eof"_atom : heap.tuple("ok"_atom, make_binary(heap, line));
  });
}

Result write(Context& context, Term handle, Term iodata) {
  auto bytes = OwnedBytes::of(context, iodata);
  if (!bytes) return bad_argument(context.heap);
  return perform(context, handle, [bytes = std::move(*bytes)](OpenFile& file, Patience patience) {
    return file.write(bytes.view(), patience);
  });
}

Result pwrite(Context& context, Term handle, Term offset, Term iodata) {
  auto bytes = OwnedBytes::of(context, iodata);
  const auto start = to_int64(offset);
  if (!bytes) return bad_argument(context.heap);
  if (!start || *start < 0) return error_tuple(context.heap, EINVAL);
  return perform(context, handle, [start = *start, bytes = std::move(*bytes)](OpenFile& file, Patience patience) {
    return file.write_at(start, bytes.view(), patience);
  });
}

Result seek(Context& context, Term handle, Term origin_name, Term offset) {
  const auto origin = choose<ports::Origin>(origin_name, {"bof"_atom, "cur"_atom, "eof"_atom});
  if (!origin || !offset.is_integer()) return bad_argument(context.heap);
  if (!offset.is_small()) return error_tuple(context.heap, EINVAL);
  return with_file(context, handle,
                   [origin = *origin, offset = offset.as_small()](OpenFile& file, Heap& heap, Patience patience) {
                     int64_t position = 0;
                     const int error = file.seek(origin, offset, position, patience);
                     return error != 0 ? status_term(heap, error) : heap.tuple("ok"_atom, make_integer(heap, position));
                   });
}

template <int (OpenFile::*Operation)(Patience)>
Result perform_plain(Context& context, Term handle) {
  return perform(context, handle, [](OpenFile& file, Patience patience) { return (file.*Operation)(patience); });
}

Result sync(Context& context, Term handle, Boolean data_only) {
  return perform(context, handle,
                 [=](OpenFile& file, Patience patience) { return file.sync(data_only.value, patience); });
}

Result advise(Context& context, Term handle, Term offset, Term length, Term advice_name) {
  const auto advice = choose<ports::Advice>(advice_name, {"normal"_atom, "sequential"_atom, "random"_atom,
                                                          "no_reuse"_atom, "will_need"_atom, "dont_need"_atom});
  if (!offset.is_small() || !length.is_small()) return bad_argument(context.heap);
  if (!advice) return error_tuple(context.heap, EINVAL);
  return perform(context, handle, [=](OpenFile& file, Patience patience) {
    return file.advise(offset.as_small(), length.as_small(), *advice, patience);
  });
}

Result allocate(Context& context, Term handle, Term offset, Term length) {
  if (!offset.is_small() || !length.is_small()) return bad_argument(context.heap);
  return perform(context, handle, [=](OpenFile& file, Patience patience) {
    return file.allocate(offset.as_small(), length.as_small(), patience);
  });
}

Result read_handle_info(Context& context, Term handle) {
  return with_file(context, handle, [](OpenFile& file, Heap& heap, Patience patience) {
    ports::FileInfo info;
    const int error = file.read_info(info, patience);
    return error != 0 ? status_term(heap, error) : file_info_term(heap, info);
  });
}

Result descriptor(Context& context, Term handle) {
  return with_file(context, handle, [](OpenFile& file, Heap& heap, Patience /*patience*/) {
    return heap.tuple("ok"_atom, Term::small(file.descriptor()));
  });
}

Result is_stream(Context& /*context*/, Term handle) {
  const auto* resource = resource_of<FileResource>(handle);
  return resource != nullptr ? Result(Term::boolean(resource->use->file->is_stream())) : badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<open>("clause_file", "open"),
    builtin<open_in_memory>("clause_file", "open_in_memory"),
    builtin<standard_input>("clause_file", "standard_input"),
    builtin<perform_plain<&OpenFile::close>>("clause_file", "close"),
    builtin<read>("clause_file", "read"),
    builtin<pread>("clause_file", "pread"),
    builtin<read_some>("clause_file", "read_some"),
    builtin<read_line>("clause_file", "read_line"),
    builtin<write>("clause_file", "write"),
    builtin<pwrite>("clause_file", "pwrite"),
    builtin<seek>("clause_file", "seek"),
    builtin<perform_plain<&OpenFile::truncate>>("clause_file", "truncate"),
    builtin<sync>("clause_file", "sync"),
    builtin<advise>("clause_file", "advise"),
    builtin<allocate>("clause_file", "allocate"),
    builtin<read_handle_info>("clause_file", "read_handle_info"),
    builtin<descriptor>("clause_file", "descriptor"),
    builtin<is_stream>("clause_file", "is_stream"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
