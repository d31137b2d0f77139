// ports/posix/socket_api.h: the sockets of POSIX, for the files in ports/portable/ that Winsock can share.
//
// Threads: any.
#pragma once

#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace clause::ports::berkeley {

inline constexpr int kShutReading = SHUT_RD, kShutWriting = SHUT_WR, kShutBoth = SHUT_RDWR;
inline constexpr int kConnectHasBegun = EINPROGRESS;
inline constexpr int kTruncated = MSG_TRUNC;

inline void start() {}
inline int socket_of(int descriptor) { return descriptor; }
inline int last_error() { return errno; }
inline int error_from(int code) { return code; }

inline int control(int socket, int request, char* argument) {
  return ioctl(socket, static_cast<uint32_t>(request), argument);
}

// Until then the socket has no peer.
inline bool has_finished_connecting(int /*socket*/) { return true; }

}  // namespace clause::ports::berkeley
