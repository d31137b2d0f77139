// vm/jit/ir/operations.h: the operations of the JIT's intermediate form, each a struct that names its operands.
//
// An operand of type Node* is a value. inputs() lists those, for the passes that treat all operations alike, and the
// first kRegisterInputs of them are put in registers even if they are constants. "Fails" means that the node takes its
// edge (graph.h).
//
// Threads: the one that is compiling.
#pragma once

#include <span>
#include <tuple>

#include "vm/jit/ir/native_function.h"
#include "vm/jit/ir/type.h"
#include "vm/term/callable.h"

namespace clause::jit {

struct Block;
struct Edge;
struct Node;

enum Trait : uint8_t {
  kPure = 1,         // may be dropped if unused, unless it can fail
  kYields = 2,       // a value
  kInRegisters = 4,  // wants there all its inputs that are not constants
  kAllocates = 8,    // may move the heap's top or limit, other than by a reserved amount
  kClobbers = 16,    // every register
  kEnds = 32,        // its block
  kMovable = 64,     // costly, and reads nothing that changes, so it is put off until it is needed
  kSimple = kPure | kYields | kInRegisters,
  kCalls = kAllocates | kClobbers,
};

template <uint8_t Traits, uint8_t RegisterInputs = 0>
struct Operation {
  static constexpr uint8_t kTraits = Traits;
  static constexpr uint8_t kRegisterInputs = RegisterInputs;
};

// How much of a word is read, from its low end.
enum class Width : uint8_t { bits8, bits16, bits32, bits64 };

// An input, with the kinds that it may have at this point. Tests on the way may have made them fewer than its node's.
struct Typed {
  Node* node;
  Kinds kinds;
};

// One arm of a Switch.
struct Case {
  uint64_t word;
  Edge* edge;
};

// What a call goes to.
struct Callee {
  enum class Kind : uint8_t {
    self,     // the code that is being compiled
    known,    // `callable`
    fun,      // `value`, a fun of the right arity
    through,  // `value`, the address of an Export or a FunLoop
  };

  Kind kind;
  const Callable* callable = nullptr;
  Node* value = nullptr;
};

namespace op {

// Values that take no code.

struct Constant {
  using Is = Operation<kPure | kYields>;
  uint64_t bits;
};

// Of a block. The entry's are the first X registers.
struct Parameter {
  using Is = Operation<kPure | kYields>;
  Block* block;
  uint32_t index;
};

// What an edge to a handler brings: the class, the reason or the raw trace.
struct Caught {
  using Is = Operation<kPure | kYields>;
};

// Reading and writing.

// An X register that no machine register carries, on entry.
struct Argument {
  using Is = Operation<kPure | kYields>;
  uint32_t index;
};

struct Self {
  using Is = Operation<kPure | kYields>;
};

struct Load {
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(object); }
  Node* object;
  int32_t offset;
};

// The index is a small, and counts words.
struct LoadAt {
  using Is = Operation<kSimple, 2>;
  auto inputs() const { return std::tuple(object, index); }
  Node *object, *index;
  int32_t offset;
};

struct Store {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(object, value); }
  Node *object, *value;
  int32_t offset;
};

struct StoreAt {
  using Is = Operation<kInRegisters, 2>;
  auto inputs() const { return std::tuple(object, index, value); }
  Node *object, *index, *value;
  int32_t offset;
};

struct Size {
  enum class Of : uint8_t { tuple, map, bitstring };
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(object); }
  Node* object;
  Of measure;
};

// Building.

// Makes room for the Builds and Rebuilds that follow. Only the analysis adds these.
struct Reserve {
  using Is = Operation<kAllocates>;
  uint32_t words;
};

struct Build {
  using Is = Operation<kPure | kYields>;
  auto inputs() const { return std::tuple(words); }
  std::span<Node*> words;
  uint64_t tag;  // of the pointer
};

// An object whose null words are taken from another.
struct Rebuild {
  using Is = Operation<kPure | kYields, 1>;
  auto inputs() const { return std::tuple(original, words); }
  Node* original;
  std::span<Node*> words;
};

// A copy of an object of terms, of any size. What is then stored into it must not be younger than it.
struct Clone {
  using Is = Operation<kSimple | kAllocates, 1>;
  auto inputs() const { return std::tuple(original); }
  Node* original;
};

// Numbers.

// On smalls. Whatever else it meets goes to the fallback, if there is one, and otherwise fails.
struct Arithmetic {
  enum class Operator : uint8_t { add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, left, right };
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(left.node, right.node); }
  Operator operation;
  Typed left, right;
  bool may_overflow = false;
  bool checks_right = false;  // that a divisor is positive, or a shift is from 0 to kLongestShift
  bool may_be_negative = true;
  const Export* fallback = nullptr;
};

// Fails unless the value is a float or, if that is accepted, a small.
struct Unbox {
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(value.node); }
  Typed value;
  bool accepts_small;
};

struct Box {
  using Is = Operation<kSimple | kAllocates, 1>;
  auto inputs() const { return std::tuple(number); }
  Node* number;
};

struct FloatArithmetic {
  enum class Operator : uint8_t { add, subtract, multiply, divide, negate, absolute, root };
  using Is = Operation<kSimple, 2>;
  auto inputs() const { return std::tuple(left, right); }
  Operator operation;
  Node* left;
  Node* right = nullptr;
};

// A small that is below, at or above zero as the left term is less than, equal to or greater than the right.
struct Order {
  using Is = Operation<kSimple, 2>;
  auto inputs() const { return std::tuple(left.node, right.node); }
  Typed left, right;
};

// Bitstrings.

struct ReadBits {
  using Is = Operation<kSimple, 2>;
  auto inputs() const { return std::tuple(context, position); }
  Node *context, *position;
  uint8_t bits;
  bool is_signed, is_little_endian;
  bool starts_on_byte;
};

// Points a new match context at the bytes of its owner, a HeapBits.
struct AimContext {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(context); }
  Node* context;
};

// Claims the bits after a slice, and gives their end. Fails unless they are free.
struct ExtendSlice {
  using Is = Operation<kYields | kInRegisters, 1>;
  auto inputs() const { return std::tuple(slice); }
  Node* slice;
  int32_t bits;
};

// Writes whole bytes: at an offset within a HeapBits or, given its end, relative to that in a slice.
struct WriteBits {
  using Is = Operation<kInRegisters, 2>;
  auto inputs() const { return std::tuple(bitstring, end, number); }
  Node *bitstring, *end, *number;
  int32_t byte_offset;
  uint8_t bits;
  bool is_little_endian;
};

// Tables.

// Fails if the key, an immediate, is absent. In a flat map, the likely position is tried first, unless it is negative.
struct MapGet {
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(map, key); }
  Node *map, *key;
  int32_t likely_position;
};

// As MapGet, but gives the position, and fails for a map that is not flat.
struct MapPosition {
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(map, key); }
  Node *map, *key;
  int32_t likely_position;
};

// The address of a Dictionary::Entry. Fails unless the key, an immediate, is in its first slot.
struct DictionaryEntry {
  using Is = Operation<kYields>;
  Term key;
};

// The message under the mailbox's cursor. Fails unless a receive has looked at it before, or it is an immediate.
struct PeekMessage {
  using Is = Operation<kYields>;
};

// Moves the cursor on, for one reduction. Both fail if the process has had a priority message.
struct SkipMessage {
  using Is = Operation<0>;
};

// The address of an Export. Fails if erlang:apply/3 must make the call.
struct FindExport {
  using Is = Operation<kSimple, 1>;
  auto inputs() const { return std::tuple(module, name); }
  Node *module, *name;
  uint32_t arity;
};

// Tests. Each fails when its truth is the node's `leaves_if`.

// The kinds never split the bitstrings.
struct HasKinds {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(value.node); }
  Typed value;
  Kinds wanted;
};

// An object whose header starts like this one and, unless that is none(), with this first word.
struct HasHeader {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(value.node); }
  Typed value;
  Term header;
  Width width;
  Term first_word = Term::none();
};

struct HasWord {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(object); }
  Node* object;
  int32_t offset;
  Term word;
};

struct Compare {
  enum class Relation : uint8_t {
    same_word,
    below,  // as unsigned words
    same,   // =:=
    equal,  // ==
    less,
  };
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(left.node, right.node); }
  Relation relation;
  Typed left, right;
  bool is_reversed = false;  // the right operand is the lesser, which lets a constant be the right one
};

struct AnyBits {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(value); }
  Node* value;
  uint64_t mask;
};

// none(), or a Result that is no value.
struct IsMark {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(value); }
  Node* value;
};

struct FloatLess {
  using Is = Operation<kInRegisters, 2>;
  auto inputs() const { return std::tuple(left, right); }
  Node *left, *right;
};

struct IsFinite {
  using Is = Operation<kInRegisters, 1>;
  auto inputs() const { return std::tuple(number); }
  Node* number;
};

struct FlagSet {
  using Is = Operation<0>;
  const std::atomic<bool>* flag;
};

// Counts a call of quickly made code, and holds once there have been enough to compile it thoroughly.
struct HasProvedHot {
  using Is = Operation<0>;
};

// Holds if no reductions are left.
struct Exhausted {
  using Is = Operation<0>;
  bool counts_one;  // first
};

// Calls.

// C++ that does not collect. It keeps every register.
struct Helper {
  using Is = Operation<kYields>;
  auto inputs() const { return std::tuple(arguments); }
  NativeFunction function;
  const char* name;  // for listings; null for a builtin
  std::span<Node*> arguments;
  const Export* builtin = nullptr;  // to blame for an error
  bool reads_stack = false;
};

struct Call {
  using Is = Operation<kYields | kCalls>;
  auto inputs() const { return std::tuple(arguments, callee.value); }
  Callee callee;
  std::span<Node*> arguments;
};

struct TailCall {
  using Is = Operation<kEnds>;
  auto inputs() const { return std::tuple(arguments, callee.value); }
  Callee callee;
  std::span<Node*> arguments;
};

struct CallBuiltin {
  using Is = Operation<kYields | kCalls>;
  auto inputs() const { return std::tuple(arguments); }
  const Export* builtin;
  std::span<Node*> arguments;
};

struct TailBuiltin {
  using Is = Operation<kEnds>;
  auto inputs() const { return std::tuple(arguments); }
  const Export* builtin;
  std::span<Node*> arguments;
};

// Leaves for the scheduler, and goes on when the process next runs.
struct Suspend {
  using Is = Operation<kCalls>;
  bool waits;  // for a message
};

// Ends of blocks.

struct Return {
  using Is = Operation<kEnds>;
  auto inputs() const { return std::tuple(value); }
  Node* value;
};

struct Goto {
  using Is = Operation<kEnds>;
};

// Takes the node's own edge by default.
struct Switch {
  using Is = Operation<kEnds | kInRegisters, 1>;
  auto inputs() const { return std::tuple(value); }
  Node* value;
  std::span<Case> cases;
  bool reads_header;  // of the value, an object
};

struct Unreachable {
  using Is = Operation<kEnds>;
};

}  // namespace op

// Those that take code. Each has an emit() in vm/jit/emit.
// clang-format off
#define CLAUSE_EMITTED_OPERATIONS(X)                                                                                  \
  X(Argument) X(Self) X(Load) X(LoadAt) X(Store) X(StoreAt) X(Size)                                                   \
  X(Reserve) X(Build) X(Rebuild) X(Clone)                                                                             \
  X(Arithmetic) X(Unbox) X(Box) X(FloatArithmetic) X(Order)                                                           \
  X(ReadBits) X(AimContext) X(ExtendSlice) X(WriteBits)                                                               \
  X(MapGet) X(MapPosition) X(DictionaryEntry) X(PeekMessage) X(SkipMessage) X(FindExport)                             \
  X(HasKinds) X(HasHeader) X(HasWord) X(Compare) X(AnyBits) X(IsMark) X(FloatLess) X(IsFinite) X(FlagSet)             \
  X(HasProvedHot) X(Exhausted)                                                                                        \
  X(Helper) X(Call) X(TailCall) X(CallBuiltin) X(TailBuiltin) X(Suspend)                                              \
  X(Return) X(Goto) X(Switch) X(Unreachable)
#define CLAUSE_OPERATIONS(X) X(Constant) X(Parameter) X(Caught) CLAUSE_EMITTED_OPERATIONS(X)
// clang-format on

enum class Op : uint8_t {
#define CLAUSE_NAME(name) name,
  CLAUSE_OPERATIONS(CLAUSE_NAME)
#undef CLAUSE_NAME
};

template <class T>
inline constexpr Op kOpOf = T::is_no_operation;
#define CLAUSE_CODE(name) \
  template <>             \
  inline constexpr Op kOpOf<op::name> = Op::name;
CLAUSE_OPERATIONS(CLAUSE_CODE)
#undef CLAUSE_CODE

}  // namespace clause::jit
