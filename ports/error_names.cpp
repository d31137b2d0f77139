// ports/error_names.cpp: the errors that standard C++ has on every system.
#include "ports/error_names.h"

#include <algorithm>
#include <cctype>
#include <cerrno>

namespace clause::ports {
namespace {

struct NamedError {
  int number;
  const char* name;
};

#define NAMED(error) {error, #error}
// Where two have one number, the first counts.
constexpr NamedError kErrors[] = {
    NAMED(ENOENT),       NAMED(EAGAIN),        NAMED(ENOTSUP),      NAMED(E2BIG),        NAMED(EACCES),
    NAMED(EADDRINUSE),   NAMED(EADDRNOTAVAIL), NAMED(EAFNOSUPPORT), NAMED(EALREADY),     NAMED(EBADF),
    NAMED(EBADMSG),      NAMED(EBUSY),         NAMED(ECANCELED),    NAMED(ECHILD),       NAMED(ECONNABORTED),
    NAMED(ECONNREFUSED), NAMED(ECONNRESET),    NAMED(EDEADLK),      NAMED(EDESTADDRREQ), NAMED(EDOM),
    NAMED(EEXIST),       NAMED(EFAULT),        NAMED(EFBIG),        NAMED(EHOSTUNREACH), NAMED(EILSEQ),
    NAMED(EINPROGRESS),  NAMED(EINTR),         NAMED(EINVAL),       NAMED(EIO),          NAMED(EISCONN),
    NAMED(EISDIR),       NAMED(ELOOP),         NAMED(EMFILE),       NAMED(EMLINK),       NAMED(EMSGSIZE),
    NAMED(ENAMETOOLONG), NAMED(ENETDOWN),      NAMED(ENETRESET),    NAMED(ENETUNREACH),  NAMED(ENFILE),
    NAMED(ENOBUFS),      NAMED(ENODEV),        NAMED(ENOEXEC),      NAMED(ENOLCK),       NAMED(ENOMEM),
    NAMED(ENOPROTOOPT),  NAMED(ENOSPC),        NAMED(ENOSYS),       NAMED(ENOTCONN),     NAMED(ENOTDIR),
    NAMED(ENOTEMPTY),    NAMED(ENOTSOCK),      NAMED(ENOTTY),       NAMED(ENXIO),        NAMED(EOPNOTSUPP),
    NAMED(EOVERFLOW),    NAMED(EPERM),         NAMED(EPIPE),        NAMED(EPROTO),       NAMED(EPROTONOSUPPORT),
    NAMED(EPROTOTYPE),   NAMED(ERANGE),        NAMED(EROFS),        NAMED(ESPIPE),       NAMED(ESRCH),
    NAMED(ETIMEDOUT),    NAMED(ETXTBSY),       NAMED(EXDEV)};
#undef NAMED

}  // namespace

std::string error_name(int error) {
  const auto* const standard = std::ranges::find(kErrors, error, &NamedError::number);
  const char* const known = standard != std::end(kErrors) ? standard->name : system::other_error_name(error);
  std::string name = known != nullptr ? known : "unknown";
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

}  // namespace clause::ports
