// vm/launch/flag_builtins.cpp: the builtins of clause_flags, which tell what the command line held.
//
// Threads: any scheduler.
#include <algorithm>

#include "vm/code/otp.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/launch/erl_command.h"

namespace clause {
namespace {

Term binaries(Heap& heap, const Words& words) {
  ListBuilder list(heap);
  for (const std::string& word : words) list.push(make_binary(heap, word));
  return list.finish();
}

Term flag_list(Heap& heap, const std::vector<Flag>& flags) {
  ListBuilder list(heap);
  for (const Flag& flag : flags) list.push(heap.tuple(make_binary(heap, flag.name), binaries(heap, flag.values)));
  return list.finish();
}

// Printing an atom makes OTP ask for the flags, with their names as atoms. That must work after a program has used up
// its share of the atoms.
void intern_names(const std::vector<Flag>& flags) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  for (const Flag& flag : flags) {
    if (flag.name.size() <= kMaxAtomCharacters && std::ranges::all_of(flag.name, is_ascii)) intern(flag.name);
  }
}

Result flags(Context& context) {
  intern_names(erl_command().flags);
  return flag_list(context.heap, erl_command().flags);
}

Result actions(Context& context) { return flag_list(context.heap, erl_command().actions); }

Result plain_arguments(Context& context) { return binaries(context.heap, erl_command().plain_arguments); }

Result words(Context& context) { return binaries(context.heap, erl_command().words); }

Result emulator_text(Context& context, Atom name) {
  const auto text = erl_command().emulator.text(atom_text(name));
  return text ? string_from_bytes(context.heap, *text) : "undefined"_atom;
}

Result emulator(Context& /*context*/, Atom name) {
  const EmulatorFlags& given = erl_command().emulator;
  if (const auto number = given.number(atom_text(name))) return Term::small(static_cast<int64_t>(*number));
  const auto text = given.text(atom_text(name));
  return text && text->size() < UINT8_MAX ? intern(*text) : "undefined"_atom;
}

// A standalone executable may run where the system cannot say where it lies.
Result commands(Context& context) {
  try {
    return make_binary(context.heap, commands_folder().generic_string());
  } catch (const std::filesystem::filesystem_error&) {
    return make_binary(context.heap, std::string_view("."));
  }
}

Result warning_map(Context& /*context*/) {
  const std::string level = erl_command().emulator.text("W").value_or("w");
  if (level == "w") return "warning"_atom;
  return level == "e" ? "error"_atom : "info"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<flags>("clause_flags", "raw_flags"),
    builtin<actions>("clause_flags", "raw_actions"),
    builtin<plain_arguments>("clause_flags", "raw_plain_arguments"),
    builtin<words>("clause_flags", "raw_words"),
    builtin<emulator>("clause_flags", "emulator"),
    builtin<emulator_text>("clause_flags", "emulator_text"),
    builtin<commands>("clause_flags", "commands_folder"),
    builtin<warning_map>("error_logger", "warning_map"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
