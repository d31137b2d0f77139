// vm/jit/ir/graph.h: the JIT's intermediate form, which knows the layout of terms but no processor.
//
// It is SSA with block parameters. A block is entered at its top only, and may be left along the way: a node can have
// an edge, taken when its test or its operation fails. A value is a term or an unboxed float, never a pointer into the
// middle of an object, so that the collector can run at any node that calls out.
//
// `clause-vm --dump-ir` prints graphs. This is `main(A) -> m:first([length(A)])`, where `first([X | _]) -> X + 1`:
//
//   b0(v0):
//     v2 = Helper erlang:length/1 v0
//     Reserve[2]                        the number in brackets is the node's `immediate`
//     v4 = Build[1] v2, []
//     If FlagSet[314739328] -> b1()     a Test, whose edge is taken if the module m has been replaced
//     v10 = Add v2, 1                   first/1, inlined; the types of v4 and v2 have settled all its tests
//     Return v10
//   b1(): cold
//     TailCall m:first/1 v4
//
// Threads: a graph belongs to the thread that is compiling.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "vm/exec/builtin.h"
#include "vm/jit/ir/type.h"
#include "vm/runtime/site.h"

namespace clause::jit {

enum Trait : uint8_t {
  kPure = 1,         // may be dropped if unused (unless it has an edge or may raise)
  kYields = 2,       // a value
  kInRegisters = 4,  // wants its inputs there
  kAllocates = 8,    // may move the heap's top or limit, other than by a reserved amount
  kClobbers = 16,    // every register
  kEnds = 32,        // its block
  kSimple = kPure | kYields | kInRegisters,
  kArithmetic = kSimple | kAllocates,
};

// clang-format off
#define CLAUSE_IR_OPERATIONS(X) /* name, traits */                                                                    \
  X(Constant,      kPure | kYields)              /* `immediate` is its bits; in no block */                           \
  X(Parameter,     kPure | kYields)              /* of a block; the entry's are the first X registers */              \
  X(Caught,        kPure | kYields)              /* X register `immediate`, on a handler's edge */                    \
  X(Argument,      kPure | kYields)              /* X register `immediate`, on entry */                               \
  X(Self,          kPure | kYields)                                                                                   \
  X(Load,          kSimple)                      /* from base + `immediate` */                                        \
  X(LoadAt,        kSimple)                      /* from base + `immediate` + a small number of words */              \
  X(Store,         kInRegisters)                 /* base, value */                                                    \
  X(StoreAt,       kInRegisters)                 /* base, index, value */                                             \
  X(ObjectSize,    kSimple)                      /* the size in its header, as a small */                             \
  X(BitSize,       kSimple)                                                                                           \
  X(MapSize,       kSimple)                                                                                           \
  X(Reserve,       kAllocates)                   /* `immediate` words, for the Builds that follow */                  \
  X(Build,         kPure | kYields)              /* the inputs as words; `immediate` is the pointer's tag */          \
  X(Rebuild,       kPure | kYields)              /* an object, then words; a null word is taken from the object */    \
  X(Clone,         kArithmetic)                  /* an object of terms, of any size */                                \
  /* On smalls. With a `builtin`, that is called for other operands and on overflow. */                               \
  X(Add,           kArithmetic)                                                                                       \
  X(Subtract,      kArithmetic)                                                                                       \
  X(Multiply,      kArithmetic)                                                                                       \
  X(Divide,        kArithmetic)                                                                                       \
  X(Remainder,     kArithmetic)                                                                                       \
  X(And,           kArithmetic)                                                                                       \
  X(Or,            kArithmetic)                                                                                       \
  X(Xor,           kArithmetic)                                                                                       \
  X(ShiftLeft,     kArithmetic)                                                                                       \
  X(ShiftRight,    kArithmetic)                                                                                       \
  X(Unbox,         kSimple)                      /* a float; with `immediate`, a small too; else takes the edge */    \
  X(Box,           kArithmetic)                                                                                       \
  X(FloatAdd,      kSimple)                                                                                           \
  X(FloatSubtract, kSimple)                                                                                           \
  X(FloatMultiply, kSimple)                                                                                           \
  X(FloatDivide,   kSimple)                                                                                           \
  X(FloatNegate,   kSimple)                                                                                           \
  X(FloatAbsolute, kSimple)                                                                                           \
  X(FloatRoot,     kSimple)                                                                                           \
  X(ReadBits,      kSimple)                      /* context, position; `immediate` bits, as `flags` say */            \
  X(AimContext,    kInRegisters)                 /* points a new context at the bytes of its owner, a HeapBits */     \
  X(ExtendSlice,   kYields | kInRegisters)       /* claims `immediate` bits after it, and gives their end */          \
  X(WriteBits,     kInRegisters)                 /* HeapBits, small; or slice, small, end: `width` bits at a byte */  \
  X(MapGet,        kSimple)                      /* map, key; takes the edge if it is absent */                       \
  X(MapPosition,   kSimple)                      /* map, immediate key; takes the edge unless a flat map has it */    \
  X(Test,          kInRegisters)                 /* takes the edge if the condition's truth is `leaves_if` */         \
  X(Helper,        kYields | kAllocates)         /* calls `helper`, and keeps every register */                       \
  X(PureHelper,    kPure | kYields | kAllocates)                                                                      \
  X(Call,          kYields | kAllocates | kClobbers) /* `callee`; if that is null, the last input, a fun */           \
  X(CallBuiltin,   kYields | kAllocates | kClobbers) /* `helper`, which may call on */                                \
  X(Suspend,       kAllocates | kClobbers)       /* leaves with the Next in `immediate` */                            \
  X(TailCall,      kEnds)                                                                                             \
  X(TailBuiltin,   kEnds)                                                                                             \
  X(Return,        kEnds)                                                                                             \
  X(Goto,          kEnds)                                                                                             \
  X(Switch,        kEnds | kInRegisters)         /* on a word, or with `immediate` on a header; the edge by default */\
  X(Unreachable,   kEnds)

#define CLAUSE_IR_CONDITIONS(X)                                                                                       \
  X(OfKinds)    /* those in `immediate`, which never splits the bitstrings */                                         \
  X(HasKind)    /* an object whose Kind is `immediate` */                                                             \
  X(TupleOf)    /* arity `immediate`, and the second input, if there is one, first */                                 \
  X(FunOf)      /* arity `immediate` */                                                                               \
  X(SameWord)                                                                                                         \
  X(Same)                                                                                                             \
  X(Equal)                                                                                                            \
  X(Less)                                                                                                             \
  X(Below)      /* as unsigned words */                                                                               \
  X(AnyBits)    /* of `immediate`, in the word */                                                                     \
  X(IsMark)     /* none(), or a Result that is no value */                                                            \
  X(FloatLess)                                                                                                        \
  X(Finite)                                                                                                           \
  X(FlagSet)    /* the byte at address `immediate` */                                                                 \
  X(Exhausted)  /* no reductions are left */
// clang-format on

#define CLAUSE_NAME(name, ...) name,
enum class Op : uint8_t { CLAUSE_IR_OPERATIONS(CLAUSE_NAME) };
enum class Condition : uint8_t { CLAUSE_IR_CONDITIONS(CLAUSE_NAME) };
#undef CLAUSE_NAME

inline constexpr uint32_t kArgumentRegisters = 8;  // X registers that a call passes in machine registers
inline constexpr uint8_t kNoPreference = UINT8_MAX;
inline constexpr int64_t kLongestShift = 60;            // that ShiftLeft and ShiftRight do without their builtin
inline constexpr int64_t kMostBits = int64_t{1} << 56;  // more than any size or position, in bits or in elements

// From a tagged pointer to one of the words that it points to.
constexpr int64_t offset_of_word(size_t index, uint64_t tag = Term::kObjectTag) {
  return static_cast<int64_t>(index * sizeof(Term) - tag);
}

// Which word of its object each field is.
inline constexpr size_t kSliceEnd = offsetof(Slice, end) / sizeof(Term);
inline constexpr size_t kSliceStart = offsetof(Slice, start) / sizeof(Term);
inline constexpr size_t kSliceData = offsetof(Slice, data) / sizeof(Term);
inline constexpr size_t kSliceOwner = offsetof(Slice, owner) / sizeof(Term);
inline constexpr size_t kHandleDetail = offsetof(Handle, detail) / sizeof(Term);
inline constexpr size_t kMapKeys = offsetof(FlatMap, keys) / sizeof(Term);
inline constexpr size_t kMapValues = sizeof(FlatMap) / sizeof(Term);
inline constexpr size_t kFunTarget = offsetof(Fun, target) / sizeof(Term);
inline constexpr size_t kFunEnvironment = sizeof(Fun) / sizeof(Term);

struct Block;
struct Node;

template <class T>
using Vector = std::pmr::vector<T>;

struct Edge {
  Block* target = nullptr;
  std::span<Node*> arguments;  // one for each parameter of the target
  std::span<Node*> caught;     // to a handler: class, reason and raw trace
  bool cold = false;
};

// One arm of a Switch.
struct Case {
  uint64_t word;
  Edge* edge;
};

// An operation, and the value that it gives. One type serves every Op, which uses only the fields that its row names.
struct Node {
  bool has(Trait trait) const {
#define CLAUSE_TRAITS(name, traits) traits,
    static constexpr uint8_t kTraits[] = {CLAUSE_IR_OPERATIONS(CLAUSE_TRAITS)};
#undef CLAUSE_TRAITS
    return (kTraits[static_cast<size_t>(op)] & trait) != 0;
  }
  bool is_constant() const { return op == Op::Constant; }
  Term constant() const { return Term::from_bits(static_cast<uint64_t>(immediate)); }

  Op op;
  Condition condition = Condition::OfKinds;  // of a Test
  bool leaves_if = false;                    // of a Test
  bool is_float = false;                     // the value is an unboxed float, not a term
  bool raises = false;                       // on failure; its edge, if any, then leads to a handler
  bool is_movable = false;                   // costly, pure, and reads nothing that changes
  bool may_overflow = false;                 // although both inputs are small
  bool may_be_negative = true;               // the first input
  uint8_t flags = 0;                         // of the bit syntax
  uint8_t width = 0;                         // of a WriteBits
  uint32_t id = 0;                           // only for printing
  Kinds known[2] = {kAnything, kAnything};   // about the first two inputs, at this point
  int64_t immediate = 0;
  std::span<Node*> inputs;
  Edge* edge = nullptr;
  std::span<Case> cases;
  BuiltinFunction helper = nullptr;  // the C++ function that it calls, or falls back on
  const Export* builtin = nullptr;   // to blame for an error
  const Callable* callee = nullptr;
  const Origin* origin = nullptr;  // for stack traces
  Block* owner = nullptr;          // of a parameter, whose index is `immediate`
  Type type;                       // wherever it is in scope

  // Filled in by analyse().
  bool needed = false;
  bool unused = false;                         // needed, but not for its value
  uint8_t preferred_argument = kNoPreference;  // the X register that it is bound for
  uint32_t mark = 0;                           // a walk's own stamp, from Graph::latest_mark
  std::span<Node*> last_uses;                  // values that neither the edge nor what follows needs
  std::span<Node*> last_edge_uses;             // values that only the edge needs
};

inline bool contains(std::span<Node* const> values, const Node* value) {
  return std::ranges::find(values, value) != values.end();
}

struct Block {
  explicit Block(std::pmr::memory_resource* arena) : parameters(arena), nodes(arena), incoming(arena) {}

  uint32_t id = 0;
  bool cold = false;  // not expected to run, so laid out apart
  Vector<Node*> parameters;
  Vector<Node*> nodes;
  Vector<Edge*> incoming;

  // Filled in by analyse().
  std::span<Node*> live_in;   // apart from the parameters
  bool reaches_call = false;  // on a path that is not cold, so a frame is worth keeping
};

// Everything in a graph lives in its arena, and no destructor is run.
class Graph {
public:
  explicit Graph(const Function& compiled) : function(compiled) {}

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return new (arena.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    if (items.empty()) return {};
    auto* stored = static_cast<T*>(arena.allocate(items.size_bytes(), alignof(T)));
    return {stored, std::uninitialized_copy(items.begin(), items.end(), stored)};
  }

  Node* make_node(Op op, std::span<Node* const> inputs = {}) {
    Node* node = make<Node>(op);
    node->id = node_count++;
    node->inputs = copy(inputs);
    return node;
  }

  // Blocks are kept in an order in which only a loop's back edge goes backwards.
  Block* add_block(bool cold) {
    Block* block = blocks.emplace_back(make<Block>(&arena));
    block->id = static_cast<uint32_t>(blocks.size() - 1);
    block->cold = cold;
    return block;
  }

  std::pmr::monotonic_buffer_resource arena{16384};
  const Function& function;
  UsedModules modules;
  std::vector<Block*> blocks;
  uint32_t node_count = 0;
  uint32_t latest_mark = 0;
  bool has_loop = false;
  size_t most_live = 0;  // values at any one time; filled in by analyse()
};

// Drops what is not needed, reserves heap for the Builds, and works out where each value dies.
void analyse(Graph& graph);

std::string name_of(const Callable& callable);  // module:name/arity
std::string print(const Graph& graph);

}  // namespace clause::jit
