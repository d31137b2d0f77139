// ports/windows/this_program.cpp: the VM's own process, and the others that stand in for a fork or an exec of it.
//
// Threads: see the headers.
#include "ports/this_program.h"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "ports/descriptors.h"
#include "ports/helper_process.h"
#include "ports/os_signals.h"
#include "ports/windows/processes.h"
// This needs the ones before.
#include <mmsystem.h>

namespace clause::ports {
namespace {

using windows::handle_of;

// These tell the same command line what it has been started again for.
constexpr const char *kHelperVariable = "CLAUSE_HELPER", *kDetachedVariable = "CLAUSE_DETACHED";
constexpr int kResultNumber = 3;

// As the program was given them, since what came before changes them again.
std::vector<std::string> first_variables;
bool is_helper = false;
bool is_detached = false;

bool take_mark(const char* name) { return std::getenv(name) != nullptr && system::set_variable(name, std::nullopt); }

windows::Process start_again(const char* mark, std::vector<Launch::Stream> streams, DWORD flags, bool ends_with_vm) {
  Launch launch{.environment = first_variables, .streams = std::move(streams), .ends_with_vm = ends_with_vm};
  launch.environment.push_back(std::string(mark) + "=1");
  windows::Process process;
  if (const int error = windows::start_process(windows::own_command(), launch, flags, process)) {
    throw std::system_error(error, std::generic_category(), "cannot start the VM again");
  }
  return process;
}

}  // namespace

std::vector<uint8_t> run_in_helper_process(const std::function<void(int result)>& work) {
  if (is_helper) {
    work(system::inherited_descriptor(kResultNumber));
    system::exit_at_once(1);
  }
  HANDLE read_end = nullptr, write_end = nullptr;
  if (!CreatePipe(&read_end, &write_end, nullptr, 0))
    throw std::system_error(windows::last_error(), std::generic_category(), "cannot make a pipe");
  const UniqueDescriptor input = windows::own(read_end);
  UniqueDescriptor output = windows::own(write_end);
  const windows::Process helper =
      start_again(kHelperVariable, {{kStandardError, kStandardOutput}, {output.get(), kResultNumber}},
                  is_detached ? DETACHED_PROCESS : 0, true);
  output.reset();
  std::vector<uint8_t> result;
  const int error = read_to_end(input.get(), result);
  const DWORD status = windows::wait_for_exit(helper);
  if (status > UINT8_MAX) throw std::runtime_error("the compiler ended with status " + std::to_string(status));
  return error == 0 && status == 0 ? result : std::vector<uint8_t>();
}

namespace system {

const char kListSeparator = ';';

std::string command_name(std::string_view path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return (_wcsicmp(name.extension().c_str(), L".exe") == 0 ? name.stem() : name).string();
}

void prepare_program() {
  is_helper = take_mark(kHelperVariable);
  is_detached = take_mark(kDetachedVariable);
  first_variables = own_variables();
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The C library would end the program for a bad argument, such as a descriptor that is not open.
  _set_invalid_parameter_handler([](const wchar_t*, const wchar_t*, const wchar_t*, unsigned, uintptr_t) {});
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
  timeBeginPeriod(1);  // Timers would otherwise be up to 16 ms late.
}

int64_t process_id() { return GetCurrentProcessId(); }

bool has_process(int64_t id) {
  const UniqueDescriptor process = windows::own(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  if (!process) return GetLastError() != ERROR_INVALID_PARAMETER;
  return WaitForSingleObject(handle_of(process.get()), 0) == WAIT_TIMEOUT;
}

// ExitProcess would stop the other threads, and then run code that may need their locks.
void exit_at_once(int status) {
  std::fflush(stderr);
  // Wine ends the other threads even while they hold its own locks, and may then wait for one. So they get time to
  // rest.
  constexpr DWORD kMillisecondsToRest = 20;
  if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr) Sleep(kMillisecondsToRest);
  TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

std::filesystem::path own_executable() {
  return windows::text_from([](wchar_t* out, DWORD size) { return GetModuleFileNameW(nullptr, out, size); });
}

std::string own_executable_alias() { return own_executable().generic_string(); }

std::vector<std::string> own_executable_names() { return {own_executable_alias()}; }

std::vector<std::string> own_variables() {
  std::vector<std::string> entries;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1)
    entries.push_back(windows::narrow(entry));
  FreeEnvironmentStringsW(block);
  return entries;
}

// The C library has a copy of its own, in which an empty value removes the variable.
bool set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (name.empty() || name.find('=') != std::string::npos) return false;
  _putenv_s(name.c_str(), value.value_or("").c_str());
  SetEnvironmentVariableW(windows::wide(name).c_str(), value ? windows::wide(*value).c_str() : nullptr);
  return true;
}

bool is_same_variable_name(std::string_view one, std::string_view other) {
  return CompareStringOrdinal(windows::wide(one).c_str(), -1, windows::wide(other).c_str(), -1, TRUE) == CSTR_EQUAL;
}

std::string user_cache_folder() {
  const char* folder = std::getenv("LOCALAPPDATA");
  return folder != nullptr ? std::filesystem::path(folder).generic_string() : "";
}

// Whoever kills this process kills the program. Ctrl-C reaches them both, and is the program's to answer.
void become_program(const std::string& file, const std::vector<std::string>& arguments,
                    const std::optional<std::vector<std::string>>& environment) {
  const Launch launch{.file = file,
                      .arguments = arguments,
                      .environment = environment ? *environment : own_variables(),
                      .ends_with_vm = true};
  windows::Command command;
  windows::Process process;
  int error = windows::command_for(launch, command);
  if (error == 0)
    error = windows::start_process(std::move(command), launch, is_detached ? DETACHED_PROCESS : 0, process);
  if (error != 0) throw std::system_error(error, std::generic_category(), file);
  for (const OsSignal signal : {OsSignal::sigint, OsSignal::sigterm}) set_signal_action(signal, SignalAction::ignore);
  const DWORD status = windows::wait_for_exit(process);
  // What it has left running is not to end with this process.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION no_limits{};
  SetInformationJobObject(handle_of(process.job.get()), JobObjectExtendedLimitInformation, &no_limits,
                          sizeof no_limits);
  exit_at_once(static_cast<int>(status));
}

void pass_descriptor_as(int descriptor, int number) {
  constexpr DWORD kStandardHandles[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  if (number <= kStandardError) SetStdHandle(kStandardHandles[number], handle_of(descriptor));
}

void detach() {
  if (is_detached || is_helper) return;
  UniqueDescriptor nothing;
  windows::open_handle(L"NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0, nothing);
  start_again(kDetachedVariable,
              {{nothing.get(), kStandardInput}, {nothing.get(), kStandardOutput}, {nothing.get(), kStandardError}},
              DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP, false);
  exit_at_once(0);
}

}  // namespace system
}  // namespace clause::ports
