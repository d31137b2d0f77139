// ports/socket/stream_socket.cpp: listening, connecting, and the packets of a connection.
//
// Threads: under the port's lock.
#include "ports/socket/stream_socket.h"

#include <cerrno>

#include "ports/framer.h"
#include "ports/socket/http.h"
#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

using Extent = PacketExtent::Status;

constexpr size_t kLongPacket = size_t{32} * 1024, kLongestRead = size_t{1} << 20;
constexpr uint64_t kPacketsAfterLong = 4;

// The start must be long enough to say what the packet is. A length alone must not make its reader take much memory.
bool is_worth_splitting(const PacketExtent& extent, size_t held) {
  constexpr size_t kShortestStart = 64;
  return held >= kShortestStart && extent.length >= held + kLongPacket && extent.length <= kLongestRead;
}

// For an option that is a number. A system that lacks it has nothing to copy.
void copy_option(std::string_view name, int from, int to) {
  const system::SocketOption* option = system::find_socket_option(name);
  std::string value(sizeof(int), '\0');
  if (option == nullptr || system::get_option(from, option->level, option->number, value) != 0) return;
  static_cast<void>(system::set_option(to, option->level, option->number, value));
}

}  // namespace

void StreamSocket::configure(const SocketSettings& settings) {
  const SocketSettings& old = this->settings();
  const bool output_changes = settings.low_watermark != old.low_watermark ||
                              settings.high_watermark != old.high_watermark || settings.delay_send != old.delay_send;
  Socket::configure(settings);
  if (output_changes && output()) configure_output();
  if (!settings.read_ahead && input_) input_->pause();
}

void StreamSocket::set_lent(bool lent) {
  Socket::set_lent(lent);
  if (lent && input_) input_->pause();
}

void StreamSocket::configure_output() {
  // With a limit of zero, an empty queue would count as full.
  output()->set_limits({std::max<size_t>(settings().low_watermark, 1), std::max<size_t>(settings().high_watermark, 1)});
  output()->delay_writes(settings().delay_send);
}

int StreamSocket::listen(int backlog) {
  if (const int error = system::listen_on_socket(descriptor(), backlog)) return error;
  state_ = State::listening;
  return 0;
}

int StreamSocket::accept(UniqueDescriptor& connection) {
  if (state_ != State::listening) return EINVAL;
  for (;;) {
    connection = system::accept_connection(descriptor());
    const int error = connection ? 0 : errno;
    if (error == 0 && settings().has_priority) copy_option("priority", descriptor(), connection.get());
    if (error == EAGAIN) wake_when_ready(Direction::read);
    if (error != ECONNABORTED && error != EPROTO && error != EINTR) return error;
  }
}

int StreamSocket::connect(const SocketAddress& address) {
  if (state_ != State::fresh) return EISCONN;
  const int error = Socket::connect(address);
  if (error == 0) start_streams();
  if (error != EINPROGRESS) return error;
  state_ = State::connecting;
  // Over loopback it has usually finished already. Hearing that from the reactor keeps a client from running ahead of a
  // server in this VM, whose listener is ready by then.
  wake_when_ready(Direction::write);
  return EINPROGRESS;
}

int StreamSocket::finish_connecting() {
  if (const int error = system::take_socket_error(descriptor())) return error;
  if (!system::is_connected(descriptor())) {
    wake_when_ready(Direction::write);
    return EINPROGRESS;
  }
  start_streams();
  return 0;
}

void StreamSocket::start_streams() {
  state_ = State::connected;
  input_ = std::make_shared<OwnedInput>(watch(), waker());
  set_output(open_owned_output(watch(), waker()));
  configure_output();
}

Received StreamSocket::receive_packet(size_t length, bool may_split) {
  if (state_ != State::connected) return {Received::Status::failure, ENOTCONN};
  if (is_lent()) return {};
  InputQueue& queue = input_->queue();
  for (;;) {
    const PacketExtent extent = measure(queue.view(), length);
    starved_ = extent.status == Extent::incomplete;
    if (extent.status == Extent::complete) return take(extent);
    if (extent.status == Extent::invalid) return {Received::Status::failure, EMSGSIZE};
    if (queue.refill()) continue;
    if (const std::optional<int> error = queue.end()) return end_of_input(*error);
    if (may_split && is_worth_splitting(extent, queue.view().size())) return take_start(extent);
    const bool has_read = settings().read_ahead ? read_ahead(extent) : read_for(extent, length);
    if (!has_read) return {};
  }
}

Received StreamSocket::receive_rest(std::span<char>& place) {
  InputQueue& queue = input_->queue();
  for (;;) {
    // The I/O thread may have read some of it.
    const size_t count = queue.view().copy(place.data(), place.size());
    queue.consume(count);
    place = place.subspan(count);
    starved_ = !place.empty();
    if (place.empty()) return {Received::Status::packet};
    if (const std::optional<int> error = queue.end()) return end_of_input(*error);
    if (!input_->read_directly(place)) return {};
  }
}

Received StreamSocket::end_of_input(int error) const {
  // A reset is reported to one call only, which may have been a write.
  const int cause = error == 0 && write_failure() == ECONNRESET ? ECONNRESET : error;
  return {cause == 0 ? Received::Status::end : Received::Status::failure, cause};
}

// Long packets are read by the port itself, which saves two copies. So are the next few, since the last fragment of a
// message between nodes is often short.
bool StreamSocket::read_ahead(const PacketExtent& extent) {
  // Enough to show the next packet's length, and little to move when this one has been taken.
  constexpr size_t kBeyondPacket = 1024;
  if (extent.length >= kLongPacket) direct_until_ = received().packets + kPacketsAfterLong;
  if (received().packets >= direct_until_) return input_->proceed();
  const size_t missing = extent.length - std::min(extent.length, input_->queue().view().size());
  return input_->read_directly(std::min(missing, kLongestRead) + kBeyondPacket);
}

// Reads no further than to the end of this packet; byte by byte, while its length is unknown. Gives false if it has to
// wait.
bool StreamSocket::read_for(const PacketExtent& extent, size_t length) {
  InputQueue& queue = input_->queue();
  const size_t held = queue.view().size();
  const size_t whole = settings().packet != PacketType::raw ? extent.length : length != 0 ? length : settings().buffer;
  IncomingMessage message;
  const int error = message.receive(descriptor(), whole > held ? whole - held : 1, 0, 0);
  if (error == EAGAIN) {
    wake_when_ready(Direction::read);
  } else if (message.bytes.empty()) {
    queue.finish(error);
  } else {
    queue.push(message.bytes);
  }
  return error != EAGAIN;
}

PacketType StreamSocket::next_packet_type() const {
  return settings().packet == PacketType::http && within_http_headers_ ? PacketType::http_header : settings().packet;
}

PacketExtent StreamSocket::measure(std::string_view input, size_t length) const {
  const SocketSettings& options = settings();
  if (options.packet != PacketType::raw) {
    const size_t longest_line = options.packet_size == 0 ? options.buffer : 0;
    return measure_packet({next_packet_type(), options.packet_size, longest_line, options.line_delimiter}, input);
  }
  if (input.size() < length) return {Extent::incomplete};
  // Programs count on small pieces for their limits on a request's head. Bulk transfers are faster with large ones.
  constexpr uint64_t kBulkBytes = uint64_t{1} << 20;
  const bool is_bulk = options.buffer == SocketSettings::kDefaultBuffer && received().bytes >= kBulkBytes;
  const size_t largest = is_bulk ? Framer::kLargestStreamPiece : options.buffer;
  return measure_packet({}, input.substr(0, length != 0 ? length : largest));
}

Received StreamSocket::take(const PacketExtent& extent) {
  const PacketType type = next_packet_type();
  input_->queue().consume(extent.length);
  count_received(extent.length);
  if (type == PacketType::http) within_http_headers_ = parse_http_start(extent.body).has_value();
  if (type == PacketType::http_header) within_http_headers_ = !without_line_end(extent.body).empty();
  return {Received::Status::packet, 0, type, extent.body};
}

Received StreamSocket::take_start(const PacketExtent& extent) {
  const std::string_view held = input_->queue().view();
  direct_until_ = received().packets + kPacketsAfterLong;
  input_->queue().consume(held.size());
  count_received(extent.length);
  return {.status = Received::Status::packet,
          .bytes = held.substr(header_width(settings().packet)),
          .missing = extent.length - held.size()};
}

void StreamSocket::settle(bool is_wanted) {
  if (!input_) return;
  if (!is_wanted || !settings().read_ahead) input_->pause();
  input_->settle(starved_);
}

void StreamSocket::catch_up() {
  if (input_ && starved_ && settings().read_ahead && !is_lent()) input_->read_now();
}

int StreamSocket::put_back(std::string_view bytes) {
  if (state_ != State::connected) return ENOTCONN;
  input_->queue().put_back(bytes);
  return 0;
}

void StreamSocket::drop_input() {
  if (input_) input_->queue().consume(input_->queue().view().size());
}

int StreamSocket::write_with_header(size_t width, std::string_view command) {
  if (const int error = refusal_to_write()) return error;
  return write_packet(width, command) ? finish_write(width + command.size()) : EMSGSIZE;
}

int StreamSocket::write_parts(std::string_view first, std::string_view second) {
  if (const int error = refusal_to_write()) return error;
  write_unframed(first, second);
  return finish_write(first.size() + second.size());
}

int StreamSocket::refusal_to_write() const {
  if (state_ == State::disconnected || shut_for_writing_) return EPIPE;
  return state_ != State::connected ? ENOTCONN : 0;
}

int StreamSocket::finish_write(size_t bytes) {
  count_sent(bytes);
  if (input_) input_->expect();
  return write_failure();
}

int StreamSocket::shut_down(bool reading, bool writing) {
  if (state_ != State::connected) return ENOTCONN;
  if (const int error = reading ? system::shut_down_socket(descriptor(), true, false) : 0) return error;
  if (writing && !std::exchange(shut_for_writing_, true)) {
    output()->when_drained([watch = watch()] { system::shut_down_socket(watch->descriptor(), false, true); });
  }
  return 0;
}

void StreamSocket::close(QueuedOutput queued, std::function<void()> done) {
  if (state_ == State::connected && system::settle_lingering(descriptor()) == system::Closing::reset)
    queued = QueuedOutput::discard;
  state_ = State::disconnected;
  release_descriptor();
  std::vector<std::shared_ptr<Input>> inputs;
  if (input_) inputs.push_back(std::move(input_));
  close_streams(std::move(inputs), queued, std::move(done));
}

}  // namespace clause::ports
