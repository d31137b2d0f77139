"""Expressions that branch, call, raise or receive, and the small functions that they call."""

from dataclasses import dataclass

from .operations import Operations
from .values import Scope, fits

MOST_HELPERS = 4


@dataclass
class Helper:
    name: str
    parameters: list[str]
    result: str
    source: str = ""  # empty while it is being made, so that none calls itself


class Control(Operations):
    def __init__(self, seed: int, release: int) -> None:
        super().__init__(seed, release)
        self.helpers: list[Helper] = []

    def control(self, sort: str, scope: Scope, depth: int) -> str:
        def same() -> str:
            return self.expression(sort, scope, depth)

        def bounded() -> str:
            name = self.bind(inner := list(scope), "int")
            return (f"case {self.expression('int', scope, depth)} of {name} when is_integer({name}), "
                    f"{name} >= {self.integer()}, {name} {self.pick('<', '=<')} {self.integer()} ->\n"
                    f"{self.expression(sort, inner, depth + 1)};\n_ -> {self.leaf(sort, scope)} end")

        def raising() -> str:
            raised = f"{self.pick('throw', 'error', 'exit')}({self.leaf('any', scope)})"
            return f"if {self.guard(scope)} -> {same()};\n{self.guard(scope)} -> {raised};\ntrue -> {same()} end"

        return self.pick(
            *[lambda: self.call(sort, scope, depth)] * 6, *[lambda: self.case(sort, scope, depth)] * 3,
            bounded, raising,
            *[lambda: f"if {self.guard(scope)} ->\n{same()};\ntrue ->\n{same()} end"] * 2,
            lambda: self.pick(lambda: f"id({same()})", lambda: self.failing(sort, scope, depth)),
            lambda: f"try\n{same()}\ncatch {self.pick('_', 'error', 'throw')}:_ -> {same()} end",
            *[lambda: self.handling(sort, scope, depth)] * 2, *[lambda: self.closure(sort, scope, depth)] * 2,
            lambda: self.receive(sort, scope, depth), lambda: self.match(sort, scope, depth),
            *self.since(29, lambda: self.native_record(sort, scope, depth)))

    def case(self, sort: str, scope: Scope, depth: int) -> str:
        matched = self.sort_in(scope)
        many = matched in ("int", "atom", "any") and self.chance(0.3)

        def clause() -> str:
            inner = list(scope)
            is_dense = many and matched == "int" and self.chance(0.9)
            head = str(self.random.randint(-2, 12)) if is_dense else self.pattern(matched, inner, scope)
            guard = f" when {self.guard(inner)}" if self.chance(0.2) else ""
            return f"{head}{guard} ->\n{self.expression(sort, inner, 0 if many else depth)}"

        clauses = self.several(5, 9, clause, ";\n") if many else self.several(1, 3, clause, ";\n")
        default = f";\n_ -> {self.expression(sort, scope, depth)}" if self.chance(0.95) else ""
        return f"case {self.expression(matched, scope, depth)} of\n{clauses}{default}\nend"

    def match(self, sort: str, scope: Scope, depth: int) -> str:
        inner = list(scope)
        matched = self.sort_in(scope)
        value = self.expression(matched, scope, depth)
        head, body = self.pattern(matched, inner, scope), self.expression(sort, inner, depth)
        if self.release >= 27 and self.chance(0.7):
            return f"maybe {head} ?= {value},\n{body}\nelse _ -> {self.leaf(sort, scope)} end"
        return f"begin {head} = {value},\n{body} end"

    def native_record(self, sort: str, scope: Scope, depth: int) -> str:
        inner = list(scope)
        value = self.expression(sort, scope, depth)
        made = self.pick(f"#n{{x = {value}}}", f"#n{{i = {self.leaf('int', scope)}, x = {value}}}",
                         f"#m{{x = {value}}}", lambda: self.leaf("any", scope))
        record = f"({self.pick('', 'id', '?MODULE:id')}({made}))"
        return self.pick(f"{record}#{self.pick('n', '_')}.x", f"({record}#n{{i = {self.leaf('int', scope)}}})#n.x",
                         lambda: f"case {record} of #n{{i = {self.bind(inner, 'int')}, x = {self.bind(inner, sort)}}} "
                                 f"->\n{self.expression(sort, inner, depth)};\n_ -> {self.leaf(sort, scope)} end")

    def call(self, sort: str, scope: Scope, depth: int) -> str:
        fitting = [one for one in self.helpers if one.source and fits(one.result, sort)]
        if len(self.helpers) < MOST_HELPERS and (not fitting or self.chance(0.3)):
            fitting = [self.helper(sort)]
        if not fitting:
            return self.leaf(sort, scope)
        callee = self.random.choice(fitting)
        arguments = ", ".join(self.expression(one, scope, min(depth, 1)) for one in callee.parameters)
        arity = len(callee.parameters)
        target = self.pick(*[callee.name] * 5, f"?MODULE:{callee.name}", f"(id(?MODULE)):{callee.name}",
                           f"(id(fun {callee.name}/{arity}))", f"(id(fun ?MODULE:{callee.name}/{arity}))")
        if self.chance(0.1):
            return self.pick(f"apply(?MODULE, id({callee.name}), id([{arguments}]))",
                             f"apply(id(fun {callee.name}/{arity}), id([{arguments}]))")
        return f"{target}({arguments})"

    def helper(self, result: str) -> Helper:
        """A function that is small enough to be inlined."""
        arity = self.random.choice([1, 1, 2, 2, 2, 3, 10])
        function = Helper(f"h{len(self.helpers)}", [self.sort() for _ in range(arity)], result)
        function.parameters[0] = self.pick(result, self.sort)
        self.helpers.append(function)

        def clause(is_last: bool) -> str:
            scope: Scope = []
            heads = [self.bind(scope, sort) for sort in function.parameters]
            guard = ""
            if not is_last and self.chance(0.5):
                scope.pop()
                heads[-1] = self.pattern(function.parameters[-1], scope, [])
            elif not is_last:
                guard = f" when {self.guard(scope)}"
            body = self.expression(result, scope, self.random.randint(1, 2))
            return f"{function.name}({', '.join(heads)}){guard} ->\n{body}"

        clauses = [clause(False) for _ in range(self.random.choice([0, 0, 1, 2]))] + [clause(self.chance(0.95))]
        function.source = ";\n".join(clauses) + ".\n"
        return function

    def closure(self, sort: str, scope: Scope, depth: int) -> str:
        """Makes a fun and calls it. No fun is a result, since each VM encodes its own."""
        def fun(*parameters: str) -> str:
            inner = list(scope)
            head = ", ".join(self.bind(inner, one) for one in parameters)
            guard = f" when {self.guard(inner)}" if self.chance(0.1) else ""
            return f"fun({head}){guard} ->\n{self.expression(sort, inner, depth)} end"

        def recursive() -> str:
            inner = list(scope)
            name, count, last = self.bind([], "any"), self.bind(inner, "int"), self.bind(inner, sort)
            return (f"(fun {name}(0, {last}) -> {last};\n{name}({count}, {last}) -> "
                    f"{name}({count} - 1, {self.expression(sort, inner, 1)}) end)(2, {start})")

        start = self.expression(sort, scope, depth)
        other = self.pick("fun id/1", "fun twice/2", "a")
        return self.pick(
            lambda: f"(id({fun(sort)}))({start})", lambda: f"twice({fun(sort)}, {start})", recursive,
            lambda: f"(if {self.guard(scope)} -> {fun(sort)};\ntrue -> {fun(sort)} end)({start})",
            lambda: f"lists:{self.pick('foldl', 'foldr')}({fun('int', sort)}, {start}, [1, {self.leaf('int', scope)}])",
            # The trace is dropped, since OTP's JIT lists the caller twice in it.
            lambda: f"try (if {self.guard(scope)} -> {fun(sort)};\ntrue -> {other} end)({start})\n"
                    f"catch error:{{badarity, _}} -> put(seen, badarity), {self.leaf(sort, scope)};\n"
                    f"error:{{badfun, a}} -> {self.leaf(sort, scope)} end")

    def handling(self, sort: str, scope: Scope, depth: int) -> str:
        """The other forms of `try`: with clauses, with `after`, and with a handler that raises again."""
        inner, handler = list(scope), list(scope)
        tried = self.expression(sort, scope, depth)
        kind, reason, trace = self.bind(handler, "atom"), self.bind(handler, "any"), self.bind([], "any")
        after = f"after put(seen, {self.leaf('any', scope)})"
        return self.pick(
            f"try\n{tried}\n{after} end",
            lambda: f"try\n{tried}\nof {self.bind(inner, sort)} when {self.guard(inner)} ->\n"
                    f"{self.expression(sort, inner, depth)}{self.pick('', '; _ -> ' + self.leaf(sort, scope))}\n"
                    f"catch {kind}:{reason} -> {self.expression(sort, handler, depth)} {self.pick('', after)} end",
            lambda: f"try\n{tried}\ncatch {kind}:{reason}:{trace} ->\n"
                    f"erlang:raise({self.pick(kind, 'exit', 'throw')}, {self.leaf('any', handler)}, {trace}) end",
            lambda: f"case catch {{fine, {tried}}} of {{fine, {self.bind(inner, sort)}}} ->\n"
                    f"{self.expression(sort, inner, depth)};\n_ -> {self.leaf(sort, scope)} end")

    def failing(self, sort: str, scope: Scope, depth: int) -> str:
        """Calls what the compiler knows will never return, and so may follow with anything."""
        inner = list(scope)
        call = f"{self.pick('fail', 'fail', 'throw')}({self.leaf(sort, scope)})"
        return self.pick(f"catch {call}", f"try {call} catch {self.bind(inner, sort)} -> "
                         f"{self.expression(sort, inner, depth)} end", f"if {self.guard(scope)} -> {call}; true -> "
                         f"{self.expression(sort, scope, depth)} end")

    def receive(self, sort: str, scope: Scope, depth: int) -> str:
        """Takes every message that it causes, before anything can fail."""
        inner = list(scope)
        sent = self.sort_in(scope)
        value = self.expression(sent, scope, depth)
        tag, parent, name = self.bind([], "any"), self.bind([], "any"), self.bind(inner, sent)
        body = self.expression(sort, inner, depth)
        kept = self.leaf("any", scope)
        return self.pick(
            f"begin self() ! {{sent, {value}}},\nreceive {{sent, {name}}} ->\n{body} after 0 -> error(lost) end end",
            # The compiler marks the mailbox where a reference is made.
            f"begin {tag} = make_ref(), self() ! {{{tag}, {value}}},\nreceive {{{tag}, {name}}} ->\n{body} end end",
            # One message is passed over.
            lambda: f"begin self() ! {{sent, {value}}}, self() ! last, receive last -> ok end,\n"
                    f"receive {{sent, {name}}} when {self.guard(inner)} ->\n{body}\n"
                    f"after 0 -> receive {{sent, _}} -> {self.leaf(sort, scope)} end end end",
            # The process waits, with its values in a frame.
            f"begin {parent} = self(), {tag} = {value}, spawn(fun() -> {parent} ! {{late, {tag}, {kept}}} end),\n"
            f"receive {{late, {name}, _}} ->\n{body}{self.pick('', ' after 60000 -> error(lost)')} end end")
