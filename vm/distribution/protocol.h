// vm/distribution/protocol.h: the numbers of OTP's distribution protocol, as it is after the handshake.
#pragma once

#include <cstdint>

#include "vm/term/term.h"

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
};

constexpr Term code_of(Operation operation) { return Term::small(static_cast<int64_t>(operation)); }

// What a spawn reply says has been set up.
inline constexpr int64_t kSpawnedWithLink = 1, kSpawnedWithMonitor = 2;

// The byte that starts a packet without a header, and those that follow the version byte of one with a header.
inline constexpr uint8_t kPassThrough = 112, kWholeHeader = 68, kFirstFragment = 69, kLaterFragment = 70;

// The capabilities that nodes agree on in the handshake.
namespace flags {

inline constexpr uint64_t kPublished = 0x1;
inline constexpr uint64_t kMonitor = 0x8;
inline constexpr uint64_t kMonitorByName = 0x20;
inline constexpr uint64_t kUnicodeIo = 0x1000;
inline constexpr uint64_t kSmallAtoms = 0x4000;
inline constexpr uint64_t kSendSender = 0x80000;
inline constexpr uint64_t kLargeTraceLabels = 0x100000;
inline constexpr uint64_t kExitPayload = 0x400000;
inline constexpr uint64_t kFragments = 0x800000;
inline constexpr uint64_t kMandatoryDigest = 0x4000000;
inline constexpr uint64_t kSpawn = uint64_t{0x1} << 32;
inline constexpr uint64_t kAlias = uint64_t{0x8} << 32;
inline constexpr uint64_t kNativeRecords = uint64_t{0x40} << 32;
// The three kinds of atom cache, none of which Clause offers.
inline constexpr uint64_t kAtomCaches = 0x2042;

// Today's forms of terms and of the handshake, and unlinks that are acknowledged: what OTP 26 and later insist on.
inline constexpr uint64_t kMandatory = 0x403070f94;
inline constexpr uint64_t kOffered = kMandatory | kMonitor | kMonitorByName | kUnicodeIo | kSmallAtoms | kSendSender |
                                     kLargeTraceLabels | kExitPayload | kFragments | kMandatoryDigest | kSpawn |
                                     kAlias | kNativeRecords;

}  // namespace flags
}  // namespace clause::distribution
