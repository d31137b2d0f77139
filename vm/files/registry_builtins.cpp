// vm/files/registry_builtins.cpp: the builtin of module win32reg.
//
// Threads: it runs on the blocking pool while its caller waits.
#include "ports/registry.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/files/blocking_calls.h"

namespace clause {
namespace {

using ports::RegistryKey;

Term term_of(Heap& heap, const RegistryKey::Value& value) {
  if (const auto* text = std::get_if<RegistryKey::Text>(&value.data)) return string_from_utf8(heap, text->utf8);
  if (const auto* bytes = std::get_if<RegistryKey::Bytes>(&value.data)) return make_binary(heap, bytes->contents);
  return Term::small(std::get<uint32_t>(value.data));
}

// {ok, SubKeys, [{Name, Value}]}.
Result read_key(Context& context, Binary root, Binary path) {
  if (path.text().find('\0') != std::string_view::npos) return badarg();
  return run_blocking(context, [root = std::string(root.text()), path = std::string(path.text())](Heap& heap) {
    RegistryKey key;
    if (const int error = ports::read_registry_key(root, path, key))
      return heap.tuple("error"_atom, posix_error(error));
    ListBuilder sub_keys(heap);
    for (const std::string& name : key.sub_keys) sub_keys.push(string_from_utf8(heap, name));
    ListBuilder values(heap);
    for (const auto& value : key.values)
      values.push(heap.tuple(string_from_utf8(heap, value.name), term_of(heap, value)));
    return heap.tuple("ok"_atom, sub_keys.finish(), values.finish());
  });
}

constexpr Builtin kBuiltins[] = {builtin<read_key>("win32reg", "read_key")};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
