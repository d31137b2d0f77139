// bytecode/instruction_set.h: the instructions that a .cbc file holds. This table is the only list of them: the
// encoder, decoder, verifier and disassembler know operand roles, never individual instructions.
//
// The machine has X registers, which carry arguments (x0, x1, ...) and the result (x0) and which every call
// clobbers; Y slots, which survive calls; and float registers, which do not. A function has one fixed number of
// slots, all [] on entry. No instruction builds a frame, reserves heap or counts live registers: each tier works
// that out for itself.
//
// Every instruction also has a source location and a handler. When an instruction raises, control goes to its
// handler (or, without one, to the handler of the caller's call) with the class in x0, the reason in x1 and the raw
// stack trace in x2.
#pragma once

#include <cstdint>

namespace clause::bytecode {

// What an operand is for. The role decides which kinds of operand the verifier accepts.
enum class Role : uint8_t {
  Source,      // an X register, a Y slot or a constant
  Target,      // an X register or Y slot that is written
  Constant,    // a small integer, an atom, [] or a literal
  Atom,        //
  Float,       // a float register
  Label,       // the index of an instruction in this function
  MaybeLabel,  // a Label, or None: the instruction then raises instead of jumping, or cannot fail
  Count,       // an unsigned number
  Function,    // an index into the module's functions
  Import,      // an index into the module's imports
  Lambda,      // an index into the module's lambdas
  Repeat,      // not an operand: the roles after it repeat zero or more times
};

// Whether control can reach the next instruction.
enum class Flow : uint8_t { continues, ends };

// The Count operand of IsType.
enum class TypeTest : uint8_t {
  atom,
  boolean,
  integer,
  floating,
  number,
  list,
  nil,
  cons,
  tuple,
  map,
  binary,
  bitstring,
  function,
  pid,
  port,
  reference,
  native_record,
};

// The Count operand of Fail. The reason is {Kind, Source}, except that if_clause stands alone.
enum class FailureKind : uint8_t { badmatch, case_clause, try_clause, badrecord, if_clause };

// The first operand of each segment of BuildBits. A binary segment whose size is the atom `all` takes the whole
// value. `append` and `private_append` are such segments at the front that a loop is likely to extend again. A
// `string` is a literal bitstring, taken whole. The utf segments ignore size and unit.
enum class SegmentType : uint8_t { integer, floating, binary, append, private_append, string, utf8, utf16, utf32 };

// Bits in the flags operand of bit syntax instructions.
inline constexpr uint32_t kLittleEndian = 1, kSigned = 2, kNativeEndian = 4;

// A test jumps to its label when it does not hold. Sources are read before any target is written.
// clang-format off
#define CLAUSE_INSTRUCTIONS(X) /* name, code on disk, flow, operand roles */                                          \
  X(Move,                1, continues, Source, Target)                                                                \
  X(Swap,                2, continues, Target, Target)                                                                \
  X(Jump,                3, ends,      Label)                                                                         \
  X(Return,              4, ends)                                                                                     \
  /* Calls. The Count is the arity. Apply finds module and function in the two registers after the arguments. */     \
  X(Call,               10, continues, Function)                                                                      \
  X(TailCall,           11, ends,      Function)                                                                      \
  X(CallImport,         12, continues, Import)                                                                        \
  X(TailCallImport,     13, ends,      Import)                                                                        \
  X(CallFun,            14, continues, Count, Source)                                                                 \
  X(TailCallFun,        15, ends,      Count, Source)                                                                 \
  X(Apply,              16, continues, Count)                                                                         \
  X(TailApply,          17, ends,      Count)                                                                         \
  /* A builtin that clobbers no register: operators, guard functions, get/1. */                                       \
  X(Guard,              18, continues, MaybeLabel, Import, Target, Repeat, Source)                                    \
  /* Tests. */                                                                                                        \
  X(IsType,             20, continues, Label, Source, Count)                                                          \
  X(IsLess,             21, continues, Label, Source, Source)                                                         \
  X(IsNotLess,          22, continues, Label, Source, Source)                                                         \
  X(IsEqual,            23, continues, Label, Source, Source)                                                         \
  X(IsNotEqual,         24, continues, Label, Source, Source)                                                         \
  X(IsSame,             25, continues, Label, Source, Source)                                                         \
  X(IsNotSame,          26, continues, Label, Source, Source)                                                         \
  X(HasArity,           27, continues, Label, Source, Count)                                                          \
  X(IsTaggedTuple,      28, continues, Label, Source, Count, Atom)                                                    \
  X(IsFunctionOfArity,  29, continues, Label, Source, Source)                                                         \
  X(SelectValue,        30, ends,      Label, Source, Repeat, Constant, Label)                                        \
  X(SelectArity,        31, ends,      Label, Source, Repeat, Count, Label)                                           \
  /* Lists, tuples and funs. Positions count from zero. SetElement overwrites a tuple that setelement/3 just made. */ \
  X(GetHead,            40, continues, Source, Target)                                                                \
  X(GetTail,            41, continues, Source, Target)                                                                \
  X(GetList,            42, continues, Source, Target, Target)                                                        \
  X(GetElement,         43, continues, Source, Count, Target)                                                         \
  X(SetElement,         44, continues, Source, Count, Source)              /* tuple, position, value */               \
  X(MakeCons,           45, continues, Source, Source, Target)                                                        \
  X(MakeTuple,          46, continues, Target, Repeat, Source)                                                        \
  X(UpdateTuple,        47, continues, Source, Count, Target, Repeat, Count, Source) /* the first Count is arity */   \
  X(MakeFun,            48, continues, Lambda, Target, Repeat, Source)                                                \
  /* Maps. The first Source is known to be a map. UpdateMap needs every key to be present. */                         \
  X(PutMap,             50, continues, Source, Target, Repeat, Source, Source)                                        \
  X(UpdateMap,          51, continues, MaybeLabel, Source, Target, Repeat, Source, Source)                            \
  X(GetMapValues,       52, continues, Label, Source, Repeat, Source, Target)                                         \
  X(HasMapKeys,         53, continues, Label, Source, Repeat, Source)                                                 \
  /* Floats. Loading a term that is no number, and a result that is not finite, raise badarith. */                    \
  X(FloatLoad,          60, continues, Source, Float)                                                                 \
  X(FloatStore,         61, continues, Float, Target)                                                                 \
  X(FloatAdd,           62, continues, Float, Float, Float)                                                           \
  X(FloatSubtract,      63, continues, Float, Float, Float)                                                           \
  X(FloatMultiply,      64, continues, Float, Float, Float)                                                           \
  X(FloatDivide,        65, continues, Float, Float, Float)                                                           \
  X(FloatNegate,        66, continues, Float, Float)                                                                  \
  /* Exceptions. */                                                                                                   \
  X(FunctionClause,     70, ends)                                          /* the arguments are in x0, x1, ... */     \
  X(Fail,               71, ends,      Count, Source)                                                                 \
  X(Reraise,            72, ends,      Source, Source)                     /* raw trace (with its class), reason */   \
  X(RaiseWithClass,     73, continues)                                     /* x0..x2; a bad class sets x0 to badarg */\
  X(BuildStacktrace,    74, continues)                                     /* x0: from raw trace to list */           \
  X(CatchValue,         75, continues)                                     /* x0..x2 to what `catch` gives, in x0 */  \
  /* Receiving. No X register is live across PeekMessage or a wait. A wait jumps to its label when a message */       \
  /* arrives; WaitTimeout continues, with the receive ended, when the time is up. */                                  \
  X(PeekMessage,        80, continues, Label, Target)                                                                 \
  X(SkipMessage,        81, continues)                                                                                \
  X(RemoveMessage,      82, continues)                                                                                \
  X(Wait,               83, ends,      Label)                                                                         \
  X(WaitTimeout,        84, continues, Label, Source)                                                                 \
  X(ReserveMarker,      85, continues, Target)                                                                        \
  X(BindMarker,         86, continues, Source, Source)                     /* marker, reference */                    \
  X(UseMarker,          87, continues, Source)                                                                        \
  X(ClearMarker,        88, continues, Source)                                                                        \
  /* Bit syntax. The first Source is a match context, whose position an instruction advances only if it succeeds. */  \
  /* Without a label, an earlier EnsureBits has shown that the bits are there. */                                     \
  X(StartMatch,        100, continues, MaybeLabel, Source, Target)         /* a bitstring, or already a context */    \
  X(EnsureBits,        101, continues, Label, Source, Count, Count)        /* at least N; the rest divides by unit */ \
  X(EnsureExactBits,   102, continues, Label, Source, Count)                                                          \
  X(MatchInteger,      103, continues, MaybeLabel, Source, Source, Count, Count, Target) /* size, unit, flags */      \
  X(MatchFloat,        104, continues, Label, Source, Source, Count, Count, Target)      /* size, unit, flags */      \
  X(MatchBits,         105, continues, MaybeLabel, Source, Source, Count, Target)        /* size, unit */             \
  X(SkipBits,          106, continues, MaybeLabel, Source, Source, Count)                /* size, unit */             \
  X(MatchUtf,          107, continues, Label, Source, Count, Count, Target)              /* 8, 16 or 32; flags */     \
  X(MatchString,       108, continues, Label, Source, Constant)            /* a literal bitstring */                  \
  X(MatchValue,        109, continues, Label, Source, Count, Count)        /* at most 32 ensured bits; their value */ \
  X(GetRest,           110, continues, Source, Target)                     /* does not advance */                     \
  X(SkipRest,          111, continues, Source)                                                                        \
  X(GetPosition,       112, continues, Source, Target)                                                                \
  X(SetPosition,       113, continues, Source, Source)                                                                \
  X(MakeWritable,      114, continues)                                     /* x0: from size hint to empty binary */   \
  /* Each segment: type, unit, flags, value, size. */                                                                 \
  X(BuildBits,         115, continues, MaybeLabel, Target, Repeat, Count, Count, Count, Source, Source)               \
  /* Native records. A record's identity is its name (this module's), a literal {Module, Name}, or '_' for any. */    \
  X(IsRecord,          120, continues, Label, Source, Atom, Atom)          /* module, name */                         \
  X(IsRecordAccessible,121, continues, Label, Source, Atom)                /* external or auto_local */               \
  X(GetRecordFields,   122, continues, Label, Source, Repeat, Atom, Target)                                           \
  X(GetRecordField,    123, continues, MaybeLabel, Source, Constant, Atom, Target)       /* identity, field */        \
  /* Identity, then the record to update, or [] to create one. */                                                     \
  X(PutRecord,         124, continues, MaybeLabel, Constant, Source, Target, Repeat, Atom, Source)
// clang-format on

enum class Opcode : uint8_t {
#define CLAUSE_OPCODE(name, code, ...) name = (code),
  CLAUSE_INSTRUCTIONS(CLAUSE_OPCODE)
#undef CLAUSE_OPCODE
};

}  // namespace clause::bytecode
