"""Turns signatures.txt and usage.txt into the C tables that signatures.h declares."""

from __future__ import annotations

import re
from fnmatch import filter as names_matching
from pathlib import Path
from typing import NamedTuple

from property_tables import PropertyTable, Row, constant, designated

ANY_SIZE, FIRST_VARIABLE, MAX_VARIABLES = -1, -2, 6
TOKEN = re.compile(r"->|\.\.\.|@?[\w*]+|\S")
# The arguments of each pattern: `s` is a size, `p` a pattern. Those at the end may be left out.
FORMS = {
    **dict.fromkeys(["int", "uint", "float"], "s"),
    **dict.fromkeys(["vec", "gen", "ptr"], "sp"),
    **dict.fromkeys(["cooperative", "const", "type"], "p"),
    **dict.fromkeys(["execution_scope", "memory_scope", "semantics", "id"], ""),
    "array": "ps",
    "mat": "ssp",
    "struct": "pp",
}
NO_MATCH = 0xFFFF  # stands for a name that the build's grammar lacks


class Pattern(NamedTuple):
    kind: str
    sizes: tuple[int, ...] = ()
    parts: tuple[Pattern, ...] = ()


def either(choices: list[Pattern]) -> Pattern:
    first, *rest = choices
    return Pattern("either", parts=(first, either(rest))) if rest else first


class Vocabulary(NamedTuple):
    """The names that patterns may use."""

    opcodes: dict[str, int]
    debug_opcodes: dict[str, int]
    storage_classes: dict[str, int]
    aliases: dict[str, str]


def numbers_of(pattern: str, known: dict[str, int]) -> list[int]:
    return sorted({known[name] for name in names_matching(known, pattern)})


class Parser:
    """Reads one signature or pattern, and numbers its variables."""

    def __init__(self, text: str, names: Vocabulary) -> None:
        self.text = text
        self.tokens = TOKEN.findall(text)
        self.names = names
        self.variables: dict[str, int] = {}

    def accept(self, token: str) -> bool:
        found = self.tokens[:1] == [token]
        del self.tokens[:found]
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected '{token}' before {self.tokens[:1]} in '{self.text}'")

    def variable(self, letter: str) -> int:
        index = self.variables.setdefault(letter, len(self.variables))
        if index >= MAX_VARIABLES:
            raise ValueError(f"too many variables in '{self.text}'")
        return FIRST_VARIABLE - index

    def sizes(self) -> list[int]:
        """The choices for one size. Only storage classes come several at a time."""
        word = self.tokens.pop(0)
        if word == "_":
            return [ANY_SIZE]
        if word.isdigit():
            return [int(word)]
        if len(word) == 1:
            return [self.variable(word)]
        others = self.sizes() if self.accept("|") else []
        return numbers_of(word, self.names.storage_classes) + others

    def form(self, name: str) -> Pattern:
        choices: list[tuple[int, ...]] = [()]
        parts: list[Pattern] = []
        if self.accept("<"):
            for argument in FORMS[name]:
                if argument == "p":
                    parts.append(self.pattern())
                else:
                    choices = [(*before, size) for size in self.sizes() for before in choices]
                if not self.accept(","):
                    break
            self.expect(">")
        return either([Pattern(name, sizes, tuple(parts)) for sizes in choices or [(NO_MATCH,)]])

    def definition(self, name: str) -> Pattern:
        if name.startswith("Debug"):
            return either(
                [Pattern("debug", (n,)) for n in numbers_of(name, self.names.debug_opcodes)]
            )
        return Pattern("defined_by", (self.names.opcodes[name],))

    def atom(self) -> Pattern:
        word = self.tokens.pop(0)
        if word in self.names.aliases:
            self.tokens[:0] = TOKEN.findall(f"({self.names.aliases[word]})")
            return self.atom()
        if word == "(":
            inner = self.pattern()
            self.expect(")")
            return inner
        if word == "_":
            return Pattern("any")
        if word.startswith("@"):
            return self.definition(word[1:])
        if word == "bool" or word.startswith("Type"):
            opcode = self.names.opcodes.get("TypeBool" if word == "bool" else word, NO_MATCH)
            return Pattern("opcode", (opcode,))
        if len(word) == 1:
            variable = self.variable(word)
            return Pattern("variable", (variable,), (self.atom(),) if self.accept(":") else ())
        return self.form(word)

    def pattern(self) -> Pattern:
        choices = [self.atom()]
        while self.accept("|"):
            choices.append(self.atom())
        return either(choices)

    def operands(self) -> list[Pattern]:
        if self.tokens[:2] == ["(", ")"]:
            del self.tokens[:2]
            return []
        operands = [self.pattern()]
        while self.accept(","):
            operands.append(self.pattern())
        return operands


def stage_mask(words: str) -> str:
    terms = (
        f" & ~{constant('STAGE', word[1:])}" if word[0] == "-" else f" | {constant('STAGE', word)}"
        for word in words.split(",")
    )
    return "".join(terms).removeprefix(" | ")


class RuleTables:
    def __init__(
        self, opcodes: dict[str, int], debug_opcodes: dict[str, int], classes: dict[str, int]
    ) -> None:
        self.signatures = PropertyTable(Path(__file__).with_name("signatures.txt"))
        self.usage = PropertyTable(Path(__file__).with_name("usage.txt"))
        aliases = {**self.signatures.definitions, **self.usage.definitions}
        self.names = Vocabulary(opcodes, debug_opcodes, classes, aliases)
        self.patterns: dict[str, int] = {}  # as C -> its index
        self.operands: list[int] = []
        self.operand_starts: dict[tuple[int, ...], int] = {}
        self.rows = {"{0}": 0}
        self.pattern_index(Pattern("any"))

    def pattern_index(self, pattern: Pattern) -> int:
        sizes = [*pattern.sizes, ANY_SIZE, ANY_SIZE]
        parts = [*map(self.pattern_index, pattern.parts), 0, 0]
        kind = constant("PATTERN", pattern.kind)
        text = f"{{{kind}, {{{sizes[0]}, {sizes[1]}}}, {{{parts[0]}, {parts[1]}}}}}"
        return self.patterns.setdefault(text, len(self.patterns))

    def row_index(self, row: Row, fields: dict[str, object]) -> int:
        for key, value in row.settings.items():
            if key in ("stages", "outputs"):
                fields[key] = stage_mask(value)
            elif key in ("rule", "group"):
                fields[key] = constant(key.upper(), value)
            elif key == "vulkan":
                fields[key] = f"VERSION_OF({value.replace('.', ', ')})"
            else:
                fields[key] = self.pattern_index(Parser(value, self.names).pattern())
        return self.rows.setdefault(designated(fields), len(self.rows))

    def instruction(self, name: str) -> int:
        """The index of an instruction's row in spv_rule_rows."""
        row = self.signatures.find(name)
        if row is None:
            return 0
        parser = Parser(" ".join([*row.properties, ";"]), self.names)
        operands = tuple(map(self.pattern_index, parser.operands()))
        if operands not in self.operand_starts:
            self.operand_starts[operands] = len(self.operands)
            self.operands += operands
        fields: dict[str, object] = {
            "usage": "USAGE_KNOWN",
            "operands": self.operand_starts[operands],
            "operand_count": len(operands),
            "repeats_operand": int(parser.accept("...")),
            "type": parser.accept("->") and self.pattern_index(parser.pattern()),
        }
        parser.expect(";")
        return self.row_index(row, fields)

    def enumerant(self, name: str) -> int:
        row = self.usage.find(name)
        if row is None:
            return 0
        words = sorted({"known", *row.properties})
        return self.row_index(row, {"usage": " | ".join(constant("USAGE", w) for w in words)})

    def lines(self) -> list[str]:
        return [
            f"const SpvPattern spv_patterns[] = {{{', '.join(self.patterns)}}};",
            f"const uint16_t spv_operand_patterns[] = {{{', '.join(map(str, self.operands))}}};",
            f"const SpvRules spv_rule_rows[] = {{{', '.join(self.rows)}}};",
        ]
