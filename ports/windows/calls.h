// ports/windows/calls.h: what the files for Windows share: text, handles and errors.
//
// Text is UTF-8 outside this folder. The executable's manifest has the C library and std::filesystem take it so too.
// Threads: any.
#pragma once

#include <winsock2.h>

#include <string>
#include <string_view>

#include "ports/blocking_pool.h"
#include "ports/file_system.h"
#include "ports/unique_descriptor.h"

namespace clause::ports::windows {

// A lone surrogate, which Windows allows in a name, keeps its three bytes. A byte that is not UTF-8 becomes U+FFFD.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

// Absolute, and in the form that has no limit on its length if it needs that.
std::wstring native_path(const std::string& path);

// A descriptor is a handle's number, which is a multiple of four, or else 0, 1 or 2 for a standard handle.
HANDLE handle_of(int descriptor);
UniqueDescriptor own(HANDLE handle);

// The errno for an error of Windows or of Winsock.
int error_from(DWORD code);
inline int last_error() { return error_from(GetLastError()); }

// Makes a call that may block and gives false on failure, as blocking_call() does. Returns 0 or an errno.
template <class SystemCall>
int error_of(SystemCall call) {
  int error = 0;
  const auto attempt = [&] {
    errno = error = call() ? 0 : last_error();
    return error != 0 ? -1 : 0;
  };
  return blocking_call(attempt) == 0 ? 0 : errno;
}

// For the calls that fill a buffer, or say how large it must be. Empty on failure.
template <class SystemCall>
std::wstring text_from(SystemCall call) {
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const size_t size = call(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = size < text.size();
    text.resize(fits ? size : 2 * size);
    if (fits) return text;
  }
}

// Lets others read, write, rename and delete the file meanwhile, as on other systems.
int open_handle(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags, UniqueDescriptor& descriptor);

// In console.cpp. Both give the number of bytes, or -1 with errno set.
int64_t read_console(HANDLE console, std::span<char> buffer);
int64_t write_console(HANDLE console, std::string_view bytes);

}  // namespace clause::ports::windows
