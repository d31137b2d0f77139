// vm/observe/profiler.cpp: a time slice is run in stretches of random length. Preemption leaves a stack that can be
// read in either tier, so a sample needs no signal. It weighs as much as the running time since the last one.
//
// Threads: see the header.
#include "vm/observe/profiler.h"

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <system_error>

#include "ports/file_calls.h"
#include "vm/observe/frame_text.h"
#include "vm/process/dispatcher.h"
#include "vm/process/process.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::microseconds kSampleInterval{250};
constexpr size_t kDeepestStack = 200;

struct Profile {
  std::FILE* file;
  std::mutex mutex;
  std::map<std::string, Clock::duration> stacks;
};

Profile* profile = nullptr;

// A stretch carries on from one process to the next, so that short slices are not sampled only where they end.
struct Sampler {
  std::minstd_rand generator{std::random_device()()};
  int64_t stretch_left = 0;  // reductions
  Clock::duration unsampled{};
};

std::string folded_stack(Process& process, Stop stop) {
  const bool has_ended = stop == Stop::finished || stop == Stop::killed;
  const auto frames = has_ended ? std::vector<FrameText>() : describe_frames(process, kDeepestStack);
  if (frames.empty()) return describe_initial_call(process);
  std::string stack;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    if (!stack.empty()) stack += ';';
    for (const char letter : frame->function) stack += letter == ';' || letter == '\n' ? '_' : letter;
  }
  return stack;
}

void record(const std::string& stack, Clock::duration time) {
  const std::lock_guard lock(profile->mutex);
  profile->stacks[stack] += time;
}

void write_profile() {
  const std::lock_guard lock(profile->mutex);
  for (const auto& [stack, time] : profile->stacks) {
    const int64_t microseconds = std::chrono::duration_cast<std::chrono::microseconds>(time).count();
    std::fprintf(profile->file, "%s %" PRId64 "\n", stack.c_str(), microseconds);
  }
  if (std::fflush(profile->file) == 0 && std::ferror(profile->file) == 0) return;
  std::fprintf(stderr, "clause-vm: the profile was lost: %s\n", std::strerror(errno));
  fail_halt();
}

// Does what run() does, and stops at the same point.
Outcome run_and_sample(Process& process) {
  thread_local Sampler sampler;
  for (;;) {
    if (sampler.stretch_left <= 0) sampler.stretch_left = 1 + static_cast<int64_t>(sampler.generator() % kTimeSlice);
    const int64_t held_back = std::max<int64_t>(process.reductions - sampler.stretch_left, 0);
    process.reductions -= held_back;
    const int64_t granted = process.reductions_granted -= held_back;
    const uint64_t used_before = reductions_of(process);

    const Clock::time_point start = Clock::now();
    const Outcome outcome = run(process);
    const Clock::duration time = Clock::now() - start;

    sampler.stretch_left -= static_cast<int64_t>(reductions_of(process) - used_before);
    sampler.unsampled += time;
    if (time >= kSampleInterval || (sampler.stretch_left <= 0 && sampler.unsampled >= kSampleInterval)) {
      record(folded_stack(process, outcome.stop), std::exchange(sampler.unsampled, {}));
    }
    if (process.reductions_granted != granted) return outcome;  // it gave up the rest of its slice
    process.reductions += held_back;
    process.reductions_granted += held_back;
    if (outcome.stop != Stop::preempted || process.reductions <= 0) return outcome;
  }
}

}  // namespace

void start_profiler(const std::string& path) {
  std::FILE* file = ports::system::create_stream(path);
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  profile = new Profile{.file = file};
  sampling_run = run_and_sample;
  add_halt_hook(HaltStage::flush_output, write_profile);
}

}  // namespace clause
