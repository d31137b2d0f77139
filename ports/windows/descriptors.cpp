// ports/windows/descriptors.cpp: reading and writing handles that block.
//
// Threads: any.
#include "ports/descriptors.h"

#include <io.h>

#include <algorithm>

#include "ports/socket/system_sockets.h"
#include "ports/windows/calls.h"

namespace clause::ports::system {
namespace {

using windows::handle_of;

constexpr size_t kMostBytesPerCall = size_t{1} << 30;

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode);
}

// A call with an offset moves the position, which is put back. The file's lock keeps others from seeing that.
template <class Transfer>
int64_t transfer_at(HANDLE handle, int64_t offset, Transfer transfer) {
  LARGE_INTEGER position{};
  if (offset != kAtPosition && !SetFilePointerEx(handle, {}, &position, FILE_CURRENT)) {
    errno = windows::last_error();
    return -1;
  }
  DWORD count = 0;
  const int error = windows::error_of([&] {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    return transfer(&count, offset != kAtPosition ? &place : nullptr) || count > 0;
  });
  if (offset != kAtPosition) SetFilePointerEx(handle, position, nullptr, FILE_BEGIN);
  // The handle was opened without that access.
  errno = error == EACCES && GetLastError() != ERROR_LOCK_VIOLATION ? EBADF : error;
  return error == 0 ? int64_t{count} : -1;
}

}  // namespace

const size_t kAtomicWriteBytes = 4096;

// A socket has to be closed by Winsock, which refuses anything else.
int close_descriptor(int descriptor) {
  const DWORD earlier = GetLastError();
  const HANDLE handle = handle_of(descriptor);
  const bool is_closed = closesocket(reinterpret_cast<SOCKET>(handle)) == 0 || CloseHandle(handle);
  const int error = is_closed ? 0 : windows::last_error();
  SetLastError(earlier);
  return error;
}

// No handle can be mistaken for a standard one, and there is no limit to raise.
void prepare_descriptors() {}

uint64_t descriptor_limit() { return uint64_t{1} << 24; }

// Beyond the standard three, the C library is passed a table of them.
int inherited_descriptor(int number) {
  return number <= kStandardError ? number : std::max(-1, static_cast<int>(_get_osfhandle(number)));
}

bool is_open_for_reading(int descriptor) { return GetFileType(handle_of(descriptor)) != FILE_TYPE_UNKNOWN; }

// Only a socket can be watched, and so only a socket is ever copied.
UniqueDescriptor duplicate(int descriptor) { return copy_socket(descriptor); }

// Winsock cannot be asked, and a socket that is to be watched will have been made non-blocking.
bool is_blocking(int /*descriptor*/) { return false; }

void set_blocking(int descriptor, bool blocks) {
  u_long never_waits = blocks ? 0 : 1;
  ioctlsocket(static_cast<SOCKET>(descriptor), FIONBIO, &never_waits);
}

int64_t read_once(int descriptor, std::span<char> buffer, int64_t offset) {
  const HANDLE handle = handle_of(descriptor);
  if (is_console(handle)) return windows::read_console(handle, buffer);
  const auto size = static_cast<DWORD>(std::min(buffer.size(), kMostBytesPerCall));
  return transfer_at(handle, offset, [&](DWORD* count, OVERLAPPED* place) {
    if (ReadFile(handle, buffer.data(), size, count, place)) return true;
    return GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE;
  });
}

int64_t write_once(int descriptor, std::string_view bytes, int64_t offset) {
  const HANDLE handle = handle_of(descriptor);
  if (is_console(handle)) return windows::write_console(handle, bytes);
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostBytesPerCall));
  return transfer_at(handle, offset, [&](DWORD* count, OVERLAPPED* place) {
    return WriteFile(handle, bytes.data(), size, count, place);
  });
}

}  // namespace clause::ports::system
