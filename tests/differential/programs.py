"""Seeded generator of Erlang modules that try the JIT, the interpreter and the collector.

Every expression is generated for a sort of value, so that most of a function runs before anything fails. The sorts of
a function's parameters go to driver.erl, which first keeps to them and then does not.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

Scope = list[tuple[str, str]]  # variables and their sorts

SORTS = [*["int"] * 6, *["float"] * 3, "number", "bool", "atom", "bits", "binary", "map", "record", "tuple", "list",
         "any"]
WITHIN = {"number": {"int", "float"}, "bits": {"binary"}, "atom": {"bool"}, "tuple": {"record"}}
POWERS = [7, 8, 16, 27, 28, 29, 31, 32, 53, 56, 58, 59, 59, 60, 60, 60, 61, 63, 64]
FLOATS = ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "-3.75", "1.0e10", "1.0842021724855044e-19",
          "1.0842021724855043e-19", "3.6893488147419103e19", "3.68934881474191e19", "9007199254740992.0",
          "1.152921504606847e18", "1.7976931348623157e308", "5.0e-324", "1.0e-200", "-1.0e200"]
ATOMS = ["a", "b", "c", "ok", "error", "all", "undefined"]
KEYS = ["a", "a", "b", "b", "c", "1", "2", "[]", "1.0", "{k}", "<<1>>", "1152921504606846976"]
FIELDS = {"i": "int", "f": "float", "x": "any", "y": "any"}
RELATIONS = ["<", "=<", ">", ">=", "==", "/=", "=:=", "=/="]
TYPE_TESTS = ["atom", "binary", "bitstring", "boolean", "float", "function", "integer", "list", "map", "number",
              "pid", "port", "reference", "tuple"]
APPENDED = ["", "", ":16", ":12", "/utf8"]
WIDTHS = [0, 1, 3, 4, 7, 8, 8, 8, 9, 12, 16, 16, 24, 32, 40, 48, 55, 56, 57, 59, 60, 61, 64, 72]


@dataclass
class Function:
    name: str
    parameters: list[str]
    result: str


class Generator:
    def __init__(self, module: str, seed: int) -> None:
        self.module = module
        self.random = random.Random(seed)
        self.helpers: list[Function] = []
        self.variable_count = 0
        self.in_guard = False

    def pick(self, *choices: str | Callable[[], str]) -> str:
        choice = self.random.choice(choices)
        return choice if isinstance(choice, str) else choice()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def several(self, fewest: int, most: int, make: Callable[[], str], separator: str = ", ") -> str:
        return separator.join(make() for _ in range(self.random.randint(fewest, most)))

    def sort(self) -> str:
        return self.random.choice(SORTS)

    def sort_in(self, scope: Scope) -> str:
        """Mostly the sort of some variable, so that the compiler cannot work the value out."""
        return self.random.choice(scope)[1] if scope and self.chance(0.7) else self.sort()

    def bind(self, scope: Scope, sort: str) -> str:
        self.variable_count += 1
        scope.append((f"V{self.variable_count}", sort))
        return scope[-1][0]

    def integer(self) -> str:
        if self.chance(0.6):
            return f"({self.random.choice([-7, -2, -1, 0, 0, 1, 1, 2, 3, 4, 5, 8, 10, 127, 128, 255, 1000])})"
        magnitude = 2 ** self.random.choice(POWERS) + self.random.choice([-1, -1, 0, 0, 1])
        return f"({magnitude * self.random.choice([1, 1, -1])})"

    def constant(self, sort: str) -> str:
        choices: dict[str, list[str | Callable[[], str]]] = {
            "int": [self.integer],
            "float": [f"({text})" for text in FLOATS],
            "number": [self.integer, lambda: self.constant("float")],
            "bool": ["true", "false"],
            "atom": [*ATOMS],
            "binary": ["<<>>", "<<1,2,3>>", '<<"abcdefghijklmnop">>', "<<-77:640>>"],
            "bits": ["<<5:3>>", "<<-3:67>>", lambda: self.constant("binary")],
            "map": ["#{}", "#{a => 1, b => 2.0}", "#{a => x, b => [], c => 3, 1 => 2}"],
            "record": ["#r{}", "#r{i = -1, x = a}"],
            "tuple": ["{}", "{ok, 1}", "{a, 2, 3.0}"],
            "list": ["[]", "[1, 2, 3]", "[a, 2.0]"],
            "any": [lambda: self.constant(self.sort())],
        }
        return f"({self.pick(*choices[sort])})"

    def leaf(self, sort: str, scope: Scope) -> str:
        names = [name for name, its in scope if sort in (its, "any") or its in WITHIN.get(sort, ())]
        if not names or self.chance(0.2):
            return self.constant(sort)
        return self.random.choice(names[-4:] if self.chance(0.5) else names)

    def expression(self, sort: str, scope: Scope, depth: int) -> str:
        if self.chance(0.004):
            sort = self.sort()
        if depth <= 0 or self.chance(0.15):
            return self.leaf(sort, scope)
        if not self.in_guard and self.chance(0.3):
            return f"({self.control(sort, scope, depth - 1)})"
        return f"({self.operation(sort, scope, depth - 1)})"

    def operation(self, sort: str, scope: Scope, depth: int) -> str:
        def of(wanted: str) -> str:
            return self.expression(wanted, scope, depth)

        def relation() -> str:
            compared = self.sort_in(scope)
            return f"{of(compared)} {self.pick(*RELATIONS)} {of(self.pick(compared, compared, 'any'))}"

        def shift_count() -> str:
            return self.pick(lambda: str(self.random.choice([-3, 0, 1, 2, 3, 8, 31, 32, 57, 59, 60, 61, 64])),
                             lambda: f"({of('int')} band {self.pick('7', '31', '63')})",
                             lambda: f"({of('int')} rem 70)")

        def index() -> str:
            return self.pick("1", "2", "2", lambda: f"({of('int')} band 3)", lambda: of("int"))

        def key() -> str:
            return self.pick(*KEYS) if self.chance(0.8) else self.leaf("any", scope)

        def field() -> str:
            name = self.pick(*FIELDS)
            return f"{name} = {of(FIELDS[name])}"

        # Those that guards allow, then the rest.
        choices: dict[str, tuple[list[Callable[[], str]], list[Callable[[], str]]]] = {
            "int": ([lambda: f"{of('int')} {self.pick('+', '-', '*')} {of('int')}"] * 4 + [
                lambda: f"{of('int')} {self.pick('band', 'bor', 'bxor')} {of('int')}",
                lambda: f"{of('int')} band {2 ** self.random.choice(POWERS) - 1}",
                lambda: f"{of('int')} {self.pick('div', 'rem')} {self.pick(self.integer, lambda: of('int'))}",
                lambda: f"{of('int')} {self.pick('div', 'rem')} (({of('int')} band 255) + 1)",
                lambda: f"{of('int')} {self.pick('bsl', 'bsr')} {shift_count()}",
                lambda: f"{of('int')} {self.pick('bsl', 'bsr')} {shift_count()}",
                lambda: f"{self.pick('-', 'bnot', 'abs')}({of('int')})",
                lambda: f"{self.pick('trunc', 'round', 'floor', 'ceil')}({of('number')})",
                lambda: self.pick(lambda: f"{self.pick('bit_size', 'byte_size')}({of('bits')})",
                                  lambda: f"map_size({of('map')})", lambda: f"length({of('list')})",
                                  lambda: f"tuple_size({of('tuple')})", lambda: f"{of('record')}#r.i"),
            ], [lambda: f"{self.pick('min', 'max')}({of('int')}, {of('int')})"]),
            "float": ([
                lambda: f"{of('float')} {self.pick('+', '-', '*')} {of('float')}",
                lambda: f"{of('float')} {self.pick('+', '-', '*', '/')} {of('number')}",
                lambda: f"{of('number')} {self.pick('+', '-', '*', '/')} {of('float')}",
                lambda: f"{self.pick('-', 'abs')}({of('float')})",
                lambda: self.pick(lambda: f"float({of('number')})", lambda: f"{of('record')}#r.f",
                                  lambda: f"{of('int')} / {of('int')}"),
            ], [lambda: self.pick(lambda: f"math:sqrt(abs({of('number')}))", lambda: f"math:floor({of('number')})"),
                lambda: f"{self.pick('min', 'max')}({of('float')}, {of('float')})"]),
            "number": ([lambda: of("int"), lambda: of("float"), lambda: f"{self.pick('-', 'abs')}({of('number')})",
                        lambda: f"{of('number')} {self.pick('+', '-', '*')} {of('number')}"],
                       [lambda: f"{self.pick('min', 'max')}({of('number')}, {of('number')})"]),
            "bool": ([relation] * 5 + [
                lambda: f"is_{self.pick(*TYPE_TESTS)}({of('any')})",
                lambda: f"is_{self.pick('integer', 'float', 'binary')}({of(self.pick('number', 'bits'))})",
                lambda: f"{of('bool')} {self.pick('and', 'or', 'xor', 'andalso', 'orelse')} {of('bool')}",
                lambda: self.pick(lambda: f"not {of('bool')}", lambda: f"is_map_key({key()}, {of('map')})",
                                  lambda: f"is_record({of('any')}, r)", lambda: f"is_function({of('any')}, {index()})"),
            ], []),
            "atom": ([lambda: of("bool"), lambda: self.leaf("atom", scope)], []),
            "binary": ([lambda: self.construction(scope, depth, whole_bytes=True)], []),
            "bits": ([lambda: self.construction(scope, depth, whole_bytes=False), lambda: of("binary")], []),
            "map": ([lambda: f"#{{{self.several(1, 4, lambda: key() + ' => ' + of('any'))}}}",
                     lambda: f"{of('map')}#{{{self.several(1, 3, lambda: key() + ' => ' + of('any'))}}}",
                     lambda: f"{of('map')}#{{{self.pick('a', 'b', key)} := {of('any')}}}"],
                    [lambda: f"maps:put({key()}, {of('any')}, {of('map')})"]),
            "record": ([lambda: f"#r{{{field()}}}"], [lambda: f"{of('record')}#r{{{field()}}}"] * 2 + [
                lambda: f"{of('record')}#r{{i = {of('int')}, y = {of('any')}}}"]),
            "tuple": ([lambda: f"{{{self.several(1, 4, lambda: of('any'))}}}",
                       lambda: f"{{{self.pick(*ATOMS)}, {of('any')}}}"],
                      [lambda: f"setelement({index()}, {of('tuple')}, {of('any')})"]),
            "list": ([lambda: f"[{of('any')} | {of('list')}]", lambda: f"[{self.several(1, 3, lambda: of('any'))}]",
                      lambda: f"tl({of('list')})"], [lambda: self.comprehension("list", scope, depth)]),
            "any": ([lambda: of(self.sort_in(scope))] * 8 + [
                lambda: f"element({index()}, {of('tuple')})", lambda: f"hd({of('list')})",
                lambda: f"map_get({key()}, {of('map')})",
            ], [lambda: f"maps:get({key()}, {of('map')}, {of('any')})", lambda: f"maps:find({key()}, {of('map')})"]),
        }
        anywhere, in_bodies = choices[sort]
        if sort in ("binary", "bits"):
            in_bodies = [lambda: self.comprehension(sort, scope, depth)]
            anywhere *= 3
        return self.pick(*anywhere, *([] if self.in_guard else in_bodies))

    def integer_options(self) -> str:
        return self.pick("", "", "/signed", "/little", "/signed-little", "/native")

    def construction(self, scope: Scope, depth: int, whole_bytes: bool) -> str:
        def of(sort: str) -> str:
            return self.expression(sort, scope, depth)

        def segment() -> str:
            widths = [width for width in WIDTHS if width % 8 == 0 or not whole_bytes]
            unit = 8 if whole_bytes else self.random.choice([1, 3])
            return self.pick(
                *[lambda: f"{of('int')}:{self.random.choice(widths)}{self.integer_options()}"] * 5,
                lambda: f"{of('int')}:({of('int')} rem 12)/unit:{unit}",
                lambda: f"{of('number')}:{self.pick('16', '32', '64')}/float{self.pick('', '-little')}",
                lambda: f"({of('int')} band {self.pick('127', '255', '131071')})/{self.pick('utf8', 'utf8', 'utf16')}",
                lambda: f"{of('binary')}/binary" if whole_bytes else f"{of('bits')}/bits",
                lambda: f"{of('binary')}:({of('int')} rem 4)/binary",
                '"ab"')

        start = f"{of('binary' if whole_bytes else 'bits')}/{self.pick('binary', 'bits')}, " if self.chance(0.5) else ""
        return f"<<{start}{self.several(1, 3, segment)}>>"

    def comprehension(self, sort: str, scope: Scope, depth: int) -> str:
        inner = list(scope)
        if self.chance(0.5):
            element = self.bind(inner, "any" if sort == "list" else "int")
            source = f"{element} <- {self.expression('list', scope, depth)}"
        else:
            width = self.pick("8", "13", "32", "64")
            source = f"<<{self.bind(inner, 'int')}:{width}{self.integer_options()}>> <= {self.leaf('bits', scope)}"
        if self.chance(0.4):
            source += f", {self.expression('bool', inner, 1)}"
        if sort == "list":
            return f"[{self.expression('any', inner, min(depth, 1))} || {source}]"
        return f"<< <<{self.expression('int', inner, 1)}:{self.pick('8', '16', '24')}>> || {source}>>"

    def guard(self, scope: Scope) -> str:
        self.in_guard = True
        depth = self.random.randint(1, 3)
        text = self.several(1, 2, lambda: self.expression("bool", scope, depth), self.pick(", ", "; "))
        self.in_guard = False
        return text

    def bits_segments(self, scope: Scope, outer: Scope) -> str:
        sizes = [name for name, sort in outer if sort == "int"] + ["2"]

        def segment() -> str:
            return self.pick(
                *[lambda: f"{self.bind(scope, 'int')}:{self.random.choice(WIDTHS)}{self.integer_options()}"] * 6,
                lambda: f"{self.pick('0', '1', '97', '255')}:{self.pick('1', '8', '8', '16')}",
                lambda: f"_:{self.pick(*sizes)}{self.pick('', '/binary', '/unit:3')}",
                lambda: f"{self.bind(scope, 'int')}:{self.pick(*sizes)}{self.integer_options()}",
                lambda: f"{self.bind(scope, 'int')}:({self.leaf('int', outer)} band 15)",
                lambda: f"{self.bind(scope, 'binary')}:{self.pick(*sizes)}/binary",
                lambda: f"{self.bind(scope, 'float')}:{self.pick('32', '64')}/float",
                lambda: f"{self.bind(scope, 'int')}/{self.pick('utf8', 'utf8', 'utf16')}",
                lambda: self.pick('"a"', '"abc"', '"abcdefghij"'))

        return self.several(1, 3, segment)

    def bits_pattern(self, scope: Scope, outer: Scope) -> str:
        segments = self.bits_segments(scope, outer)
        rest = self.pick("", ", _/bits", ", _/binary", ", _/binary-unit:3",
                         lambda: f", {self.bind(scope, 'bits')}/bits", lambda: f", {self.bind(scope, 'bits')}/bits",
                         lambda: f", {self.bind(scope, 'binary')}/binary")
        return f"<<{segments}{rest}>>"

    def pattern(self, sort: str, scope: Scope, outer: Scope) -> str:
        """Adds its variables to `scope`, and takes sizes from `outer`."""
        def part() -> str:
            return self.pick("_", *[lambda: self.bind(scope, "any")] * 3,
                             lambda: self.pattern(self.sort(), scope, outer))

        if sort in ("bits", "binary"):
            return self.bits_pattern(scope, outer)
        if sort == "map":
            return f"#{{{self.several(1, 2, lambda: self.pick(*KEYS) + ' := ' + part())}}}"
        if sort == "record":
            return f"#r{{i = {self.bind(scope, 'int')}, f = {self.bind(scope, 'float')}, x = {part()}}}"
        if sort == "tuple":
            return self.pick(lambda: f"{{{self.several(0, 5, part)}}}", lambda: f"{{{self.pick(*ATOMS)}, {part()}}}")
        if sort == "list":
            return self.pick("[]", lambda: f"[{part()}]", lambda: f"[{part()} | {self.bind(scope, 'list')}]")
        return self.pattern(self.sort(), scope, outer) if sort == "any" else self.constant(sort)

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

    def call(self, sort: str, scope: Scope, depth: int) -> str:
        fitting = [one for one in self.helpers if sort in (one.result, "any") or one.result in WITHIN.get(sort, ())]
        if not fitting:
            return self.leaf(sort, scope)
        callee = self.random.choice(fitting)
        arguments = ", ".join(self.expression(one, scope, min(depth, 1)) for one in callee.parameters)
        arity = len(callee.parameters)
        target = self.pick(*[callee.name] * 5, f"?MODULE:{callee.name}", f"(id(?MODULE)):{callee.name}",
                           f"(id(fun {callee.name}/{arity}))", f"(id(fun ?MODULE:{callee.name}/{arity}))")
        return f"{target}({arguments})"

    def control(self, sort: str, scope: Scope, depth: int) -> str:
        def same() -> str:
            return self.expression(sort, scope, depth)

        def closure() -> str:
            inner = list(scope)
            return f"fun({self.bind(inner, sort)}) ->\n{self.expression(sort, inner, depth)} end"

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
            lambda: f"try\n{same()}\nafter put(seen, {self.leaf('any', scope)}) end",
            lambda: self.pick(lambda: f"(id({closure()}))({same()})", lambda: f"twice({closure()}, {same()})"),
            lambda: self.receive(sort, scope, depth))

    def failing(self, sort: str, scope: Scope, depth: int) -> str:
        """Calls what the compiler knows will never return, and so may follow with anything."""
        inner = list(scope)
        call = f"{self.pick('fail', 'fail', 'throw')}({self.leaf(sort, scope)})"
        return self.pick(f"catch {call}", f"try {call} catch {self.bind(inner, sort)} -> "
                         f"{self.expression(sort, inner, depth)} end", f"if {self.guard(scope)} -> {call}; true -> "
                         f"{self.expression(sort, scope, depth)} end")

    def receive(self, sort: str, scope: Scope, depth: int) -> str:
        inner = list(scope)
        sent = self.sort()
        name = self.bind(inner, sent)
        return (f"begin self() ! {{sent, {self.expression(sent, scope, depth)}}},\nreceive {{sent, {name}}} ->\n"
                f"{self.expression(sort, inner, depth)}{self.pick('', ' after 0 -> error(lost)')} end end")

    def statement(self, scope: Scope, notes: list[str]) -> str:
        """Binds a variable. Most statements survive a failure, which they add to the notes."""
        sort = self.sort_in(scope)
        value = self.expression(sort, scope, self.random.randint(1, 3))
        if self.chance(0.25):
            return f"{self.bind(scope, sort)} = {value}"
        fallback = self.leaf(sort, scope)
        if self.chance(0.5):
            return f"{self.bind(scope, sort)} = try\n{value}\ncatch _:_ -> {fallback} end"
        kind, reason, trace, note = (self.bind([], "any") for _ in range(4))
        notes.append(note)
        return (f"{{{self.bind(scope, sort)}, {note}}} = try {{\n{value}, fine}}\ncatch {kind}:{reason}:{trace} -> "
                f"{{{fallback}, {{{kind}, {reason}, driver:places({trace})}}}} end")

    def helper(self) -> str:
        """A function that is small enough to be inlined."""
        arity = self.random.choice([1, 1, 2, 2, 2, 3, 10])
        function = Function(f"h{len(self.helpers)}", [self.sort() for _ in range(arity)], self.sort())
        function.parameters[0] = self.pick(function.result, self.sort)

        def clause(is_last: bool) -> str:
            scope: Scope = []
            heads = [self.bind(scope, sort) for sort in function.parameters]
            guard = ""
            if not is_last and self.chance(0.5):
                scope.pop()
                heads[-1] = self.pattern(function.parameters[-1], scope, [])
            elif not is_last:
                guard = f" when {self.guard(scope)}"
            body = self.expression(function.result, scope, self.random.randint(1, 2))
            return f"{function.name}({', '.join(heads)}){guard} ->\n{body}"

        clauses = [clause(False) for _ in range(self.random.choice([0, 0, 1, 2]))] + [clause(self.chance(0.95))]
        self.helpers.append(function)
        return ";\n".join(clauses) + ".\n"

    def straight(self, name: str, sorts: list[str]) -> str:
        scope: Scope = []
        notes: list[str] = []
        head = ", ".join(self.bind(scope, sort) for sort in sorts)
        statements = [self.statement(scope, notes) for _ in range(self.random.choice([1, 2, 3, 5, 9]))]
        kept = [variable for index, (variable, _) in enumerate(scope) if index >= len(sorts) or self.chance(0.4)]
        return f"{name}({head}) ->\n" + ",\n".join(statements) + f",\n{{{', '.join(kept + notes)}}}.\n"

    def loop(self, name: str, sorts: list[str]) -> str:
        """Calls itself a few times with its parameters changed or shuffled, in tail position or not."""
        scope: Scope = []
        head = ", ".join(self.bind(scope, sort) for sort in sorts)
        body = self.statement(scope, [])
        arguments = ", ".join(self.expression(sort, scope, self.random.choice([0, 0, 1, 2])) for sort in sorts)
        again = f"{name}_loop({arguments}, N - 1)"
        if self.chance(0.3):
            again = f"[{self.leaf('any', scope)}, {again} | {self.leaf('any', scope)}]"
        return (f"{name}({head}) -> {name}_loop({head}, 3).\n{name}_loop({head}, 0) -> {{{head}}};\n"
                f"{name}_loop({head}, N) ->\n{body},\n{again}.\n")

    def scan(self, name: str, sorts: list[str]) -> str:
        """Walks a bitstring, with the match context and a growing binary among its parameters."""
        def clause() -> str:
            scope: Scope = []
            head = ", ".join(self.bind(scope, sort) for sort in sorts[1:])
            outer = list(scope)
            first = self.pick(lambda: f"{self.bind(scope, 'int')}:{self.pick('8', '8', '5', '16/little', '64/signed')}",
                              lambda: f"{self.bind(scope, 'int')}/utf8", "$a")
            pattern = self.bits_segments(scope, []) + ", " if self.chance(0.4) else ""
            guard = f" when {self.guard(scope)}" if self.chance(0.3) else ""
            added = self.several(1, 3, lambda: self.expression("int", scope, 1) + self.pick(*APPENDED))
            out = self.pick("Out", *[f"<<Out/bits, {added}>>"] * 3)
            # Only the last parameter changes, and not by its own value, so nothing grows without bound.
            kept = [variable for variable, _ in outer[:-1]]
            changed = self.expression(sorts[-1], [one for one in scope if one != outer[-1]], 2)
            again = f"{name}_scan(Rest, {out}, {', '.join(kept + [changed])})"
            body = self.pick(again, again, f"[{self.pick('Out', 'Rest', 'byte_size(Rest)')} | {again}]")
            return f"{name}_scan(<<{first}, {pattern}Rest/bits>>, Out, {head}){guard} ->\n{body};\n"

        others = ", ".join(f"P{index}" for index in range(1, len(sorts)))
        return (f"{name}(Bits, {others}) -> {name}_scan(Bits, <<>>, {others}).\n{self.several(1, 4, clause, '')}"
                f"{name}_scan(Rest, Out, {others}) -> {{Rest, Out, {others}}}.\n")

    def crowded(self, name: str) -> str:
        """Keeps more integers and floats alive than there are registers, across branches and calls."""
        scope: Scope = [("I", "int"), ("J", "int"), ("F", "float"), ("G", "float")]
        guard = self.pick("", " when is_float(F), is_float(G)", " when is_integer(I), is_float(F)")
        lines = []
        for _ in range(self.random.choice([12, 20, 35, 75])):
            sort = self.pick("int", "float", "float")
            left, right = self.leaf(sort, scope), self.leaf(sort, scope)
            value = self.pick(*[f"{left} {self.pick('+', '-')} {right}"] * 8, f"{left} * {self.pick('3', '-1')}",
                              f"if {left} < {right} -> {left} + {right}; true -> {self.leaf(sort, scope)} end",
                              lambda: f"try {self.expression(sort, scope, 1)} catch _:_ -> {left} end")
            lines.append(f"{self.bind(scope, sort)} = {value},\n")
        lines += [self.statement(scope, []) + ",\n" for _ in range(self.random.randint(0, 2))]
        self.random.shuffle(scope)
        result = self.pick(f"{{{', '.join(one for one, _ in scope)}}}", " + ".join(one for one, _ in scope))
        return f"{name}(I, J, F, G){guard} ->\n{''.join(lines)}{result}.\n"

    def ranged(self, name: str) -> str:
        """Narrows its integers, then computes near the limits, where a wrong range would drop an overflow check."""
        scope: Scope = []
        lines = []
        for parameter in "IJ":
            limit = 2 ** self.random.choice(POWERS)
            narrowed = self.pick(f"{parameter} band {limit - 1}", f"{parameter} rem {limit + 1}",
                                 f"({parameter} band {limit - 1}) - {limit // 2}",
                                 f"if is_integer({parameter}), {parameter} >= {-limit}, {parameter} < {limit} -> "
                                 f"{parameter}; true -> {self.integer()} end")
            lines.append(f"{self.bind(scope, 'int')} = {narrowed},\n")
        for _ in range(self.random.randint(3, 10)):
            left, right, third = (self.leaf("int", scope) for _ in range(3))
            divisor = self.pick(f"({right} bor 1)", f"(abs({right}) + 1)")
            value = self.pick(*[f"{left} {self.pick('+', '-', '*', 'band', 'bor', 'bxor')} {right}"] * 4,
                              f"{left} {self.pick('div', 'rem')} {divisor}",
                              f"{left} {self.pick('bsl', 'bsr')} {self.pick('1', '4', '30', f'({right} band 63)')}",
                              f"{self.pick('-', 'bnot', 'abs')}({left})", f"{self.pick('min', 'max')}({left}, {right})",
                              f"if {left} {self.pick(*RELATIONS)} {right} -> {left} - {third}; true -> {right} + 1 end")
            lines.append(f"{self.bind(scope, 'int')} = {value},\n")
        return f"{name}(I, J) ->\n{''.join(lines)}{{{', '.join(one for one, _ in scope)}}}.\n"

    def program(self, size: int) -> str:
        # Without the compiler's own analyses, more is left for the JIT to work out.
        options = self.pick("", "", ", no_type_opt", ", no_copt, no_type_opt")
        parts = [f"-module({self.module}).\n-compile([export_all, nowarn_export_all{options}]).\n"
                 "-record(r, {i = 0, f = 1.5, x, y = []}).\nid(X) -> X.\ntwice(F, X) -> F(F(X)).\n"
                 "fail(X) -> throw(X).\n"]
        parts += [self.helper() for _ in range(size)]
        cases = [(one.name, one.parameters) for one in self.helpers]
        for number in range(size):
            sorts = [self.sort() for _ in range(self.random.choice([1, 2, 2, 3, 3, 4, 6, 9, 12, 18]))]
            if self.chance(0.3):
                theme = self.pick("int", "float", "bits")
                sorts = [self.pick(theme, theme, theme, sort) for sort in sorts]
            shape = self.random.choice([self.straight] * 6 + [self.loop] * 3 + [self.scan] * 2)
            if shape == self.scan:
                sorts = ["bits", *sorts[:9]]
            if self.chance(0.1):
                sorts = ["int", "int", "float", "float"]
                parts.append(self.crowded(f"f{number}"))
            elif self.chance(0.2):
                sorts = ["int", "int"]
                parts.append(self.ranged(f"f{number}"))
            else:
                parts.append(shape(f"f{number}", sorts))
            cases.append((f"f{number}", sorts))
        listed = ",\n".join(f"{{{name}, [{', '.join(sorts)}]}}" for name, sorts in cases)
        return "\n".join(parts) + f"\ncases() -> [{listed}].\n"


def generate(module: str, seed: int, size: int) -> str:
    """The source of a module with `size` small functions and as many larger ones."""
    return Generator(module, seed).program(size)
