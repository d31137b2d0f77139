"""The generator's first layer: chance, sorts, variables and constants."""

import random
from collections.abc import Callable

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


def fits(sort: str, wanted: str) -> bool:
    return wanted in (sort, "any") or sort in WITHIN.get(wanted, ())


class Values:
    def __init__(self, seed: int, release: int) -> None:
        self.random = random.Random(seed)
        self.release = release  # of the OTP that will compile the program
        self.variable_count = 0

    def pick(self, *choices: str | Callable[[], str]) -> str:
        choice = self.random.choice(choices)
        return choice if isinstance(choice, str) else choice()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def several(self, fewest: int, most: int, make: Callable[[], str], separator: str = ", ") -> str:
        return separator.join(make() for _ in range(self.random.randint(fewest, most)))

    def since(self, release: int, *choices: Callable[[], str]) -> list[Callable[[], str]]:
        """The choices, if the compiler is new enough for them."""
        return list(choices) if self.release >= release else []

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
        names = [name for name, its in scope if fits(its, sort)]
        if not names or self.chance(0.2):
            return self.constant(sort)
        return self.random.choice(names[-4:] if self.chance(0.5) else names)
