// vm/process/signal.h: one thing that is on its way to a process. A message stays in this form until it is received.
//
// Threads: a signal belongs to its sender, then to the inbox, then to the receiver. On its way it points into no heap.
#pragma once

#include <functional>
#include <new>

#include "vm/memory/parcel.h"

namespace clause {

class Context;

// One allocation: this struct, followed by a PackedTerm unless the content is an immediate, or by a callback. The
// words of a large content lie apart, in a fragment that the receiver's heap takes over.
struct Signal {
  using Callback = std::function<void(Context*)>;

  enum class Kind : uint8_t {
    message,        // the content
    alias_message,  // the content, sent to the alias `number`
    exit,           // exit/2 by `from`, perhaps to the alias `number`; the content is the reason
    link_exit,      // `from` has ended; the content is the reason
    down,           // the monitor `number` has fired; the content is the reason
    callback,       // run_on_process()
    reply,          // reply_to()
    resume,         // resume_sender()
    // The rest only change the receiver's records, which nobody can see until it wakes for another reason.
    link,
    unlink,  // `number` tells one unlink by `from` from the next
    unlink_acknowledged,
    monitor,
    demonitor,
  };

  static Signal* create(Kind kind, Term from = Term::nil(), Term number = Term::nil());
  static Signal* create(Kind kind, Term from, Term number, Term content, Literals literals = Literals::share);
  static Signal* message(Term content, Literals literals = Literals::share) {
    return create(Kind::message, Term::nil(), Term::nil(), content, literals);
  }
  static Signal* with_callback(Callback callback);
  void destroy();

  // Its sender may be waiting for the effect, so it is handled at the sender's priority.
  bool is_request() const { return kind == Kind::callback || kind == Kind::exit; }
  bool is_quiet() const { return kind >= Kind::link; }
  bool may_kill() const { return kind == Kind::exit || kind == Kind::link_exit; }

  Callback& callback() { return *std::launder(reinterpret_cast<Callback*>(this + 1)); }
  PackedTerm& packed_term() { return *std::launder(reinterpret_cast<PackedTerm*>(this + 1)); }
  size_t bytes() { return sizeof(Signal) + (packed ? sizeof(PackedTerm) + packed_term().words() * sizeof(Term) : 0); }

  // Moves the content to the receiver's heap, if it is not there yet.
  Term unpack(Heap& heap) {
    if (packed) move_content_to(heap);
    return content;
  }

  void move_content_to(Heap& heap);

  Signal* next;
  Kind kind;
  bool packed;
  bool priority : 1;
  bool is_remote : 1;  // an exit or a down from another node: the content is {From, Reason}
  bool has_fragment : 1;
  uint16_t pointer_count;  // the places of the content's pointers follow its words
  uint16_t allocated_bytes;
  Term content;  // readable whether it is packed or not
  Term from;
  Term number;

  // In a mailbox, `from` and `number` have served their purpose. Their room links the messages that are on the heap.
  Signal*& next_root() { return reinterpret_cast<Signal*&>(from); }
  Signal**& link_to_root() { return reinterpret_cast<Signal**&>(number); }
};

}  // namespace clause
