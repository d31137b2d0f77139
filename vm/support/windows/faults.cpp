// vm/support/windows/faults.cpp: the filter of exceptions that nobody handles.
#include "vm/support/faults.h"

#include <windows.h>

#include <csignal>
#include <cstring>

namespace clause {
namespace {

FaultReporter reporter;
LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter = nullptr;

const char* words_for(DWORD code) {
  switch (code) {
    case EXCEPTION_ACCESS_VIOLATION: return "Access violation";
    case EXCEPTION_STACK_OVERFLOW: return "Stack overflow";
    case EXCEPTION_ILLEGAL_INSTRUCTION: return "Illegal instruction";
    case EXCEPTION_INT_DIVIDE_BY_ZERO: return "Division by zero";
    default: return "Unhandled exception";
  }
}

DWORD WINAPI flush_output(void* /*nothing*/) {
  reporter.flush_output();
  return 0;
}

// Writing what the program has printed may need a lock that this thread holds.
void report(const char* fault) {
  constexpr DWORD kMillisecondsForOutput = 1000;
  const char* line = reporter.describe(fault);
  if (line == nullptr) return;
  WaitForSingleObject(CreateThread(nullptr, 0, flush_output, nullptr, 0, nullptr), kMillisecondsForOutput);
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), line, static_cast<DWORD>(std::strlen(line)), &written, nullptr);
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  report(words_for(exception->ExceptionRecord->ExceptionCode));
  return earlier_filter != nullptr ? earlier_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

void report_faults(FaultReporter given) {
  reporter = given;
  earlier_filter = SetUnhandledExceptionFilter(on_exception);
  std::signal(SIGABRT, [](int /*signal*/) { report("Aborted"); });
}

void add_fault_stack() {
  ULONG bytes = 128 << 10;
  SetThreadStackGuarantee(&bytes);
}

}  // namespace clause
