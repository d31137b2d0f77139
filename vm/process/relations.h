// vm/process/relations.h: links, monitors and aliases, as one process records them.
//
// Each side keeps its own end, and changes the other's by a signal. An unlink is acknowledged; until then its sender
// ignores link signals from that peer, which were sent before the peer knew. So both ends always come to agree.
// Threads: the one that is running the process.
#pragma once

#include <vector>

#include "vm/memory/parcel.h"
#include "vm/term/word_table.h"

namespace clause {

class Process;
struct Signal;

enum class AliasMode : uint8_t { none, until_unalias, until_demonitor, until_reply };

struct Relation {
  enum class Kind : uint8_t {
    link,       // the key is the peer
    unlinking,  // the same, but `peer` is the number of the unlink that is not acknowledged yet
    monitor,    // this process watches `peer`; the key is the reference's number, here and below
    watcher,    // `peer` watches this process
    alias,      // with no monitor
  };

  Term key = Term::none();
  Term peer = Term::nil();
  Parcel tag;               // what stands for 'DOWN', if anything
  uint32_t name_index = 0;  // the atom by which the peer is monitored, if `by_name`
  Kind kind = Kind::link;
  AliasMode alias = AliasMode::none;
  bool by_name : 1 = false;
  bool of_port : 1 = false;
  bool priority : 1 = false;
  bool is_remote : 1 = false;  // a monitor whose `peer` is the name of another node
};

using Relations = WordTable<Relation>;

struct MonitorOptions {
  AliasMode alias = AliasMode::none;
  Term tag = Term::none();
  bool priority = false;
  Term name = Term::none();  // by which the peer was found
  bool of_port = false;
  bool is_remote = false;
};

// These take builtins' lists of options, and give false for a bad one.
bool parse_monitor_options(Term list, MonitorOptions& options);
bool parse_priority_option(Term list, bool& priority);

// The peer is a local pid or port. Gives false, having done nothing, if it is gone.
bool link(Process& process, Term peer, bool priority);
void unlink(Process& process, Term peer);
// This process's end only.
Relation& record_link(Process& process, Term peer);

// Records this process's end only, and gives the reference.
Term record_monitor(Process& process, Term number, Term peer, const MonitorOptions& options);
void record_watcher(Process& process, Term number, Term watcher);
// Makes the other end of a recorded monitor, or has it fire with noproc.
void attach_monitor(Process& process, Term number, Term peer);
// Gives the monitor's peer, or none() if there is no such monitor, as when it has fired.
Term demonitor(Process& process, Term number);

// Gives false if the alias is not active.
bool unalias(Process& process, Term number);

// What a monitor's message and process_info call its peer.
Term monitored_item(Heap& heap, const Relation& monitor);

// Those of one kind on this node, oldest key first. They are valid until the next change.
std::vector<const Relation*> relations_of_kind(const Process& process, Relation::Kind kind);

// These act on a signal that has arrived. The last two give whether it is now a message for the mailbox.
void apply_quiet_signal(Process& process, const Signal& signal);
bool accept_down(Process& process, Signal& signal);
bool accept_alias_message(Process& process, Signal& signal);

// For a process that has ended: tells every peer.
void break_relations(Process& process, Term reason);
// The same for a signal that it had not handled.
void refuse_relation(Term pid, const Signal& signal, Term reason);

}  // namespace clause
