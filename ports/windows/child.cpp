// ports/windows/child.cpp: a child in a job of its own. The system's wait pool tells the I/O thread of its end.
//
// Threads: any. A handle keeps its process's id from being reused, so nothing here needs a lock.
#include "ports/child.h"

#include <asio/windows/object_handle.hpp>

#include "ports/reactor_context.h"
#include "ports/windows/processes.h"

namespace clause::ports {
namespace {

using windows::handle_of;

bool has_console() {
  DWORD first = 0;
  return GetConsoleProcessList(&first, 1) != 0;
}

class WindowsChild final : public Child {
public:
  WindowsChild(windows::Process process, std::function<void()> when_ended)
      : Child(process.id, std::move(when_ended)), process_(std::move(process)) {}

  // The wait does not keep the child's object, whose handles go when nobody can ask about it any more.
  static void await_end(const std::shared_ptr<WindowsChild>& child) {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), handle_of(child->process_.handle.get()), GetCurrentProcess(), &copy,
                    SYNCHRONIZE, FALSE, 0);
    auto process = std::make_shared<asio::windows::object_handle>(reactor_context(), copy);
    process->async_wait([process, weak = std::weak_ptr(child)](const asio::error_code&) {
      if (const auto ended = weak.lock()) {
        ended->set_status(windows::wait_for_exit(ended->process_));
        ended->report_end();
      }
    });
  }

  bool signal_group(OsSignal signal) override {
    const std::optional<DWORD> status = windows::status_for(signal);
    if (status && !TerminateJobObject(handle_of(process_.job.get()), *status))
      TerminateProcess(handle_of(process_.handle.get()), *status);
    return status.has_value();
  }

  // This reaches only those that share the VM's console. The others have their input closed, and the grace time. For a
  // group that has no such member, Windows would send it to all on the console.
  void ask_group_to_end() override {
    std::array<DWORD, 1024> attached{};
    GetConsoleProcessList(attached.data(), attached.size());
    if (std::ranges::count(attached, process_.id) != 0) GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, process_.id);
  }

  bool group_has_members() override {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION figures{};
    const bool is_known =
        process_.job && QueryInformationJobObject(handle_of(process_.job.get()), JobObjectBasicAccountingInformation,
                                                  &figures, sizeof figures, nullptr);
    return is_known ? figures.ActiveProcesses != 0 : !status();
  }

private:
  const windows::Process process_;
};

}  // namespace

std::shared_ptr<Child> Child::start(Launch launch, std::function<void()> when_ended, int& error) {
  windows::Command command;
  windows::Process process;
  // In a group of its own it does not get the VM's Ctrl-C. Without a console to share, it would open a window.
  const DWORD flags = CREATE_NEW_PROCESS_GROUP | (has_console() ? 0 : CREATE_NO_WINDOW);
  error = start_reactor();
  if (error == 0) error = windows::command_for(launch, command);
  if (error == 0) error = windows::start_process(std::move(command), launch, flags, process);
  if (error != 0) return nullptr;
  auto child = std::make_shared<WindowsChild>(std::move(process), std::move(when_ended));
  WindowsChild::await_end(child);
  return child;
}

void Child::observe_others(void (* /*observer*/)()) {}

// Nobody can take another's status here.
void Child::leave_others_unreaped() {}

}  // namespace clause::ports
