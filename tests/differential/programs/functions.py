"""The shapes of the functions that driver.erl calls."""

from .control import Control
from .operations import RELATIONS
from .values import POWERS, Scope

APPENDED = ["", "", ":16", ":12", "/utf8"]
LARGEST_CARRIED = 2 ** 70


class Functions(Control):
    def statement(self, scope: Scope, notes: list[str], may_fail: bool = True) -> str:
        """Binds a variable. Most statements survive a failure, which they add to the notes."""
        sort = self.sort_in(scope)
        value = self.expression(sort, scope, self.random.randint(1, 3))
        if may_fail and self.chance(0.25):
            return f"{self.bind(scope, sort)} = {value}"
        fallback = self.leaf(sort, scope)
        if self.chance(0.5):
            return f"{self.bind(scope, sort)} = try\n{value}\ncatch _:_ -> {fallback} end"
        kind, reason, trace, note = (self.bind([], "any") for _ in range(4))
        notes.append(note)
        return (f"{{{self.bind(scope, sort)}, {note}}} = try {{\n{value}, fine}}\ncatch {kind}:{reason}:{trace} -> "
                f"{{{fallback}, {{{kind}, {reason}, driver:places({trace})}}}} end")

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

    def hot_loop(self, name: str, sorts: list[str]) -> str:
        """Turns once for each of the driver's rows, so it is compiled on the way and their types then change.

        It also carries numbers from turn to turn, which grow out of small integers and change between integer and
        float at set turns. It gives a result for each row.
        """
        numbers: Scope = []
        carried = [self.bind(numbers, self.pick("int", "float")) for _ in range(self.random.choice([1, 1, 2, 2, 3, 8]))]
        starts = ", ".join(self.constant(sort) for _, sort in numbers)
        scope = [("Turn", "int"), *numbers]
        row = ", ".join(self.bind(scope, sort) for sort in sorts)
        notes: list[str] = []
        known = len(scope)
        lines = [self.statement(scope, notes, may_fail=False) for _ in range(self.random.randint(1, 2))]
        result = f"{{{', '.join(carried + [variable for variable, _ in scope[known:]] + notes)}}}"
        following = []
        for variable, sort in numbers:
            other, fresh = self.pick("Turn", *carried), self.bind([], sort)
            value = self.pick(f"{variable} {self.pick('+', '-')} {other}", f"{variable} * {self.pick('2', '-3')} + 1",
                              f"{variable} * {other} - Turn", other, lambda: self.expression(sort, scope, 1))
            changed = self.pick(f"{variable} + 0.5", f"trunc({variable})", f"{variable} + {self.integer()}")
            lines.append(f"{fresh} = try if Turn rem {self.random.randint(105, 300)} =:= 0 -> {changed};\n"
                         f"true -> {value} end catch _:_ -> {variable} end")
            following.append(f"if {fresh} < {LARGEST_CARRIED}, {fresh} > {-LARGEST_CARRIED} -> {fresh}; "
                             f"true -> {self.pick('3', '-1') if sort == 'int' else '1.5'} end")
        again = f"{name}_loop(Rows, Turn + 1, {', '.join(following)}"
        ending = self.pick(*[f"{again}, [{result} | Done])"] * 3, f"[{result} | {again}, Done)]")
        state = ", ".join(["Turn", *carried])
        return (f"{name}(Rows, start) -> {name}_loop(Rows, 1, {starts}, []);\n"
                f"{name}(Rows, {{{state}}}) -> {name}_loop(Rows, {state}, []).\n"
                f"{name}_loop([], {state}, Done) -> put(stopped, {{{state}}}), Done;\n"
                f"{name}_loop([[{row}] | Rows], {state}, Done) ->\n" + ",\n".join([*lines, ending]) + ".\n")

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
