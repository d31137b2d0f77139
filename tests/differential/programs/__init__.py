"""Seeded generator of Erlang modules that try the JIT, the interpreter and the collector.

Every expression is generated for a sort of value, so that most of a function runs before anything fails. The sorts of
a function's parameters go to driver.erl, which first keeps to them and then does not.

Each layer builds on the one before: values, patterns, operations, control, functions, and here the module.
"""

from .functions import Functions

PRELUDE = """-record(r, {i = 0, f = 1.5, x, y = []}).
id(X) -> X.
twice(F, X) -> F(F(X)).
fail(X) -> throw(X).
"""
NATIVE_RECORDS = "-record #n{i = 0, x}.\n-record #m{x}.\n"


class Program(Functions):
    def parameters(self, *counts: int) -> list[str]:
        sorts = [self.sort() for _ in range(self.random.choice(counts))]
        if self.chance(0.3):
            theme = self.pick("int", "float", "bits")
            return [self.pick(theme, theme, theme, sort) for sort in sorts]
        return sorts

    def function(self, name: str) -> tuple[str, list[str]]:
        """Gives its source and the sorts of its parameters."""
        if self.chance(0.1):
            return self.crowded(name), ["int", "int", "float", "float"]
        if self.chance(0.2):
            return self.ranged(name), ["int", "int"]
        sorts = self.parameters(1, 2, 2, 3, 3, 4, 6, 9, 12, 18)
        shape = self.random.choice([self.straight] * 6 + [self.loop] * 3 + [self.scan] * 2)
        if shape == self.scan:
            sorts = ["bits", *sorts[:9]]
        return shape(name, sorts), sorts

    def source(self, module: str, size: int) -> str:
        # Without the compiler's own analyses, more is left for the JIT to work out.
        options = self.pick("", "", ", no_type_opt", ", no_copt, no_type_opt")
        parts = [f"-module({module}).\n-compile([export_all, nowarn_export_all{options}]).\n"]
        parts += [NATIVE_RECORDS if self.release >= 29 else "", PRELUDE]
        sorts = self.parameters(1, 2, 3, 4)
        parts.append(self.hot_loop("hot", sorts))
        cases = [("loop", "hot", sorts)]
        for number in range(size):
            text, sorts = self.function(f"f{number}")
            parts.append(text)
            cases.append(("calls", f"f{number}", sorts))
        parts += [one.source for one in self.helpers]
        # A helper that the driver calls first is inlined with a profile of every type.
        cases += [("calls", one.name, one.parameters) for one in self.helpers if self.chance(0.3)]
        self.random.shuffle(cases)
        listed = ",\n".join(f"{{{how}, {name}, [{', '.join(sorts)}]}}" for how, name, sorts in cases)
        return "\n".join(parts) + f"\ncases() -> [{listed}].\n"


def generate(module: str, seed: int, size: int, release: int) -> str:
    """The source of a module with a hot loop, `size` other functions and their helpers, for that OTP's compiler."""
    return Program(seed, release).source(module, size)
