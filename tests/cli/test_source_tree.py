"""The rules for the source tree: which folder may use which, and that names are unique."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CARGO_OUTPUT = ROOT / "ir" / "bindings" / "rust" / "target"
# A folder may use itself and those in earlier rows.
LAYERS = [
    ["ir/include"],
    ["ir/support"],
    ["ir/spv"],
    ["ir/core"],
    ["ir/analysis"],
    ["ir/verify"],
    ["ir/eval"],
    ["ir/transform"],
    ["ir/passes", "ir/link"],
    ["ir/api"],
    ["lower", "lift", "print"],
]


def sources(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.[ch]"))
    return sorted(path for path in paths if not path.is_relative_to(CARGO_OUTPUT))


def includes(path):
    """The headers that a file takes from other folders."""
    return re.findall(r'^#include "(.*/.*)"', path.read_text(), re.M)


def repeated(pairs):
    places = defaultdict(list)
    for name, path in pairs:
        places[name].append(str(path.relative_to(ROOT)))
    return {name: paths for name, paths in places.items() if len(paths) > 1}


class SourceTreeTest(unittest.TestCase):
    def test_each_folder_uses_only_those_before_it(self):
        allowed = []
        for layer in LAYERS:
            for folder in layer:
                prefixes = tuple(f"{name}/" for name in [*allowed, folder])
                for path in sources(folder):
                    wrong = [name for name in includes(path) if not name.startswith(prefixes)]
                    self.assertEqual(wrong, [], path)
            allowed += layer

    def test_each_file_of_the_library_is_in_a_layer(self):
        in_layers = sources(*(folder for layer in LAYERS for folder in layer))
        self.assertEqual(sources("ir", "lower", "lift", "print"), in_layers)

    def test_the_command_uses_the_public_headers_alone(self):
        for path in sources("cli"):
            self.assertEqual(includes(path), [], path)

    def test_passes_edit_the_ir_through_the_editing_functions(self):
        """A direct write would leave an analysis stale. Readers fill in new nodes themselves."""
        fields = (
            r"args\[.*\]|inputs\[.*\]|arg_count|input_count|opcode|regions|merge|attrs|is_default"
        )
        owners = r"node|op|jump|exit|loop|end|copy|region|merge|arm|data|value_at\(.*\)"
        write = re.compile(
            rf"\b(?:{owners})->(?:{fields}|kind|flags|target|type)(?:\.id)? [|&^]?= .*"
        )
        for path in sources("ir/analysis", "ir/verify", "ir/transform", "ir/passes", "lift"):
            self.assertEqual(write.findall(path.read_text()), [], path)

    def test_no_two_files_share_a_name(self):
        paths = sources("ir", "lower", "lift", "print", "cli")
        self.assertEqual(repeated((path.name, path) for path in paths), {})

    def test_no_two_types_share_a_name(self):
        typedef = re.compile(r"^(?:\}|typedef .*) ([A-Z]\w+);", re.M)
        paths = sources("ir", "lower", "lift", "print", "cli")
        names = ((name, path) for path in paths for name in typedef.findall(path.read_text()))
        self.assertEqual(repeated(names), {})
