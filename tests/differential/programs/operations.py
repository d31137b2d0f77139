"""Expressions made of operators, builtins, constructors and comprehensions, and the guards among them."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from .patterns import UNICODE, WIDTHS, Patterns
from .values import ATOMS, KEYS, POWERS, Scope

FIELDS = {"i": "int", "f": "float", "x": "any", "y": "any"}
RELATIONS = ["<", "=<", ">", ">=", "==", "/=", "=:=", "=/="]
TYPE_TESTS = ["atom", "binary", "bitstring", "boolean", "float", "function", "integer", "list", "map", "number",
              "pid", "port", "reference", "tuple"]
MATH = ["floor", "ceil", "sqrt", "log", "exp"]


class Operations(Patterns, ABC):
    in_guard = False

    @abstractmethod
    def control(self, sort: str, scope: Scope, depth: int) -> str:
        """An expression that branches, calls or raises."""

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
                lambda: f"{self.pick('-', '-', '+', 'bnot', 'bnot', 'abs', 'abs')}({of('int')})",
                lambda: f"{self.pick('trunc', 'round', 'floor', 'ceil')}({of('number')})",
                lambda: self.pick(lambda: f"{self.pick('bit_size', 'byte_size')}({of('bits')})",
                                  lambda: f"map_size({of('map')})", lambda: f"length({of('list')})",
                                  lambda: f"tuple_size({of('tuple')})", lambda: f"{of('record')}#r.i",
                                  lambda: f"size({of(self.pick('tuple', 'bits'))})"),
            ], [lambda: f"{self.pick('min', 'max')}({of('int')}, {of('int')})"]),
            "float": ([
                lambda: f"{of('float')} {self.pick('+', '-', '*')} {of('float')}",
                lambda: f"{of('float')} {self.pick('+', '-', '*', '/')} {of('number')}",
                lambda: f"{of('number')} {self.pick('+', '-', '*', '/')} {of('float')}",
                lambda: f"{self.pick('-', 'abs')}({of('float')})",
                lambda: self.pick(lambda: f"float({of('number')})", lambda: f"{of('record')}#r.f",
                                  lambda: f"{of('int')} / {of('int')}"),
            ], [lambda: self.pick(lambda: f"math:sqrt(abs({of('number')}))",
                                  lambda: f"math:{self.pick(*MATH)}({of('number')})",
                                  lambda: f"math:{self.pick('pow', 'fmod')}({of('number')}, {of('number')})"),
                lambda: f"{self.pick('min', 'max')}({of('float')}, {of('float')})"]),
            "number": ([lambda: of("int"), lambda: of("float"), lambda: f"{self.pick('-', '+', 'abs')}({of('number')})",
                        lambda: f"{of('number')} {self.pick('+', '-', '*')} {of('number')}"],
                       [lambda: f"{self.pick('min', 'max')}({of('number')}, {of('number')})"]),
            "bool": ([relation] * 5 + [
                lambda: f"is_{self.pick(*TYPE_TESTS)}({of('any')})",
                lambda: f"is_{self.pick('integer', 'float', 'binary')}({of(self.pick('number', 'bits'))})",
                lambda: f"{of('bool')} {self.pick('and', 'or', 'xor', 'andalso', 'orelse')} {of('bool')}",
                lambda: self.pick(lambda: f"not {of('bool')}", lambda: f"is_map_key({key()}, {of('map')})",
                                  lambda: f"is_record({of('any')}, r)", lambda: f"is_function({of('any')}, {index()})"),
                *self.since(29, lambda: f"is_integer({of('number')}, {of('int')}, {of('int')})"),
            ], [lambda: self.pick(lambda: f"maps:is_key({key()}, {of('map')})",
                                  lambda: f"lists:member({of('any')}, {of('list')})")]),
            "atom": ([lambda: of("bool"), lambda: self.leaf("atom", scope)], []),
            "binary": ([lambda: self.construction(scope, depth, whole_bytes=True)] * 3 + [
                lambda: f"binary_part({of('binary')}, {index()}, {index()})"], []),
            "bits": ([lambda: self.construction(scope, depth, whole_bytes=False), lambda: of("binary")], []),
            "map": ([lambda: f"#{{{self.several(1, 4, lambda: key() + ' => ' + of('any'))}}}",
                     lambda: f"{of('map')}#{{{self.several(1, 3, lambda: key() + ' => ' + of('any'))}}}",
                     lambda: f"{of('map')}#{{{self.pick('a', 'b', key)} := {of('any')}}}"],
                    [lambda: f"maps:put({key()}, {of('any')}, {of('map')})",
                     lambda: self.pick(lambda: f"maps:remove({key()}, {of('map')})",
                                       lambda: f"maps:merge({of('map')}, {of('map')})",
                                       lambda: f"maps:update({key()}, {of('any')}, {of('map')})"),
                     *self.since(26, lambda: self.comprehension("map", scope, depth))]),
            "record": ([lambda: f"#r{{{field()}}}"], [lambda: f"{of('record')}#r{{{field()}}}"] * 2 + [
                lambda: f"{of('record')}#r{{i = {of('int')}, y = {of('any')}}}"]),
            "tuple": ([lambda: f"{{{self.several(1, 4, lambda: of('any'))}}}",
                       lambda: f"{{{self.pick(*ATOMS)}, {of('any')}}}"],
                      [lambda: f"setelement({index()}, {of('tuple')}, {of('any')})"]),
            "list": ([lambda: f"[{of('any')} | {of('list')}]", lambda: f"[{self.several(1, 3, lambda: of('any'))}]",
                      lambda: f"tl({of('list')})"],
                     [lambda: self.comprehension("list", scope, depth),
                      lambda: self.pick(lambda: f"{of('list')} {self.pick('++', '--')} {of('list')}",
                                        lambda: f"lists:reverse({of('list')})")]),
            "any": ([lambda: of(self.sort_in(scope))] * 8 + [
                lambda: f"element({index()}, {of('tuple')})", lambda: f"hd({of('list')})",
                lambda: f"map_get({key()}, {of('map')})",
            ], [lambda: f"maps:get({key()}, {of('map')}, {of('any')})", lambda: f"maps:find({key()}, {of('map')})",
                lambda: self.pick(lambda: f"maps:get({key()}, {of('map')})", "get(seen)")]),
        }
        anywhere, in_bodies = choices[sort]
        if sort in ("binary", "bits"):
            in_bodies = [lambda: self.comprehension(sort, scope, depth)]
            anywhere *= 3
        return self.pick(*anywhere, *([] if self.in_guard else in_bodies))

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
                lambda: f"({of('int')} band {self.pick('127', '255', '131071')})/{self.pick(*UNICODE)}",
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
        if self.release >= 28 and self.chance(0.2):
            strict = f"{self.pattern(self.sort(), inner, [])} {self.pick('<-', '<:-')} {self.leaf('list', scope)}"
            source += f"{self.pick(', ', ' && ')}{strict}"
        if self.chance(0.4):
            source += f", {self.expression('bool', inner, 1)}"
        if sort == "list":
            return f"[{self.expression('any', inner, min(depth, 1))} || {source}]"
        if sort == "map":
            return f"#{{{self.leaf('int', inner)} => {self.expression('any', inner, 1)} || {source}}}"
        return f"<< <<{self.expression('int', inner, 1)}:{self.pick('8', '16', '24')}>> || {source}>>"

    def guard(self, scope: Scope) -> str:
        self.in_guard = True
        depth = self.random.randint(1, 3)
        text = self.several(1, 2, lambda: self.expression("bool", scope, depth), self.pick(", ", "; "))
        self.in_guard = False
        return text
