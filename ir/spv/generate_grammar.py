"""Writes the C tables that grammar.h declares, from SPIRV-Headers' JSON grammars.

Each entry also gets what the tables beside this script say about it.

usage: generate_grammar.py GRAMMAR_FOLDER OUTPUT_FILE
"""

from __future__ import annotations

import json
import sys
from itertools import takewhile
from pathlib import Path
from typing import Any

from property_tables import PropertyTable, Row, constant, designated
from signature_tables import RuleTables

Json = dict[str, Any]

# The grammar files do not say what OpExtInstImport calls them. The order is that of SpvSetId.
IMPORT_NAMES = {
    "glsl.std.450": "GLSL.std.450",
    "opencl.std.100": "OpenCL.std",
    "nonsemantic.shader.debuginfo.100": "NonSemantic.Shader.DebugInfo.",
    "opencl.debuginfo.100": "OpenCL.DebugInfo.100",
    "debuginfo": "DebugInfo",
}
# How signatures.txt names the instructions of the core and of these sets.
SET_PREFIXES = {
    "": "",
    "glsl.std.450/": "glsl.",
    "opencl.std.100/": "opencl.",
    "nonsemantic.shader.debuginfo.100/": "debug.",
    "nonsemantic.debugprintf/": "printf.",
    "spv-amd-shader-trinary-minmax/": "amd.",
}
PLAIN_KINDS = {
    "LiteralInteger": "NUMBER",
    "LiteralFloat": "FLOAT",
    "LiteralString": "STRING",
    "LiteralContextDependentNumber": "TYPED_NUMBER",
    "LiteralExtInstInteger": "EXT_OPCODE",
    "LiteralSpecConstantOpInteger": "OPCODE",
    "PairIdRefIdRef": "ID",
    # Only OpSwitch and OpGroupMemberDecorate have these, and neither exists in the IR.
    "PairLiteralIntegerIdRef": "NUMBER",
    "PairIdRefLiteralInteger": "NUMBER",
}
QUANTIFIERS = {None: "SPV_ONE", "?": "SPV_OPTIONAL", "*": "SPV_MANY"}
CLASSIFIED_KINDS = {
    "StorageClass": "STORAGE",
    "Decoration": "DECORATION",
    "Capability": "CAPABILITY",
}
NO_BITS = {"pure", "commutative"}  # headings that set no property of their own
UNTOUCHABLE = {"header", "structural", "aborts", "calls"}  # these stand for every effect too


def quoted(name: str) -> str:
    return json.dumps(name)


def number(value: int | str) -> int:
    return value if isinstance(value, int) else int(value, 0)


def is_single_id(operand: Json) -> bool:
    return operand["kind"].startswith("Id") and "quantifier" not in operand


def is_choice(operand: Json) -> bool:
    return not operand["kind"].startswith("Id") and operand["kind"] != "LiteralInteger"


def by_number(entries: list[Json], name_key: str, number_key: str) -> dict[int, list[Json]]:
    """Groups the spellings of each number, the preferred one first."""
    groups: dict[int, list[Json]] = {}
    for entry in entries:
        names = [entry[name_key], *entry.get("aliases", [])]
        groups.setdefault(number(entry[number_key]), []).extend({**entry, "name": n} for n in names)
    return dict(sorted(groups.items()))


def op_fields(row: Row | None, opcode: int, opcodes: dict[str, int]) -> dict[str, object]:
    if row is None:
        return {"properties": "OP_ANY_EFFECT"}
    words = ["known", *(word for word in row.properties if word not in NO_BITS)]
    if UNTOUCHABLE & {*words}:
        words.append("any-effect")
    settings = row.settings
    fields: dict[str, object] = {
        k: opcodes[settings[k]] for k in ("mirror", "opposite") if k in settings
    }
    fields["properties"] = " | ".join(constant("OP", word) for word in words)
    if "commutative" in row.properties:
        fields["mirror"] = opcode
    if "section" in settings:
        fields["section"] = constant("SECTION", settings["section"])
    return fields


def enumerant_fields(row: Row | None, prefix: str) -> dict[str, object]:
    if row is None:
        return {}
    space = row.settings.get("space")
    words = sorted({"known", *row.properties})
    return {
        "properties": " | ".join(constant(prefix, word) for word in words),
        "space": space and constant("SPACE", space),
    }


def implying_shader(capabilities: list[Json]) -> set[str]:
    """Shader, and the capabilities that declare it implicitly, through any number of others."""
    found: set[str] = set()
    news = {"Shader"}
    while news:
        found |= news
        news = {c["enumerant"] for c in capabilities if news & {*c.get("capabilities", [])}} - found
    return found


def minor_version(version: str) -> int | str:
    return "SPV_IN_NO_VERSION" if version == "None" else int(version.removeprefix("1."))


def numbers_by_name(entries: list[Json], name_key: str, number_key: str) -> dict[str, int]:
    groups = by_number(entries, name_key, number_key)
    prefix = "Op" if name_key == "opname" else ""
    return {e["name"].removeprefix(prefix): n for n, group in groups.items() for e in group}


def enumerant_numbers(grammar: Json, kind: str) -> dict[str, int]:
    [enumerants] = [k["enumerants"] for k in grammar["operand_kinds"] if k["kind"] == kind]
    return numbers_by_name(enumerants, "enumerant", "value")


def extended_grammars(folder: Path) -> dict[str, Json]:
    """By the stem of their file's name, in the order of spv_sets."""
    files = {
        p.name.removeprefix("extinst.").removesuffix(".grammar.json"): p
        for p in sorted(folder.glob("extinst.*.grammar.json"))
    }
    # Later headers carry the debug set's newest version in a file without a number.
    if newest := files.pop("nonsemantic.shader.debuginfo", None):
        files["nonsemantic.shader.debuginfo.100"] = newest
    return {stem: json.loads(files[stem].read_text()) for stem in {**IMPORT_NAMES, **files}}


class Tables:
    def __init__(self, core: Json, debug: Json) -> None:
        self.rules = RuleTables(
            numbers_by_name(core["instructions"], "opname", "opcode"),
            numbers_by_name(debug["instructions"], "opname", "opcode"),
            enumerant_numbers(core, "StorageClass"),
        )
        self.opcodes = PropertyTable(Path(__file__).with_name("opcodes.txt"))
        self.enumerants = PropertyTable(Path(__file__).with_name("enumerants.txt"))
        self.capability_numbers = enumerant_numbers(core, "Capability")
        self.capability_lists = [0]  # each is a count, then that many capabilities
        self.capability_list_starts: dict[tuple[int, ...], int] = {(): 0}
        self.extension_lists = {"": 0}  # the names, with a space behind each -> an index
        self.lines: list[str] = []
        self.kinds: dict[str, str] = {}  # operand kind -> the C object that describes it
        self.lists: dict[str, str] = {}  # operand list, as C -> its name

    def kind(self, name: str) -> str:
        if name.startswith("Id") or name in PLAIN_KINDS:
            return f"spv_plain_kinds[SPV_OPERAND_{PLAIN_KINDS.get(name, 'ID')}]"
        return self.kinds[name]

    def operand_list(self, operands: list[Json]) -> str:
        items = "".join(
            f"{{&{self.kind(o['kind'])}, {QUANTIFIERS[o.get('quantifier')]}}}, " for o in operands
        )
        if items not in self.lists:
            self.lists[items] = f"operands{len(self.lists)}"
            self.lines.append(f"static const SpvOperand {self.lists[items]}[] = {{{items}{{0}}}};")
        return self.lists[items]

    def name_table(self, symbol: str, groups: dict[int, list[Json]], rows: list[str]) -> str:
        """Writes entries by number and all spellings by name; returns their SpvTable."""
        names = sorted({(e["name"], i) for i, group in enumerate(groups.values()) for e in group})
        spellings = ", ".join(f"{{{quoted(name)}, {index}}}" for name, index in names)
        linkage = "" if symbol == "spv_core" else "static "
        self.lines.append(f"{linkage}const SpvEntry {symbol}_entries[] = {{{', '.join(rows)}}};")
        self.lines.append(f"static const SpvSpelling {symbol}_names[] = {{{spellings}}};")
        return f"{{{symbol}_entries, {symbol}_names, {len(rows)}, {len(names)}}}"

    def capability_list(self, entry: Json) -> int:
        known = self.capability_numbers
        numbers = tuple(known[name] for name in entry.get("capabilities", []) if name in known)
        if numbers not in self.capability_list_starts:
            self.capability_list_starts[numbers] = len(self.capability_lists)
            self.capability_lists += [len(numbers), *numbers]
        return self.capability_list_starts[numbers]

    def requirements(self, spellings: list[Json]) -> dict[str, object]:
        """What a module needs to use an entry. Older grammars give each spelling its own needs."""
        entry = spellings[0]
        names = dict.fromkeys(name for e in spellings for name in e.get("extensions", []))
        extensions = "".join(f"{name} " for name in names)
        return {
            "capabilities": self.capability_list(entry),
            "extensions": self.extension_lists.setdefault(extensions, len(self.extension_lists)),
            "first_version": minor_version(entry.get("version", "1.0")),
            "gone_in_version": "lastVersion" in entry
            and f"{minor_version(entry['lastVersion'])} + 1",
        }

    def enumerant(self, kind: str, spellings: list[Json], implies_shader: bool) -> str:
        entry = spellings[0]
        row = self.enumerants.find(f"{kind}/{entry['name']}") if kind in CLASSIFIED_KINDS else None
        return designated(
            {
                "name": quoted(entry["name"]),
                "operands": self.operand_list(entry.get("parameters", [])),
                "number": f"{number(entry['value'])}u",
                "flags": implies_shader and "SPV_IMPLIES_SHADER",
                "rules": self.rules.enumerant(f"{kind}/{entry['name']}"),
                **self.requirements(spellings),
                **enumerant_fields(row, CLASSIFIED_KINDS.get(kind, "")),
            }
        )

    def enums(self, grammar: Json, prefix: str) -> None:
        enums = [k for k in grammar.get("operand_kinds", []) if k["category"].endswith("Enum")]
        for kind in enums:
            self.kinds[kind["kind"]] = f"spv_{prefix}_{kind['kind']}"
            self.lines.append(f"extern const SpvKind {self.kinds[kind['kind']]};")
        for kind in enums:
            self.enum(kind)

    def enum(self, kind: Json) -> None:
        symbol = self.kinds[kind["kind"]]
        groups = by_number(kind.get("enumerants", []), "enumerant", "value")
        shaders = implying_shader(kind["enumerants"]) if kind["kind"] == "Capability" else set()
        rows = [self.enumerant(kind["kind"], g, g[0]["name"] in shaders) for g in groups.values()]
        table = self.name_table(symbol, groups, rows) if rows else "{0}"
        form = "SPV_OPERAND_MASK" if kind["category"] == "BitEnum" else "SPV_OPERAND_ENUM"
        has_parameters = int(any(group[0].get("parameters") for group in groups.values()))
        fields = f"{quoted(kind['kind'])}, {form}, {has_parameters}, {table}"
        self.lines.append(f"const SpvKind {symbol} = {{{fields}}};")

    def instruction(self, spellings: list[Json], scope: str, opcodes: dict[str, int]) -> str:
        inst = spellings[0]
        kinds = [o["kind"] for o in inst.get("operands", [])]
        operands = [o for o in inst.get("operands", []) if not o["kind"].startswith("IdResult")]
        name = inst["name"]
        leading_ids = len(list(takewhile(is_single_id, operands)))
        flags = {
            "SPV_HAS_TYPE": "IdResultType" in kinds,
            "SPV_HAS_RESULT": "IdResult" in kinds,
            "SPV_IS_TYPE": not scope and name.startswith("Type") and "IdResult" in kinds,
            "SPV_IS_CONSTANT": not scope and name.startswith(("Constant", "SpecConstant")),
            "SPV_HAS_CHOICE": any(map(is_choice, operands[leading_ids : leading_ids + 1])),
        }
        return designated(
            {
                "name": quoted(name),
                "operands": self.operand_list(operands),
                "number": inst["opcode"],
                "flags": " | ".join(flag for flag, is_set in flags.items() if is_set),
                "leading_ids": leading_ids,
                "rules": scope in SET_PREFIXES
                and self.rules.instruction(SET_PREFIXES[scope] + name),
                **self.requirements(spellings),
                **op_fields(self.opcodes.find(scope + name), inst["opcode"], opcodes),
            }
        )

    def instructions(self, grammar: Json, symbol: str, scope: str) -> str:
        groups = by_number(grammar["instructions"], "opname", "opcode")
        if not scope:
            for entry in (e for group in groups.values() for e in group):
                entry["name"] = entry["name"].removeprefix("Op")
        opcodes = {entry["name"]: opcode for opcode, group in groups.items() for entry in group}
        rows = [self.instruction(group, scope, opcodes) for group in groups.values()]
        return self.name_table(symbol, groups, rows)

    def core(self, grammar: Json) -> None:
        self.enums(grammar, "kind")
        table = self.instructions(grammar, "spv_core", "")
        self.lines.append(f"const SpvTable spv_core = {table};")
        opcodes = sorted({inst["opcode"] for inst in grammar["instructions"]})
        index = ", ".join(f"[{opcode}] = {i}" for i, opcode in enumerate(opcodes))
        self.lines.append(f"const uint16_t spv_opcode_index[] = {{{index}}};")
        self.lines.append(f"const uint32_t spv_opcode_bound = {opcodes[-1] + 1};")
        version = "{major_version}.{minor_version} revision {revision}".format(**grammar)
        self.lines.append(f"const char spv_grammar_version[] = {quoted(version)};")

    def extended_sets(self, grammars: dict[str, Json]) -> None:
        rows = ['{"", {0}}']
        for stem, grammar in grammars.items():
            symbol = f"set{len(rows)}"
            name = IMPORT_NAMES.get(stem, stem.replace("-", "_") if "spv-" in stem else stem)
            core_kinds = dict(self.kinds)
            self.enums(grammar, symbol)
            rows.append(f"{{{quoted(name)}, {self.instructions(grammar, symbol, stem + '/')}}}")
            self.kinds = core_kinds
        self.lines.append(f"const SpvSet spv_sets[] = {{{', '.join(rows)}}};")
        self.lines.append(f"const uint32_t spv_set_count = {len(rows)};")


def main(folder: Path, output: Path) -> None:
    core = json.loads((folder / "spirv.core.grammar.json").read_text())
    sets = extended_grammars(folder)
    tables = Tables(core, sets["nonsemantic.shader.debuginfo.100"])
    tables.core(core)
    tables.extended_sets(sets)
    lists = ", ".join(map(str, tables.capability_lists))
    tables.lines.append(f"const uint32_t spv_capability_lists[] = {{{lists}}};")
    lists = ", ".join(map(quoted, tables.extension_lists))
    tables.lines.append(f"const char *const spv_extension_lists[] = {{{lists}}};")
    includes = [f'#include "ir/spv/{name}.h"' for name in ("environments", "signatures")]
    head = ["// Generated by generate_grammar.py.", *includes]
    output.write_text("\n".join([*head, *tables.lines, *tables.rules.lines(), ""]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
