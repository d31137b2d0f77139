// tools/clause/pack/compiler.cpp: runs erlc, or the compiler in a packed library on clause-vm.
#include "tools/clause/pack/compiler.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <regex>
#include <sstream>

#include "bytecode/escript.h"
#include "bytecode/literal_text.h"
#include "tools/clause/pack/term_text.h"
#include "tools/clause/support/command.h"
#include "vm/term/utf8.h"

namespace clause::pack {

namespace {

constexpr double kTimeoutSeconds = 3600;

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

struct ModuleAttribute {
  std::string name;
  size_t end;
};

std::optional<ModuleAttribute> find_module_attribute(std::string_view text) {
  constexpr std::string_view kStart = "-module";
  for (size_t start = text.find(kStart); start != std::string_view::npos; start = text.find(kStart, start + 1)) {
    const size_t line = text.rfind('\n', start) + 1;
    const size_t open = text.find_first_not_of(" \t", start + kStart.size());
    const size_t close = text.find(')', start);
    const size_t dot = text.find('.', close);
    if (dot == std::string_view::npos) break;
    if (text[open] != '(' || !trimmed(text.substr(line, start - line), " \t").empty()) continue;
    return ModuleAttribute{std::string(trimmed(text.substr(open + 1, close - open - 1), " \t'")), dot + 1};
  }
  return {};
}

std::string file_attribute(const fs::path& path) {
  return "-file(" + bytecode::quoted_text(path.filename().native(), '"') + ", 1). ";
}

bool is_plain_name(std::string_view name) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_plain);
}

// Headers and parse transforms may lie where a script's -pa and -pz flags say.
std::vector<std::string> folders_in_flags(std::string_view flags) {
  std::istringstream words{std::string(flags)};
  std::vector<std::string> folders;
  bool is_path = false;
  for (std::string word; words >> word;) {
    if (word[0] == '-' || word[0] == '+') {
      is_path = word == "-pa" || word == "-pz";
    } else if (is_path) {
      folders.push_back(word);
    }
  }
  return folders;
}

// The compiler looks for a coding comment in the first two lines only, and a script may have one after its header.
std::string first_line_of(const bytecode::Escript& script) {
  if (!script.skips_first_line) return "";
  constexpr size_t kLongestLine = 512;
  std::string_view rest = script.body;
  size_t last_line = 2;
  const std::regex coding(R"(%.*coding\s*[:=]\s*latin-?1\b)", std::regex::icase);
  for (size_t number = 1; number <= last_line; ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (std::regex_search(std::string(line.substr(0, kLongestLine)), coding)) return "%% coding: latin-1\n";
    if (number <= 2 && line.starts_with(number == 1 ? "%" : "%%!")) ++last_line;
  }
  return "\n";
}

void check_text(const fs::path& path, std::string_view text) {
  if (!bytecode::is_source_text(text)) throw std::runtime_error(path.string() + ": not text in UTF-8");
}

void check_path(const fs::path& path) {
  if (is_valid_utf8(path.native())) return;
  throw std::runtime_error(path.string() + ": the compiler needs a path in UTF-8; rename the file or its folder");
}

}  // namespace

Source complete_script(const fs::path& path, std::string_view text) {
  check_text(path, text);
  constexpr std::string_view kExport = " -export([main/1]). ";
  const bytecode::Escript parts(text);
  std::string script = first_line_of(parts) + bytecode::without_carriage_returns(parts.body);
  std::string module = path.stem();
  if (const auto attribute = find_module_attribute(script)) {
    module = attribute->name;
    script.insert(attribute->end, kExport);
  } else {
    module += "__escript";
    script.insert(0, "-module(" + bytecode::quoted_text(module, '\'') + ")." + std::string(kExport));
  }
  return {path, file_attribute(path) + script, module, folders_in_flags(parts.flags)};
}

Source module_source(const fs::path& path, std::string_view text) {
  check_text(path, text);
  const std::string body = bytecode::without_carriage_returns(without_byte_order_mark(text));
  const std::optional<ModuleAttribute> attribute = find_module_attribute(body);
  if (!attribute && body.find("main(") != std::string_view::npos) return complete_script(path, text);
  // The compiler wants a file named after its module, which a renamed copy is not.
  if (attribute && is_plain_name(attribute->name) && attribute->name + ".erl" != path.filename()) {
    return {path, file_attribute(path) + body, attribute->name};
  }
  // The compiler takes no byte order mark, and keeps carriage returns in strings.
  return {path, body.size() == text.size() ? "" : file_attribute(path) + body, path.stem()};
}

std::vector<Bytes> compile(const std::vector<Source>& sources, const Otp& otp, Storage& storage) {
  const TemporaryFolder output;
  Command command{.folder = ".", .timeout_seconds = kTimeoutSeconds};
  if (otp.is_packed) {
    command.words = {own_vm(), otp.path};
  } else {
    command.words = {otp.path / "bin/erlc"};
  }
  command.words.insert(command.words.end(), {"-W0", "+deterministic", "-o", output.path()});
  std::vector<std::string> files;
  for (const Source& source : sources) {
    check_path(fs::absolute(source.path));
    const fs::path folder = fs::absolute(source.path).parent_path();
    command.words.insert(command.words.end(), {"-I", folder, "-I", folder / "../include"});
    for (const std::string& code : source.code_path) command.words.insert(command.words.end(), {"-pa", code});
    files.push_back(source.script.empty() ? fs::absolute(source.path) : output.path() / (source.module + ".erl"));
    if (!source.script.empty()) replace_file(files.back(), {bytecode::as_bytes(source.script)});
  }
  command.words.insert(command.words.end(), files.begin(), files.end());

  const CommandResult result = run_command(command);
  std::fputs((result.output + result.errors).c_str(), stderr);
  if (!result.succeeded()) throw std::runtime_error("the program does not compile");
  std::vector<Bytes> beams;
  for (const Source& source : sources) beams.push_back(storage.read(output.path() / (source.module + ".beam")));
  return beams;
}

}  // namespace clause::pack
