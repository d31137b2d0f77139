"""Patterns, those of the bit syntax among them."""

from .values import ATOMS, KEYS, Scope, Values

WIDTHS = [0, 1, 3, 4, 7, 8, 8, 8, 9, 12, 16, 16, 24, 32, 40, 48, 55, 56, 57, 59, 60, 61, 64, 72]
UNICODE = ["utf8", "utf8", "utf8", "utf16", "utf16-little", "utf32", "utf32-little"]


class Patterns(Values):
    def integer_options(self) -> str:
        return self.pick("", "", "/signed", "/little", "/signed-little", "/native")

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
                lambda: f"{self.bind(scope, 'float')}:{self.pick('16', '32', '64')}/float{self.pick('', '-little')}",
                lambda: f"{self.bind(scope, 'int')}/{self.pick(*UNICODE)}",
                lambda: self.pick('"a"', '"abc"', '"abcdefghij"'))

        return self.several(1, 3, segment)

    def bits_pattern(self, scope: Scope, outer: Scope) -> str:
        segments = self.bits_segments(scope, outer)
        rest = self.pick("", ", _/bits", ", _/binary", ", _/binary-unit:3",
                         lambda: f", {self.bind(scope, 'bits')}/bits", lambda: f", {self.bind(scope, 'bits')}/bits",
                         lambda: f", {self.bind(scope, 'binary')}/binary")
        return f"<<{segments}{rest}>>"

    def known(self, outer: Scope) -> str:
        """A variable that is bound already, and so is compared."""
        return self.random.choice(outer)[0] if outer else "_"

    def pattern(self, sort: str, scope: Scope, outer: Scope) -> str:
        """Adds its variables to `scope`, and takes sizes from `outer`."""
        def part() -> str:
            return self.pick("_", *[lambda: self.bind(scope, "any")] * 3, lambda: self.known(outer),
                             lambda: self.pattern(self.sort(), scope, outer))

        def key() -> str:
            return self.pick(*KEYS) if self.chance(0.8) else self.leaf("int", outer)

        if outer and self.chance(0.05):
            return self.known(outer)
        if sort in ("bits", "binary"):
            return self.bits_pattern(scope, outer)
        if sort == "map":
            return f"#{{{self.several(1, 2, lambda: key() + ' := ' + part())}}}"
        if sort == "record":
            return f"#r{{i = {self.bind(scope, 'int')}, f = {self.bind(scope, 'float')}, x = {part()}}}"
        if sort == "tuple":
            return self.pick(lambda: f"{{{self.several(0, 5, part)}}}", lambda: f"{{{self.pick(*ATOMS)}, {part()}}}")
        if sort == "list":
            return self.pick("[]", lambda: f"[{part()}]", lambda: f"[{part()} | {self.bind(scope, 'list')}]",
                             lambda: f"[{part()}, {part()} | _] = {self.bind(scope, 'list')}")
        return self.pattern(self.sort(), scope, outer) if sort == "any" else self.constant(sort)
