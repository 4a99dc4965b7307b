"""Which line of source a page puts beside an instruction, where `#line` renumbers the source."""

import json
import re
import unittest

import support

BUFFER = "layout(binding = 0) buffer B { uint x[]; };\n"
TIMES = "uint times(uint a) {\n  return a * 3;\n}\n"
MAIN = "void main() {\n  x[0] = times(x[1]) - 9;\n}\n"
PRODUCT, DIFFERENCE = "return a * 3;", "x[0] = times(x[1]) - 9;"
INCLUDES = "#extension GL_GOOGLE_include_directive : enable\n"


def beside(module, opcode):
    """The line number and the text, or None, that the page's data has for an opcode's first use."""
    page = support.spvt("lower", "--html", stdin=module).decode()
    data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])
    number = next(line[0] for line in data["lines"] if f" = {opcode} " in line[3])
    _, _, line, *text = [place for place in data["locations"] if place[0] <= number][-1]
    return line, data["texts"][text[0]] if text else None


class SourceLines(unittest.TestCase):
    def check(self, source, product, difference, flag="-g", environment="vulkan1.1"):
        module = support.compile_shader(f"#version 450\n{source}", flag, target_env=environment)
        seen = [beside(module, opcode)[1] for opcode in ("IMul", "ISub")]
        self.assertEqual(seen, [product, difference], source)

    def test_the_other_ways_in_which_glslang_embeds_source(self):
        for way in (("-g", "vulkan1.0"), ("-gVS", "vulkan1.1")):
            self.check(f"{BUFFER}{TIMES}#line 1\n{MAIN}", PRODUCT, None, *way)

    def test_a_directive_renumbers_the_lines_after_it(self):
        self.check(f"#line 1 1\n{BUFFER}{TIMES}{MAIN}", PRODUCT, DIFFERENCE)
        self.check(f"{BUFFER}{TIMES} # line 100 // far\n{MAIN}", PRODUCT, DIFFERENCE)
        self.check(f'{INCLUDES}{BUFFER}{TIMES}#line 4 "b.glsl"\n{MAIN}', PRODUCT, DIFFERENCE)

    def test_two_lines_with_one_number_show_no_text(self):
        self.check(f"{BUFFER}#line 10\n{TIMES}#line 10\n{MAIN}", None, None)
        self.check(f"{BUFFER}#line 10 1\n{TIMES}#line 10 2\n{MAIN}", None, None)

    def test_a_directive_in_a_comment_does_not_count(self):
        self.check(f"{BUFFER}/*\n#line 1\n*/\n{TIMES}// #line 1\n{MAIN}", PRODUCT, DIFFERENCE)

    def test_a_directive_under_a_condition_may_or_may_not_count(self):
        for condition in "01":
            source = f"{BUFFER}#if {condition}\n#line %d\n#endif\n{TIMES}{MAIN}"
            self.check(source % 100, PRODUCT, DIFFERENCE)
            self.check(source % 6, None, None)

    def test_a_number_from_a_macro_could_be_any(self):
        self.check(f"{BUFFER}#define N 3\n{TIMES}#line N\n{MAIN}", None, None)

    def test_crlf(self):
        source = f"#line 1 1\n{BUFFER}{TIMES}{MAIN}"
        self.check(source.replace("\n", "\r\n"), PRODUCT, DIFFERENCE)

    def test_old_glsl_numbers_the_directive_itself(self):
        source = "#version 150\nin float x;\nout float y;\nvoid main() {\n#line 10\n"
        source += "y = x * x;\ny -= x;\n}\n"
        module = support.compile_shader(source, "-g", "--aml", stage="frag")
        self.assertEqual(beside(module, "FMul"), (11, "y = x * x;"))

    def test_glslang_names_the_included_file_after_a_numbered_one(self):
        header = support.temporary_folder(self) / "times.h"
        header.write_text(TIMES)
        source = f'#version 450\n{INCLUDES}{BUFFER}#include "times.h"\n#line 1 1\n{MAIN}'
        source = source.replace("void main()", "void rest()") + "void main() { rest(); }\n"
        module = support.compile_shader(source, "-g", f"-I{header.parent}")
        self.assertEqual(beside(module, "ISub"), (2, None))
