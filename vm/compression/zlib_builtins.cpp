// vm/compression/zlib_builtins.cpp: the streams of the module zlib. Input is queued, and each step does a bounded piece
// of the work, so the loop in Erlang can be preempted.
//
// Threads: only a stream's controlling process gets past the check of its owner, so a stream needs no lock.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <deque>

#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/iolists.h"
#include "vm/files/owned_bytes.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/references.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kStepInputBytes = size_t{8} * 1024;
constexpr size_t kStepOutputBytes = size_t{16} * 1024;
constexpr size_t kWindowBytes = size_t{1} << MAX_WBITS;

enum class State : uint8_t { idle, deflating, inflating, closed };

struct Stream final : Resource {
  explicit Stream(Term pid) : owner(pid.bits()) { weight = 4 * kWindowBytes; }
  ~Stream() override { end(); }

  int end() {
    restart();
    const State before = std::exchange(state, State::idle);
    if (before == State::deflating) return deflateEnd(&codec);
    return before == State::inflating ? inflateEnd(&codec) : Z_OK;
  }

  void restart() {
    input.clear();
    input_used = 0;
    held_output.clear();
    at_end = false;
    checksum = 0;
  }

  // Calls zlib once, on at most kStepInputBytes. `flush` applies once the last of the input is in.
  int run(int flush) {
    const std::string_view rest = input.empty() ? std::string_view() : input.front().view().substr(input_used);
    const size_t size = std::min(rest.size(), kStepInputBytes);
    codec.next_in = reinterpret_cast<const Bytef*>(rest.data());
    codec.avail_in = static_cast<uInt>(size);
    const bool is_last = input.size() <= 1 && size == rest.size();
    const Bytef* output = codec.next_out;
    const int status =
        state == State::deflating ? deflate(&codec, is_last ? flush : Z_NO_FLUSH) : inflate(&codec, Z_NO_FLUSH);
    const size_t consumed = size - std::exchange(codec.avail_in, 0);
    if (is_raw && state == State::inflating) add_to_checksum(output, codec.next_out - output);
    if (is_raw && state == State::deflating) add_to_checksum(codec.next_in - consumed, consumed);
    input_used += consumed;
    if (!input.empty() && input_used == input.front().view().size()) {
      input.pop_front();
      input_used = 0;
    }
    if (state == State::inflating && status == Z_STREAM_END) return pass_end();
    // zlib calls it a buffer error when there was nothing to do, and also when input follows a finished stream.
    const bool is_stuck = status == Z_BUF_ERROR && state == State::deflating && size > 0;
    if (is_stuck) return Z_STREAM_ERROR;
    return status == Z_BUF_ERROR || status == Z_STREAM_END ? Z_OK : status;
  }

  void add_to_checksum(const Bytef* bytes, size_t size) {
    if (size > 0) checksum = crc32_z(checksum, bytes, size);  // with no bytes, zlib might start afresh
  }

  int pass_end() {
    at_end = true;
    if (input.empty()) return Z_OK;
    if (after_end.same_word("error"_atom)) return Z_DATA_ERROR;
    if (after_end.same_word("reset"_atom)) {
      at_end = false;
      return inflateReset(&codec);
    }
    input.clear();
    input_used = 0;
    return Z_OK;
  }

  std::atomic<uint64_t> owner;
  State state = State::idle;
  z_stream codec{};
  std::deque<OwnedBytes> input;
  size_t input_used = 0;
  std::string held_output;  // Goes before any other.
  bool at_end = false;
  bool is_raw = false;
  uLong checksum = 0;            // Of a raw stream's plain bytes, for which zlib keeps none.
  Term after_end = Term::nil();  // What to do with input that follows the end: error, reset or cut.
};

Result outcome(int status) {
  switch (status) {
    case Z_OK: return "ok"_atom;
    case Z_DATA_ERROR: return fail("data_error"_atom);
    case Z_MEM_ERROR: return fail("mem_error"_atom);
    case Z_BUF_ERROR: return fail("buf_error"_atom);
    default: return fail("stream_error"_atom);
  }
}

// Runs action(stream) if the caller may use the stream, and it is in the wanted state; any open state if none is given.
template <class Action>
Result with_stream(Context& context, Term handle, std::optional<State> wanted, Action action) {
  auto* stream = resource_of<Stream>(handle);
  if (stream == nullptr) return badarg();
  if (stream->owner.load(std::memory_order_acquire) != context.id.bits()) {
    return fail("not_on_controlling_process"_atom);
  }
  if (wanted == State::idle && stream->state != State::idle) return fail("already_initialized"_atom);
  if (stream->state == State::closed || (wanted && stream->state != wanted)) return fail("not_initialized"_atom);
  return action(*stream);
}

struct Direction {
  static bool accepts(Term term) { return term.same_word("deflate"_atom) || term.same_word("inflate"_atom); }
  explicit Direction(Term term) : state(term.same_word("deflate"_atom) ? State::deflating : State::inflating) {}
  State state;
};

int as_int(SmallInt number) { return static_cast<int>(number.value); }

Result open(Context& context) { return make_resource(context.heap, new Stream(context.id)); }

Result close(Context& context, Term handle) {
  return with_stream(context, handle, std::nullopt, [](Stream& stream) {
    stream.end();
    stream.state = State::closed;
    return "ok"_atom;
  });
}

Result set_controlling_process(Context& context, Term handle, LocalPid pid) {
  return with_stream(context, handle, std::nullopt, [&](Stream& stream) {
    stream.owner.store(pid.bits(), std::memory_order_release);
    return "ok"_atom;
  });
}

Result start_deflating(Context& context, Term handle, SmallInt level, SmallInt window, SmallInt memory,
                       SmallInt strategy) {
  return with_stream(context, handle, State::idle, [&](Stream& stream) {
    context.charge(kTimeSlice / 4);
    const int status =
        deflateInit2(&stream.codec, as_int(level), Z_DEFLATED, as_int(window), as_int(memory), as_int(strategy));
    if (status == Z_OK) stream.state = State::deflating;
    stream.is_raw = window.value < 0;
    return outcome(status);
  });
}

Result start_inflating(Context& context, Term handle, SmallInt window, Atom after_end) {
  return with_stream(context, handle, State::idle, [&](Stream& stream) {
    const int status = inflateInit2(&stream.codec, as_int(window));
    if (status == Z_OK) stream.state = State::inflating;
    stream.is_raw = window.value < 0;
    stream.after_end = after_end;
    return outcome(status);
  });
}

template <State Wanted>
Result end(Context& context, Term handle) {
  return with_stream(context, handle, Wanted, [](Stream& stream) {
    const bool unfinished = !stream.input.empty() || (Wanted == State::inflating && !stream.at_end);
    const int status = stream.end();
    return outcome(unfinished ? Z_DATA_ERROR : status);
  });
}

template <State Wanted>
Result reset(Context& context, Term handle) {
  return with_stream(context, handle, Wanted, [](Stream& stream) {
    stream.restart();
    return outcome(Wanted == State::deflating ? deflateReset(&stream.codec) : inflateReset(&stream.codec));
  });
}

template <State Wanted>
Result set_dictionary(Context& context, Term handle, Term iodata) {
  return with_stream(context, handle, Wanted, [&](Stream& stream) -> Result {
    std::string bytes;
    if (!append_iodata(bytes, iodata) || bytes.size() > UINT_MAX) return badarg();
    const auto set = Wanted == State::deflating ? deflateSetDictionary : inflateSetDictionary;
    const int status =
        set(&stream.codec, reinterpret_cast<const Bytef*>(bytes.data()), static_cast<uInt>(bytes.size()));
    if (status != Z_OK || Wanted == State::inflating) return outcome(status);
    return natural(stream.codec.adler);
  });
}

Result get_dictionary(Context& context, Term handle) {
  return with_stream(context, handle, State::inflating, [&](Stream& stream) {
    uInt size = 0;
    inflateGetDictionary(&stream.codec, nullptr, &size);
    const NewBitstring dictionary = allocate_binary(context.heap, size);
    inflateGetDictionary(&stream.codec, dictionary.data, nullptr);
    return dictionary.term;
  });
}

Result running_checksum(Context& context, Term handle) {
  return with_stream(context, handle, std::nullopt,
                     [](Stream& stream) { return natural(stream.is_raw ? stream.checksum : stream.codec.adler); });
}

// The stream has just been flushed, so this makes little or no output.
Result set_parameters(Context& context, Term handle, SmallInt level, SmallInt strategy) {
  return with_stream(context, handle, State::deflating, [&](Stream& stream) {
    std::string output(kStepOutputBytes, '\0');
    stream.codec.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.codec.avail_out = kStepOutputBytes;
    const int status = deflateParams(&stream.codec, as_int(level), as_int(strategy));
    stream.held_output.append(output, 0, kStepOutputBytes - stream.codec.avail_out);
    return outcome(status);
  });
}

Result hold_output(Context& context, Term handle, Term iodata) {
  return with_stream(context, handle, std::nullopt, [&](Stream& stream) {
    return append_iodata(stream.held_output, iodata) ? Result("ok"_atom) : badarg();
  });
}

// Queues more input and does one step: {continue | finished, Output} or {need_dictionary, Adler, Output}.
Result step(Context& context, Term handle, Direction direction, Term iodata, SmallInt flush) {
  return with_stream(context, handle, direction.state, [&](Stream& stream) -> Result {
    Heap& heap = context.heap;
    auto bytes = OwnedBytes::of(context, iodata);
    if (!bytes) return badarg();
    if (!bytes->view().empty()) stream.input.push_back(std::move(*bytes));

    std::string output = std::exchange(stream.held_output, {});
    const size_t held = output.size();
    output.resize(held + kStepOutputBytes);
    stream.codec.next_out = reinterpret_cast<Bytef*>(output.data() + held);
    stream.codec.avail_out = kStepOutputBytes;
    const bool had_input = !stream.input.empty();
    const int status = stream.run(as_int(flush));
    output.erase(output.size() - stream.codec.avail_out);
    context.charge(had_input || output.size() > held ? kTimeSlice : 1);

    if (status != Z_OK && status != Z_NEED_DICT) return outcome(status);
    const Term chunks = output.empty() ? Term::nil() : heap.list(make_binary(heap, output));
    if (status == Z_NEED_DICT) {
      return heap.tuple("need_dictionary"_atom, natural(stream.codec.adler), chunks);
    }
    const bool has_more = !stream.input.empty() || stream.codec.avail_out == 0;
    return heap.tuple(has_more ? "continue"_atom : "finished"_atom, chunks);
  });
}

Result output_limit(Context& /*context*/) { return Term::small(static_cast<int64_t>(decompression_limit())); }

constexpr Builtin kBuiltins[] = {
    builtin<output_limit>("zlib", "output_limit"),
    builtin<open>("zlib", "open"),
    builtin<close>("zlib", "close"),
    builtin<set_controlling_process>("zlib", "set_controlling_process"),
    builtin<end<State::deflating>>("zlib", "deflateEnd"),
    builtin<end<State::inflating>>("zlib", "inflateEnd"),
    builtin<reset<State::deflating>>("zlib", "deflateReset"),
    builtin<reset<State::inflating>>("zlib", "inflateReset"),
    builtin<set_dictionary<State::deflating>>("zlib", "deflateSetDictionary"),
    builtin<set_dictionary<State::inflating>>("zlib", "inflateSetDictionary"),
    builtin<get_dictionary>("zlib", "inflateGetDictionary"),
    builtin<running_checksum>("zlib", "running_checksum"),
    builtin<start_deflating>("zlib", "start_deflating"),
    builtin<start_inflating>("zlib", "start_inflating"),
    builtin<set_parameters>("zlib", "set_parameters"),
    builtin<hold_output>("zlib", "hold_output"),
    builtin<step>("zlib", "step"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
