"""The pages, as headless Chromium shows them."""

import html
import json
import os
import re
import tempfile
import unittest
from pathlib import Path

import support
from bench.shapes import SHAPES, assemble

SHADER = (support.ROOT / "samples" / "collatz.comp").read_text()
MARKUP = "</script></title><img src=x onerror=document.title=1>&amp;"
BROWSER = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # It will not start as root otherwise.
]
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const one = (selector, text) => all(selector).find(e => e.textContent.includes(text));
const texts = selector => all(selector).map(e => e.textContent);
const shown = () => all('code').filter(e => e.checkVisibility()).map(e => e.textContent.trim());
const colour = e => getComputedStyle(e).backgroundColor;
const answer = JSON.stringify((() => { %s })());
document.body.replaceChildren(document.createElement('output'));
document.body.firstChild.textContent = answer;
</script>"""


def evaluate(page, script, *flags):
    """What a function body returns when it runs in the page."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        path.write_bytes(page + (PROBE % script).encode())
        dom = support.output(
            *BROWSER, f"--user-data-dir={folder}", *flags, "--dump-dom", path.as_uri()
        )
    return json.loads(html.unescape(re.search("<output>(.*)</output>", dom.decode())[1]))


def page_of(module):
    return support.spvt("lower", "--html", stdin=module)


class Pages(unittest.TestCase):
    def test_links_hover_and_folding(self):
        shader = support.compile_shader(SHADER)
        seen = evaluate(
            page_of(shader),
            """
            const lines = texts('code'), target = a => document.getElementById(a.hash.slice(1));
            const dangling = all('a').filter(a => !target(a)).length;
            const left = target(one('a', 'break')).textContent;
            one('a', '%steps').dispatchEvent(new MouseEvent('mouseover', {bubbles: true}));
            const marked = all('a').filter(a => colour(a) != colour(one('a', '@main')));
            one('.opens', 'loop {').querySelector('u').click();
            const folded = shown();
            document.getElementById('fold').click();
            const allFolded = shown();
            one('a', '%steps').click();
            return {lines, dangling, left, marked: marked.map(a => a.textContent), folded,
                    allFolded, revealed: shown()};
            """,
        )
        text = support.spvt("lower", stdin=shader).decode()
        self.assertEqual(seen["lines"], text.splitlines())
        self.assertEqual((seen["dangling"], seen["left"]), (0, "loop"))
        self.assertEqual(seen["marked"], ["%steps"] * text.count("%steps"))
        self.assertEqual(seen["folded"][seen["folded"].index("loop {") + 1], "}")
        self.assertEqual(seen["allFolded"][-2:], ["func @main() {", "}"])
        self.assertIn("loop {", seen["revealed"])

    def test_source_stands_beside_its_code(self):
        for flag, environment in (("-g", "vulkan1.0"), ("-gVS", "vulkan1.1")):
            page = page_of(support.compile_shader(SHADER, flag, target_env=environment))
            beside = evaluate(
                page, "return one('div', 'IMul').previousElementSibling.lastChild.textContent"
            )
            number = 1 + [line.strip() for line in SHADER.splitlines()].index("n = 3 * n + 1;")
            self.assertEqual(beside, f"{number} n = 3 * n + 1;")

    def test_light_and_dark(self):
        page = page_of(support.compile_shader(SHADER))
        schemes = (f"--blink-settings=preferredColorScheme={number}" for number in (1, 0))
        colours = [evaluate(page, "return colour(document.body)", scheme) for scheme in schemes]
        self.assertEqual(colours, ["rgb(255, 255, 255)", "rgb(13, 17, 23)"])

    def test_names_and_strings_stay_text(self):
        name = f'"{MARKUP}"'
        old = (
            f"spvt 1\n@1 = String {name}\nSource GLSL, 450, @1, {name}\n"
            f"func @{name}() {{\n#line 1 @1\n%{name} = Not 1u32 : u32\n#line 2\nreturn\n}}\n"
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "<img src=x>.spvt")
            path.write_text(old)
            pages = [
                support.spvt("lower", "--html", path),
                support.run_spvt(
                    "diff", "--html", path, "-", stdin=old.replace("1u32", "2u32")
                ).stdout,
                support.spvt(
                    "opt", "-p", "dead-code", "--html-report", "-", "-o", "/dev/null", path
                ),
            ]
        for page in pages:
            script = "return [all('img').length, document.title, texts('code').join()]"
            images, title, code = evaluate(page, script)
            self.assertEqual(images, 0)
            self.assertIn("<img src=x>.spvt", title)
            self.assertIn(f"%{name} = Not 1u32", code)

    def test_a_diff_is_side_by_side_with_the_words_marked(self):
        with tempfile.NamedTemporaryFile() as old:
            Path(old.name).write_bytes(support.compile_shader(SHADER))
            new = support.compile_shader(SHADER.replace("3 * n", "5 * n"))
            page = support.run_spvt("diff", "--html", old.name, "-", stdin=new).stdout
        script = """
            const [a, b] = all('code.old,code.new').map(e => e.getBoundingClientRect());
            return [texts('.old mark'), texts('.new mark'), a.top == b.top && a.right <= b.left];
        """
        self.assertEqual(evaluate(page, script), [["3u32"], ["5u32"], True])

    def test_the_report_shows_each_pass(self):
        text = "spvt 1\nfunc @f() -> u32 {\n%a = Not 1u32 : u32\nreturn 2\n}\n"
        flags = ["-p", "dead-code,dead-code", "--html-report", "-", "-o", "/dev/null"]
        seen = evaluate(
            support.spvt("opt", *flags, stdin=text), "return texts('summary,code.old,p')"
        )
        self.assertEqual(
            seen, ["dead-code +0 \u22121", "  %a = Not 1u32 : u32", "dead-code: no change"]
        )

    def test_a_long_and_deep_page_scrolls_to_its_end(self):
        page = page_of(assemble(SHAPES["nested_ifs"](10_000)))
        script = """
            const last = all('code').at(-1);
            last.scrollIntoView();
            const box = last.getBoundingClientRect();
            return [scrollY > 100000, box.top >= 0 && box.top < innerHeight, last.textContent];
        """
        self.assertEqual(evaluate(page, script), [True, True, "}"])
