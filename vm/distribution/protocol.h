// vm/distribution/protocol.h: the numbers of OTP's distribution protocol, as it is after the handshake.
#pragma once

#include <cstdint>

#include "vm/memory/heap.h"

namespace clause::distribution {

// The first element of a control message. A traced form has a token of seq_trace in it too; in a payload form the
// reason follows the control message, as a message does.
enum class Operation : uint8_t {
  link = 1,
  send = 2,
  exit = 3,
  old_unlink = 4,
  node_link = 5,
  send_to_name = 6,
  group_leader = 7,
  exit2 = 8,
  traced_send = 12,
  traced_exit = 13,
  traced_send_to_name = 16,
  traced_exit2 = 18,
  monitor = 19,
  demonitor = 20,
  down = 21,
  send_with_sender = 22,
  traced_send_with_sender = 23,
  payload_exit = 24,
  traced_payload_exit = 25,
  payload_exit2 = 26,
  traced_payload_exit2 = 27,
  payload_down = 28,
  spawn_request = 29,
  traced_spawn_request = 30,
  spawn_reply = 31,
  traced_spawn_reply = 32,
  send_to_alias = 33,
  traced_send_to_alias = 34,
  unlink = 35,
  unlink_acknowledged = 36,
  flagged_signal = 37,  // ALTACT_SIG_SEND: a message or an exit, with the flags below
};

constexpr Term code_of(Operation operation) { return Term::small(static_cast<int64_t>(operation)); }

constexpr Operation traced_form_of(Operation plain) {
  using enum Operation;
  switch (plain) {
    case send:
    case exit:
    case send_to_name:
    case exit2: return static_cast<Operation>(static_cast<uint8_t>(plain) + 10);
    default: return static_cast<Operation>(static_cast<uint8_t>(plain) + 1);
  }
}

// For an operation whose traced form has the token last. No token is [].
template <class... Terms>
Term control_message(Heap& heap, Operation plain, Term token, Terms... fields) {
  if (token.is_nil()) return heap.tuple(code_of(plain), fields...);
  return heap.tuple(code_of(traced_form_of(plain)), fields..., token);
}

inline constexpr int64_t kHasPriority = 1, kWithToken = 2, kToAlias = 4, kToName = 8, kIsExit = 16;

// For an alias, which alone gives a signal priority.
inline Term flagged_signal(Heap& heap, int64_t flags, Term token, Term from, Term alias) {
  const Term code = code_of(Operation::flagged_signal);
  if (token.is_nil()) return heap.tuple(code, Term::small(flags | kToAlias), from, alias);
  return heap.tuple(code, Term::small(flags | kToAlias | kWithToken), from, alias, token);
}

// What a spawn reply says has been set up.
inline constexpr int64_t kSpawnedWithLink = 1, kSpawnedWithMonitor = 2;

// The byte that starts a packet without a header, and those that follow the version byte of one with a header.
inline constexpr uint8_t kPassThrough = 112, kWholeHeader = 68, kFirstFragment = 69, kLaterFragment = 70;
inline constexpr size_t kFragmentBytes = size_t{256} * 1024;

// The capabilities that nodes agree on in the handshake.
namespace flags {

inline constexpr uint64_t kPublished = 0x1;
inline constexpr uint64_t kMonitor = 0x8;
inline constexpr uint64_t kMonitorByName = 0x20;
inline constexpr uint64_t kUnicodeIo = 0x1000;
inline constexpr uint64_t kAtomCache = 0x2000;
inline constexpr uint64_t kSmallAtoms = 0x4000;
inline constexpr uint64_t kSendSender = 0x80000;
inline constexpr uint64_t kLargeTraceLabels = 0x100000;
inline constexpr uint64_t kExitPayload = 0x400000;
inline constexpr uint64_t kFragments = 0x800000;
inline constexpr uint64_t kMandatoryDigest = 0x4000000;
inline constexpr uint64_t kSpawn = uint64_t{0x1} << 32;
inline constexpr uint64_t kAlias = uint64_t{0x8} << 32;
inline constexpr uint64_t kFlaggedSignals = uint64_t{0x20} << 32;
inline constexpr uint64_t kNativeRecords = uint64_t{0x40} << 32;
inline constexpr uint64_t kOldAtomCaches = 0x42;

// Today's forms of terms and of the handshake, and unlinks that are acknowledged: what OTP 26 and later insist on.
inline constexpr uint64_t kMandatory = 0x403070f94;
inline constexpr uint64_t kOffered = kMandatory | kMonitor | kMonitorByName | kUnicodeIo | kSmallAtoms | kSendSender |
                                     kLargeTraceLabels | kExitPayload | kFragments | kMandatoryDigest | kSpawn |
                                     kAlias | kAtomCache | kFlaggedSignals | kNativeRecords;

}  // namespace flags
}  // namespace clause::distribution
