// ports/windows/processes.cpp: CreateProcessW, with the handles that the child is to have and no others, and its job.
//
// Threads: any.
#include "ports/windows/processes.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ports/descriptors.h"

namespace clause::ports::windows {
namespace {

constexpr size_t kStreamCount = Launch::kLastChildStream + 1;

// Windows wants them in order of name, whatever the case.
std::wstring environment_block(const std::vector<std::string>& entries) {
  std::vector<std::wstring> sorted;
  std::ranges::transform(entries, std::back_inserter(sorted), wide);
  const auto name_size = [](const std::wstring& entry) {
    return static_cast<int>(std::min(entry.find(L'=', 1), entry.size()));
  };
  std::ranges::sort(sorted, [&](const std::wstring& one, const std::wstring& other) {
    return CompareStringOrdinal(one.data(), name_size(one), other.data(), name_size(other), TRUE) == CSTR_LESS_THAN;
  });
  std::wstring block;
  for (const std::wstring& entry : sorted) block.append(entry).push_back(L'\0');
  return block + L'\0';
}

// Copies that can be inherited, which exist only during one launch.
class InheritedHandles {
public:
  explicit InheritedHandles(const std::vector<Launch::Stream>& streams) {
    std::array<int, kStreamCount> sources{kStandardInput, kStandardOutput, kStandardError, -1, -1};
    for (const auto [ours, theirs] : streams) sources[theirs] = ours;
    const HANDLE self = GetCurrentProcess();
    for (size_t number = 0; number < kStreamCount; ++number) {
      const HANDLE source = handle_of(sources[number]);
      HANDLE& copy = table_.handles[number];
      if (source == INVALID_HANDLE_VALUE ||
          !DuplicateHandle(self, source, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
        copy = INVALID_HANDLE_VALUE;
        continue;
      }
      all_.push_back(copy);
      const DWORD kind = GetFileType(copy);
      table_.flags[number] = kOpen | (kind == FILE_TYPE_PIPE ? kPipe : kind == FILE_TYPE_CHAR ? kDevice : 0);
    }
  }
  InheritedHandles(const InheritedHandles&) = delete;
  InheritedHandles& operator=(const InheritedHandles&) = delete;
  ~InheritedHandles() { std::ranges::for_each(all_, CloseHandle); }

  std::span<HANDLE> all() { return all_; }

  void describe(STARTUPINFOW& startup) {
    startup.dwFlags |= STARTF_USESTDHANDLES;
    startup.hStdInput = table_.handles[kStandardInput];
    startup.hStdOutput = table_.handles[kStandardOutput];
    startup.hStdError = table_.handles[kStandardError];
    const size_t flags_end = sizeof table_.count + sizeof table_.flags;
    std::memcpy(packed_.data(), &table_, flags_end);
    std::memcpy(packed_.data() + flags_end, table_.handles.data(), sizeof table_.handles);
    startup.cbReserved2 = static_cast<WORD>(packed_.size());
    startup.lpReserved2 = packed_.data();
  }

private:
  static constexpr BYTE kOpen = 0x01, kPipe = 0x08, kDevice = 0x40;

  // How the C library of a child learns its descriptors, 3 and 4 among them. It is passed without padding.
  struct Table {
    uint32_t count = kStreamCount;
    std::array<BYTE, kStreamCount> flags{};
    std::array<HANDLE, kStreamCount> handles{};
  } table_;
  std::array<BYTE, sizeof(uint32_t) + kStreamCount * (1 + sizeof(HANDLE))> packed_{};
  std::vector<HANDLE> all_;
};

UniqueDescriptor job_for(HANDLE process, bool ends_with_vm) {
  UniqueDescriptor job = own(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_BREAKAWAY_OK | (ends_with_vm ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
  const HANDLE handle = handle_of(job.get());
  const bool has_process = SetInformationJobObject(handle, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
                           AssignProcessToJobObject(handle, process);
  return has_process ? std::move(job) : UniqueDescriptor();
}

}  // namespace

int start_process(Command command, const Launch& launch, DWORD flags, Process& process) {
  constexpr size_t kLongestLine = 32'766;
  if (command.line.size() > kLongestLine) return E2BIG;
  const std::wstring folder = launch.directory ? native_path(*launch.directory) : L"";
  if (launch.directory && GetFileAttributesW(folder.c_str()) == INVALID_FILE_ATTRIBUTES) return ENOENT;
  std::wstring environment = environment_block(launch.environment);
  InheritedHandles handles(launch.streams);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> attributes(size);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup},
                         .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const bool inherits = !handles.all().empty() &&
                        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                  handles.all().data(), handles.all().size_bytes(), nullptr, nullptr);
  handles.describe(startup.StartupInfo);

  // It starts suspended, so that it is in its job before it can start another.
  flags |= CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION started{};
  const bool has_started = CreateProcessW(command.program.empty() ? nullptr : command.program.c_str(),
                                          command.line.data(), nullptr, nullptr, inherits, flags, environment.data(),
                                          folder.empty() ? nullptr : folder.c_str(), &startup.StartupInfo, &started);
  const int error = has_started ? 0 : last_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (error != 0) return error;
  // Wine can start a Unix program, but gives no handle for it.
  if (started.hProcess == nullptr) return ENOEXEC;
  process = {started.dwProcessId, own(started.hProcess), job_for(started.hProcess, launch.ends_with_vm)};
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
  return 0;
}

DWORD wait_for_exit(const Process& process) {
  DWORD status = 1;
  WaitForSingleObject(handle_of(process.handle.get()), INFINITE);
  GetExitCodeProcess(handle_of(process.handle.get()), &status);
  return status;
}

}  // namespace clause::ports::windows
