// ports/windows/command_line.cpp: finds a child's program, and quotes its arguments.
//
// Threads: any.
#include <algorithm>
#include <array>
#include <cwctype>
#include <filesystem>

#include "ports/environment.h"
#include "ports/this_program.h"
#include "ports/windows/processes.h"

namespace clause::ports::windows {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSuffixes = {L".exe", L".com", L".cmd", L".bat"};

bool has_suffix(const fs::path& path, const wchar_t* suffix) { return _wcsicmp(path.extension().c_str(), suffix) == 0; }

// The path must be in full, which drops the dots and spaces that may follow the suffix. So must a stream's name go.
bool is_batch_file(const fs::path& path) {
  const std::wstring name = path.filename();
  const fs::path file = name.substr(0, name.find(L':'));
  return has_suffix(file, L".bat") || has_suffix(file, L".cmd") || has_suffix(path, L".bat") ||
         has_suffix(path, L".cmd");
}

// The file of that name, or of that name with a program's suffix. Empty if there is none.
std::wstring program_at(const std::string& name) {
  const std::wstring path = native_path(name);
  std::error_code ignored;
  const bool has_known_suffix =
      std::ranges::any_of(kSuffixes, [&](const wchar_t* suffix) { return has_suffix(path, suffix); });
  for (const wchar_t* suffix : kSuffixes) {
    if (!has_known_suffix && fs::is_regular_file(path + suffix, ignored)) return path + suffix;
  }
  return fs::is_regular_file(path, ignored) ? path : L"";
}

// By the VM's own PATH, which os:putenv/2 may have changed without Windows knowing.
std::wstring search_for(const std::string& name) {
  if (name.find_first_of("/\\:") != std::string::npos) return program_at(name);
  std::string folders = environment_variable("PATH").value_or("");
  std::erase(folders, '"');
  for (size_t start = 0, end = 0; start < folders.size(); start = end + 1) {
    end = std::min(folders.find(';', start), folders.size());
    const std::wstring found = end > start ? program_at(folders.substr(start, end - start) + '/' + name) : L"";
    if (!found.empty() && may_execute(narrow(found))) return found;
  }
  return {};
}

// Backslashes are doubled only before a quote.
std::wstring in_quotes(std::wstring_view argument) {
  std::wstring result = L"\"";
  size_t backslashes = 0;
  for (const wchar_t character : argument) {
    if (character == L'"') result.append(backslashes + 1, L'\\');
    backslashes = character == L'\\' ? backslashes + 1 : 0;
    result += character;
  }
  return result.append(backslashes, L'\\') + L'"';
}

std::wstring for_program(const std::wstring& argument) {
  return argument.empty() || argument.find_first_of(L" \t\n\v\"") != std::wstring::npos ? in_quotes(argument)
                                                                                        : argument;
}

// Within quotes, cmd.exe still expands %NAME%, and ends the command at a line's end. Nothing escapes those there.
std::optional<std::wstring> for_batch_file(const std::wstring& argument) {
  const auto is_refused = [](wchar_t character) {
    return character == L'"' || character == L'%' || (character < L' ' && character != L'\t');
  };
  const auto is_plain = [](wchar_t character) {
    return character < 0x80 && (std::iswalnum(character) || std::wcschr(LR"(#$*+-./:?@\_)", character));
  };
  if (std::ranges::any_of(argument, is_refused)) return std::nullopt;
  return !argument.empty() && std::ranges::all_of(argument, is_plain) ? argument : in_quotes(argument);
}

// The system's own cmd.exe, since another shell would have other rules, and with !NAME! and AutoRun switched off.
int run_batch_file(const std::wstring& file, const std::wstring& arguments, Command& command) {
  const std::optional<std::wstring> name = for_batch_file(file);
  if (!name) return EINVAL;
  command.program = text_from([](wchar_t* out, DWORD size) { return GetSystemDirectoryW(out, size); }) + L"\\cmd.exe";
  command.line = L"cmd.exe /d /v:off /s /c \"" + *name + arguments + L'"';
  return 0;
}

int command_for_line(const std::string& line, Command& command) {
  const size_t start = std::min(line.find_first_not_of(" \t"), line.size());
  const size_t quotes = line[start] == '"' ? 1 : 0;
  const size_t end = std::min(line.find_first_of(quotes != 0 ? "\"" : " \t", start + quotes), line.size());
  command = {search_for(line.substr(start + quotes, end - start - quotes)), wide(line.substr(start))};
  if (!is_batch_file(command.program)) return 0;
  return run_batch_file(std::wstring(command.program), wide(line.substr(std::min(end + quotes, line.size()))), command);
}

}  // namespace

int command_for(const Launch& launch, Command& command) {
  if (launch.command) return command_for_line(*launch.command, command);
  const std::wstring file = program_at(launch.file);
  if (std::error_code ignored; file.empty()) return fs::exists(native_path(launch.file), ignored) ? EACCES : ENOENT;
  const bool is_batch = is_batch_file(file);
  std::wstring arguments;
  for (const std::string& argument : std::span(launch.arguments).subspan(1)) {
    const std::optional<std::wstring> text = is_batch ? for_batch_file(wide(argument)) : for_program(wide(argument));
    if (!text) return EINVAL;
    arguments += L' ' + *text;
  }
  if (is_batch) return run_batch_file(file, arguments, command);

  // The first argument ends at the next quote, whatever is before that. cmd.exe would take a slash in it for a switch.
  std::wstring name = wide(launch.arguments.front());
  if (name.find(L'"') != std::wstring::npos) return EINVAL;
  if (launch.arguments.front() == launch.file) std::ranges::replace(name, L'/', L'\\');
  command = {file, (for_program(name) == name ? name : L'"' + name + L'"') + arguments};
  return 0;
}

Command own_command() { return {system::own_executable(), GetCommandLineW()}; }

}  // namespace clause::ports::windows
