// ports/windows/socket_api.h: Winsock, for the files in ports/portable/ that POSIX can share.
//
// Threads: any.
#pragma once

#include <winsock2.h>
// These need the first.
#include <afunix.h>
#include <mstcpip.h>
#include <ws2tcpip.h>

#include "ports/windows/calls.h"

namespace clause::ports::berkeley {

inline constexpr int kShutReading = SD_RECEIVE, kShutWriting = SD_SEND, kShutBoth = SD_BOTH;
inline constexpr int kConnectHasBegun = EAGAIN;
inline constexpr int kTruncated = 0x100;  // MSG_TRUNC, which these headers lack
// Among the flags of an interface. Windows has none for this.
inline constexpr int kRunningFlag = 0x40;

inline void start() {
  [[maybe_unused]] static const int kResult = [] {
    WSADATA ignored{};
    return WSAStartup(MAKEWORD(2, 2), &ignored);
  }();
}

inline SOCKET socket_of(int descriptor) { return descriptor < 0 ? INVALID_SOCKET : static_cast<SOCKET>(descriptor); }
inline int last_error() { return windows::last_error(); }
inline int error_from(int code) { return windows::error_from(static_cast<DWORD>(code)); }

inline int control(SOCKET socket, int request, char* argument) {
  return ioctlsocket(socket, request, reinterpret_cast<u_long*>(argument));
}

// A socket names its peer from the start of the attempt. Once it is connected it has room, or has been given bytes.
inline bool has_finished_connecting(SOCKET socket) {
  fd_set writable{1, {socket}};
  const timeval no_time{};
  return select(0, nullptr, &writable, nullptr, &no_time) == 1;
}

}  // namespace clause::ports::berkeley
