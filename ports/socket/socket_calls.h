// ports/socket/socket_calls.h: the plain calls on a socket's descriptor, without the system's headers.
//
// Threads: any. None waits. Each that gives an int returns 0 or an errno.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ports/socket/address.h"

namespace clause::ports::system {

// The system's numbers for two types of socket, and for two flags of a message.
extern const int kStreamType, kDatagramType;
extern const int kPeekFlag, kTruncatedFlag;

int bind_socket(int descriptor, const NativeAddress& address);
int listen_on_socket(int descriptor, int backlog);
// EINPROGRESS if it has only begun. Once the socket is writable, take_socket_error() tells how it went.
int connect_socket(int descriptor, const NativeAddress& address);
int take_socket_error(int descriptor);
bool is_connected(int descriptor);
int shut_down_socket(int descriptor, bool reading, bool writing);

enum class End : uint8_t { own, peer };
int read_socket_name(int descriptor, End end, NativeAddress& address);
int read_socket_type(int descriptor, int& type);

// The value of the option `linger`, whatever the system's own layout.
struct Lingering {
  int is_on = 0;
  int seconds = 0;
};

// In a table of options, the number of one that this system lacks.
inline constexpr int kNoSuchOption = -0x7fffffff;

// A value comes to get_option() with the size to ask for.
int set_option(int descriptor, int level, int number, std::string_view value);
int get_option(int descriptor, int level, int number, std::string& value);

enum class Closing : uint8_t { orderly, reset };

// Says how the socket will close, and cancels any time to linger but zero: close(2) would wait it out, and the kernel
// sends what is left all the same.
Closing settle_lingering(int descriptor);

// An ioctl from the constants "request", whose argument goes in and out by value.
int control_socket(int descriptor, int request, std::span<char> argument);

}  // namespace clause::ports::system
