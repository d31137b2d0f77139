// vm/builtins/code_paths.cpp: the builtins of clause_code_path: the code path, and the files along it.
// Names go in and out as binaries.
//
// Threads: any scheduler.
#include "vm/code/archive_builtin.h"
#include "vm/code/boot_server.h"
#include "vm/code/code_files.h"
#include "vm/code/code_path.h"
#include "vm/code/folder_cache.h"
#include "vm/code/module.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

struct Name {
  static bool accepts(Term term) {
    return Binary::accepts(term) && Binary(term).text().find('\0') == std::string::npos;
  }
  explicit Name(Term term) : text(Binary(term).text()) { respell_packed_path(text); }
  std::string text;
};

struct Names {
  static bool accepts(Term term) {
    for (; term.is_cons(); term = term.tail()) {
      if (!Name::accepts(term.head())) return false;
    }
    return term.is_nil();
  }
  explicit Names(Term term) {
    for (const Term name : ListElements(term)) texts.push_back(Name(name).text);
  }
  CodePath texts;
};

Term binaries(Heap& heap, const std::vector<std::string>& texts) {
  ListBuilder list(heap);
  for (const std::string& text : texts) list.push(make_binary(heap, text));
  return list.finish();
}

CodeMode mode_named(Term name) { return name.same_word("embedded"_atom) ? CodeMode::embedded : CodeMode::interactive; }

Result root(Context& context) { return make_binary(context.heap, code_root()); }

Result current(Context& context) { return binaries(context.heap, *code_path()); }

Result replace(Context& /*context*/, Names folders) {
  set_code_path(std::move(folders.texts));
  return "ok"_atom;
}

Result set_cached(Context& /*context*/, Names folders, Boolean is_cached) {
  set_folders_cached(folders.texts, is_cached.value);
  return "ok"_atom;
}

Result forget_listings(Context& /*context*/) {
  forget_folder_listings();
  return "ok"_atom;
}

Result initial(Context& context, Names boot_folders, Atom mode) {
  return binaries(context.heap, initial_code_path(boot_folders.texts, mode_named(mode)));
}

Result mode(Context& /*context*/) { return code_mode() == CodeMode::embedded ? "embedded"_atom : "interactive"_atom; }

Result set_mode(Context& /*context*/, Atom name) {
  set_code_mode(mode_named(name));
  return "ok"_atom;
}

Result source_of(Context& context, Atom module) {
  const ModuleSource source = find_module(atom_text(module));
  if (source.kind == ModuleSource::Kind::file) return make_binary(context.heap, source.file);
  return source.kind == ModuleSource::Kind::packed ? "packed"_atom : "none"_atom;
}

Result search(Context& context, Name name) {
  const std::optional<std::string> file = find_in_folders(*code_path(), name.text);
  return file ? make_binary(context.heap, *file) : "none"_atom;
}

Result stands_for(Context& context, Atom module) {
  const std::string file = nominal_file(atom_text(module));
  return file.empty() ? "preloaded"_atom : make_binary(context.heap, file);
}

// A module that waits for its service has the file that it will come from.
Result loaded_from(Context& context, Atom name) {
  const Module* module = current_module(name);
  if (module == nullptr) return source_of(context, name);
  if (module->owned_bytes.empty()) return "packed"_atom;
  return module->file.empty() ? "none"_atom : make_binary(context.heap, module->file);
}

Result read(Context& context, Name path) {
  const auto bytes = read_code_file(path.text);
  return bytes ? make_binary(context.heap, *bytes) : "none"_atom;
}

Result list(Context& context, Name path) {
  const auto names = list_code_folder(path.text);
  return names ? binaries(context.heap, *names) : "none"_atom;
}

Result folder_for(Context& context, Name path) {
  const std::optional<std::string> folder = existing_folder(path.text);
  return folder ? make_binary(context.heap, *folder) : "none"_atom;
}

Result mount(Context& /*context*/, Name path, Binary zip) {
  try {
    mount_archive(path.text, {zip.bytes().begin(), zip.bytes().end()});
    return "ok"_atom;
  } catch (const bytecode::FormatError&) {
    return "error"_atom;
  }
}

Result unmount_all(Context& /*context*/) {
  unmount_archives();
  return "ok"_atom;
}

Result ask_server(Context& context, Term request) {
  return has_boot_server() ? ask_boot_server(context.heap, request) : "none"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<root>("clause_code_path", "root"),
    archive_builtin<current>("clause_code_path", "current"),
    builtin<replace>("clause_code_path", "replace"),
    builtin<set_cached>("clause_code_path", "set_cached"),
    builtin<forget_listings>("clause_code_path", "forget_listings"),
    archive_builtin<initial>("clause_code_path", "initial"),
    builtin<mode>("code", "get_mode"),
    builtin<set_mode>("clause_code_path", "set_mode"),
    archive_builtin<source_of>("clause_code_path", "source_of"),
    archive_builtin<search>("clause_code_path", "search"),
    archive_builtin<stands_for>("clause_code_path", "stands_for"),
    archive_builtin<loaded_from>("clause_code_path", "loaded_from"),
    builtin<read>("clause_code_path", "read"),
    builtin<list>("clause_code_path", "list"),
    archive_builtin<folder_for>("clause_code_path", "existing_folder"),
    builtin<mount>("clause_code_path", "mount"),
    builtin<unmount_all>("clause_code_path", "unmount_all"),
    builtin<ask_server>("clause_code_path", "ask_boot_server"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
