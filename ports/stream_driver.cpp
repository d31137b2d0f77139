// ports/stream_driver.cpp: opening descriptor and child ports, and turning their input into events.
//
// Threads: under the port's lock, or before the port is open. The I/O thread tells of a child's end.
#include "ports/stream_driver.h"

#include <algorithm>
#include <cerrno>

#include "ports/descriptors.h"

namespace clause::ports {
namespace {

using Kind = StreamEvent::Kind;

struct ChildPipes {
  int open(const StreamOptions& options, const ChildOptions& child) {
    int error = options.writes ? input.open(ChildPipe::Direction::to_child) : 0;
    if (error == 0 && options.reads) error = output.open(ChildPipe::Direction::from_child);
    if (error == 0 && child.standard_error == ChildOptions::Stderr::separate) {
      error = errors.open(ChildPipe::Direction::from_child);
    }
    return error;
  }

  std::vector<Launch::Stream> streams(const ChildOptions& child) const {
    std::vector<Launch::Stream> result;
    const auto pass = [&](const ChildPipe& pipe, int number) {
      if (pipe.theirs) result.push_back({pipe.theirs.get(), number});
    };
    pass(input, child.uses_stdio ? kStandardInput : 3);
    pass(output, child.uses_stdio ? kStandardOutput : 4);
    pass(child.standard_error == ChildOptions::Stderr::merged ? output : errors, kStandardError);
    return result;
  }

  ChildPipe input;
  ChildPipe output;
  ChildPipe errors;
};

}  // namespace

int StreamDriver::open_descriptors(int input_number, int output_number, const std::weak_ptr<Waker>& waker) {
  if (options_.reads) {
    int error = 0;
    auto source = open_inherited_input(system::inherited_descriptor(input_number), waker, error);
    if (!source) return error;
    add_source(std::move(source), Kind::data);
  }
  if (options_.writes) {
    set_output(open_inherited_output(system::inherited_descriptor(output_number), waker));
    output()->set_limits(options_.busy_limits);
  }
  return 0;
}

int StreamDriver::open_child(ChildOptions child, const std::weak_ptr<Waker>& waker) {
  ChildPipes pipes;
  int error = pipes.open(options_, child);
  if (error != 0) return error;

  const auto reader_of = [&](const ChildPipe& pipe) {
    return pipe.ours ? std::make_shared<OwnedInput>(pipe.ours, waker) : nullptr;
  };
  const std::shared_ptr<OwnedInput> data = reader_of(pipes.output);
  const std::weak_ptr<OwnedInput> cut_short = child.input_ends_with_child ? data : nullptr;
  const auto when_ended = [waker, cut_short] {
    if (const auto input = cut_short.lock()) input->end_after_available();
    wake(waker);
  };
  Launch launch{std::move(child.command),    std::move(child.file),
                std::move(child.arguments),  environment_entries(child.environment),
                std::move(child.directory),  pipes.streams(child),
                child.kill_grace.has_value()};
  std::optional<DoomedGroup::Founding> founding;
  if (child.kill_grace) founding.emplace();
  child_ = Child::start(std::move(launch), when_ended, error);
  if (!child_) return error;

  if (child.kill_grace) doomed_group_ = DoomedGroup::create(child_, *child.kill_grace);
  if (data) add_source(data, Kind::data);
  if (auto errors = reader_of(pipes.errors)) add_source(std::move(errors), Kind::error_data);
  if (pipes.input.ours) {
    set_output(open_owned_output(pipes.input.ours, waker));
    output()->set_limits(options_.busy_limits);
  }
  return 0;
}

void StreamDriver::add_source(std::shared_ptr<Input> input, Kind kind) {
  input->queue().count_packets(options_.framing.header_width());
  input->resume();
  sources_.push_back({std::move(input), Framer(options_.framing), kind});
}

std::optional<Frame> StreamDriver::Source::first_frame() {
  InputQueue& queue = input->queue();
  std::optional<Frame> frame = framer.first_frame(queue.view());
  if (!frame && queue.refill()) frame = framer.first_frame(queue.view());
  starved = !frame;
  return frame;
}

StreamEvent StreamDriver::next_event(bool has_room) {
  if (options_.active.take_passive_notice()) return {Kind::passive};
  if (const int error = write_failure()) return {Kind::failure, error};

  bool all_ended = true;
  for (size_t turn = 0; turn < sources_.size(); ++turn) {
    Source& source = sources_[next_source_];
    next_source_ = next_source_ + 1 < sources_.size() ? next_source_ + 1 : 0;
    const std::optional<Frame> frame = source.first_frame();
    if (frame && options_.active.wants_data()) return take(source, *frame, has_room);
    const std::optional<int> end = source.input->queue().end();
    if (!frame && end.value_or(0) != 0) return {Kind::failure, EIO};
    if (frame || !end) all_ended = false;
  }
  return all_ended ? next_final_event(has_room) : StreamEvent{};
}

StreamEvent StreamDriver::take(Source& source, const Frame& frame, bool has_room) {
  if (!options_.active.wants_data()) return {};
  if (!has_room) return {Kind::held_back};
  source.input->queue().consume(frame.length);
  options_.active.count_message();
  return {source.kind, 0, frame};
}

std::optional<StreamEvent> StreamDriver::take_rest(Kind kind, bool has_room) {
  for (Source& source : sources_) {
    const std::optional<Frame> rest = source.framer.unterminated_rest(source.input->queue().view());
    if (rest && source.kind == kind) return take(source, *rest, has_room);
  }
  return std::nullopt;
}

StreamEvent StreamDriver::next_final_event(bool has_room) {
  if (const auto event = take_rest(Kind::error_data, has_room)) return *event;
  if (options_.reports_exit_status && !status_reported_) {
    const std::optional<int64_t> status = child_->status();
    status_reported_ = status.has_value();
    return status ? StreamEvent{Kind::exit_status, *status} : StreamEvent{};
  }
  if (const auto event = take_rest(Kind::data, has_room)) return *event;
  if (std::exchange(end_reported_, true)) return {};
  if (options_.reads) return {Kind::end_of_input};
  return {options_.reports_exit_status ? Kind::finished : Kind::none};
}

void StreamDriver::settle() {
  for (const Source& source : sources_) source.input->settle(source.starved);
}

int StreamDriver::write_failure() const {
  const int error = output() ? output()->error() : 0;
  return child_input_closed_ && error == EPIPE ? 0 : error;
}

int StreamDriver::write(std::string_view command) {
  if (!output() || child_input_closed_) return EBADF;
  if (!sources_.empty()) sources_.front().input->expect();
  return write_packet(options_.framing.header_width(), command) ? 0 : EINVAL;
}

void StreamDriver::close_child_input() {
  if (!output() || std::exchange(child_input_closed_, true)) return;
  output()->when_drained([output = output()] { output->stop(); });
}

void StreamDriver::close(QueuedOutput queued, std::function<void()> done) {
  if (const auto group = std::move(doomed_group_)) group->end();
  child_.reset();
  std::vector<std::shared_ptr<Input>> inputs;
  inputs.reserve(sources_.size());
  for (Source& source : sources_) inputs.push_back(std::move(source.input));
  sources_.clear();
  close_streams(std::move(inputs), queued, std::move(done));
}

uint64_t StreamDriver::bytes_read() const {
  uint64_t total = 0;
  for (const Source& source : sources_) total += source.input->queue().total_read();
  return total;
}

}  // namespace clause::ports
