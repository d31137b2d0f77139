// ports/posix/helper_process.cpp: forks, and reads the child's result from a pipe.
#include "ports/helper_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "ports/descriptors.h"
#include "ports/posix/extensions.h"

namespace clause::ports {
namespace {

[[noreturn]] void be_helper(const std::function<void(int)>& work, int pipe_end) {
  posix::end_with_parent();
  // If a standard descriptor was closed, the pipe has its number.
  const int result = fcntl(pipe_end, F_DUPFD, STDERR_FILENO + 1);
  close(pipe_end);
  while (fcntl(STDERR_FILENO, F_GETFD) < 0 && open("/dev/null", O_RDWR) >= 0) continue;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  try {
    work(result);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clause-vm: %s\n", error.what());
  }
  _exit(1);
}

}  // namespace

std::vector<uint8_t> run_in_helper_process(const std::function<void(int result)>& work) {
  posix::Pipe pipe;
  if (const int error = posix::open_pipe(pipe))
    throw std::system_error(error, std::generic_category(), "cannot make a pipe");
  const pid_t helper = fork();
  if (helper < 0) throw std::system_error(errno, std::generic_category(), "cannot start the compiler");
  if (helper == 0) {
    pipe.read_end.reset();
    be_helper(work, pipe.write_end.release());
  }
  pipe.write_end.reset();
  std::vector<uint8_t> result;
  if (const int error = read_to_end(pipe.read_end.get(), result)) {
    throw std::system_error(error, std::generic_category(), "cannot read a pipe");
  }

  // Where SIGCHLD is ignored there is no status to be had, and the result must speak for itself.
  int status = 0;
  while (waitpid(helper, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) throw std::runtime_error(std::string("the compiler ended: ") + strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) result.clear();
  return result;
}

}  // namespace clause::ports
