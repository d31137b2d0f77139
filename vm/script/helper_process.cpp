// vm/script/helper_process.cpp: forks, and reads the child's result from a pipe.
#include "vm/script/helper_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "ports/unique_descriptor.h"

namespace clause {
namespace {

[[noreturn]] void be_helper(const std::function<void(int)>& work, int pipe_end) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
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

std::vector<uint8_t> read_to_end(int descriptor) {
  std::vector<uint8_t> bytes;
  uint8_t piece[1 << 16];
  while (const ssize_t count = read(descriptor, piece, sizeof piece)) {
    if (count > 0) bytes.insert(bytes.end(), piece, piece + count);
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot read a pipe");
  }
  return bytes;
}

}  // namespace

std::vector<uint8_t> run_in_helper_process(const std::function<void(int result)>& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  ports::UniqueDescriptor input(ends[0]);
  const pid_t helper = fork();
  if (helper < 0) throw std::system_error(errno, std::generic_category(), "cannot start the compiler");
  if (helper == 0) {
    input.reset();
    be_helper(work, ends[1]);
  }
  close(ends[1]);
  std::vector<uint8_t> result = read_to_end(input.get());

  // Where SIGCHLD is ignored there is no status to be had, and the result must speak for itself.
  int status = 0;
  while (waitpid(helper, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) throw std::runtime_error(std::string("the compiler ended: ") + strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) result.clear();
  return result;
}

}  // namespace clause
