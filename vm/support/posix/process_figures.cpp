// vm/support/posix/process_figures.cpp: the figures that Linux and macOS give in the same way.
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "vm/support/machine_figures.h"

namespace clause {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::string system_release() { return system_names().release; }

std::string machine_name() {
  const std::string name = system_names().machine;
  return name == "arm64" ? "aarch64" : name;
}

size_t configured_cpus() { return static_cast<size_t>(sysconf(_SC_NPROCESSORS_CONF)); }

size_t online_cpus() { return static_cast<size_t>(sysconf(_SC_NPROCESSORS_ONLN)); }

uint64_t cpu_milliseconds() {
  rusage figures{};
  getrusage(RUSAGE_SELF, &figures);
  return static_cast<uint64_t>((figures.ru_utime.tv_sec + figures.ru_stime.tv_sec) * 1000 +
                               (figures.ru_utime.tv_usec + figures.ru_stime.tv_usec) / 1000);
}

}  // namespace clause
