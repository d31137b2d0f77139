// vm/script/translation.cpp: starts the compiler or the packer, and has the builtin by which the compiler answers.
//
// Threads: the builtin runs on a scheduler of the helper process, whose only job it ends; so it may block.
#include "vm/script/translation.h"

#include <system_error>

#include "bytecode/archive_writer.h"
#include "bytecode/beam/beam_file.h"
#include "bytecode/module_image.h"
#include "ports/descriptors.h"
#include "ports/file_system.h"
#include "ports/helper_process.h"
#include "ports/memory_file.h"
#include "ports/this_program.h"
#include "vm/code/constant_check.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/jit/jit.h"
#include "vm/lifetime/lifetime.h"
#include "vm/process/boot.h"
#include "vm/scheduler/system.h"
#include "vm/script/inputs.h"

namespace clause {
namespace {

using bytecode::ArchiveWriter, bytecode::FormatError;

constinit int result_descriptor = -1;  // in a helper process only

std::vector<uint8_t> finish_with_module(ArchiveWriter& writer, bytecode::Bytes beam, std::string_view flags) {
  const std::vector<uint8_t> bytes = lower_and_check(beam);
  const bytecode::ModuleImage image(bytes);
  const std::string name(image.atoms[0]);
  if (!image.exports("main", 1)) throw FormatError("the module " + name + " does not export main/1");
  if (own_library().has_module(name)) throw FormatError("the module name " + name + " is taken by the runtime");
  writer.add_module(name, bytes);
  writer.add_beam(name, beam);
  writer.set_property("main", name);
  writer.set_property("flags", flags);
  return writer.finish();
}

// The preprocessor and the packer read only files, and the script's own may be a pipe, or have changed by now.
ports::MemoryFile file_in_memory(std::string_view text) {
  ports::MemoryFile file;
  if (const int error = make_memory_file("script", text, false, file)) {
    throw std::system_error(error, std::generic_category(), "cannot make a file in memory");
  }
  return file;
}

// The packer is a program for Linux alone.
std::vector<uint8_t> run_packer(const Packer& packer, const char* command, const std::vector<std::string>& inputs) {
  if (!ports::may_execute(packer.path)) {
    throw std::runtime_error("this kind of script needs " + packer.path +
                             "; where that is missing, pack the script first");
  }
  return ports::run_in_helper_process([&](int result) {
    const std::string output = "/proc/self/fd/" + std::to_string(result);
    std::vector<std::string> arguments{"clause", command, "--otp", packer.library, "-o", output, "--"};
    arguments.insert(arguments.end(), inputs.begin(), inputs.end());
    ports::system::become_program(packer.path, arguments);
  });
}

// Properties is a list of binaries: a name, its value, a name, and so on.
Result deliver(Context& /*context*/, Binary beam, List properties) {
  if (result_descriptor < 0 || list_length(properties).value_or(1) % 2 != 0) return badarg();
  std::vector<std::string> words;
  for (const Term word : ListElements(properties)) {
    if (!Binary::accepts(word)) return badarg();
    words.emplace_back(bytecode::as_text(Binary(word).bytes()));
  }
  try {
    ArchiveWriter writer;
    for (size_t i = 0; i < words.size(); i += 2) writer.set_property(words[i], words[i + 1]);
    const std::map<std::string, std::string> inputs = recorded_inputs();
    for (const auto& [name, value] : inputs) writer.set_property(name, value);
    const std::vector<uint8_t> archive = finish_with_module(writer, beam.bytes(), program().property("flags"));
    halt_system(ports::write_fully(result_descriptor, bytecode::as_text(archive)) == 0 ? 0 : 1);
  } catch (const FormatError& error) {
    halt_on_damage(error);
  }
}

constexpr Builtin kBuiltins[] = {builtin<deliver>("clause_compile", "deliver")};
const BuiltinTable table(kBuiltins);

}  // namespace

std::vector<uint8_t> archive_starting(std::string_view module, std::string_view flags) {
  ArchiveWriter writer;
  writer.set_property("main", module);
  writer.set_property("flags", flags);
  return writer.finish();
}

std::vector<uint8_t> translate_beam(const bytecode::Escript& script, const bytecode::Archive& library) {
  const bytecode::Bytes beam = bytecode::as_bytes(script.body);
  // Lowering comes first: other libraries are no help to a file that is damaged, or too new for the VM itself.
  ArchiveWriter writer;
  std::vector<uint8_t> archive = finish_with_module(writer, beam, script.flags);
  const int release = bytecode::BeamFile(beam).otp_release();
  const std::string own_release(library.otp_release());
  if (release > std::stoi(own_release)) {
    throw FormatError("it was compiled by OTP " + std::to_string(release) + ", and Clause has the libraries of OTP " +
                      own_release + "; use `clause pack --otp`");
  }
  return archive;
}

std::vector<uint8_t> translate_source(const std::string& path, const bytecode::Escript& script,
                                      const bytecode::Archive& library) {
  return ports::run_in_helper_process([&](int result) {
    result_descriptor = result;
    const std::vector<uint8_t> bytes = archive_starting("clause_compile", script.flags);
    const bytecode::Archive compiler(bytes);
    const ports::MemoryFile text = file_in_memory(bytecode::without_carriage_returns(script.body));
    set_program({&library, path, {text.path, script.skips_first_line ? "2" : "1"}, &compiler});
    record_inputs(text.path);
    jit::settings.enabled = jit::is_supported();
    start_ports();
    Heap scratch;
    run_system({.schedulers = 1}, "init"_atom, "boot"_atom, Parcel(scratch.list(Term::nil())));
  });
}

std::vector<uint8_t> translate_archive(const std::string& path, std::string_view contents, const Packer& packer) {
  return run_packer(packer, "pack-overlay", {path, file_in_memory(contents).path});
}

std::vector<uint8_t> translate_elixir(const std::string& folder, const Packer& packer) {
  return run_packer(packer, "pack-elixir", {folder});
}

}  // namespace clause
