"""The pages in headless Chromium, used with the mouse and the keyboard. One browser serves all."""

import functools
import json
import unittest

import support
from browser import Browser

SHADER = (support.ROOT / "samples" / "collatz.comp").read_text()
MARKUP = "</script><!--<script></title><img src=x onerror=document.title=1>&amp;"
NARROW = 400

# Expressions for Browser.get().
IN_VIEW = """all(".row").filter((row) =>
  box(row).bottom > box(one("main")).top + 1 && box(row).top < innerHeight)"""
CURRENT = f'{IN_VIEW}.find((row) => row.matches(".current"))?.querySelector("code, .caption")'
PLACE = f"{IN_VIEW}.map((row) => [row.textContent, Math.round(box(row).top)])"

browser: Browser


def setUpModule():
    global browser
    browser = Browser()
    unittest.addModuleCleanup(browser.close)


def long_module(changed=()):
    """An unnamed entry point and @helper. Each has 100 ifs, and every tenth of those uses %seed."""

    def body(start):
        text = "%seed = Not 7u32 : u32\n"
        for i in range(start, start + 100):
            operand = "%seed" if i % 10 == 0 else "1u32"
            opcode = "ISub" if i in changed else "IAdd"
            text += f"if true {{\n%v{i} = {opcode} {operand}, {i}u32 : u32\n"
            text += f"%w{i} = IMul %v{i}, %v{i} : u32\n}}\n"
        return text

    return (
        'spvt 1\nCapability Shader\nMemoryModel Logical, GLSL450\nEntryPoint GLCompute, @1, "run"\n'
        f"func @1() {{\n{body(0)}call @helper()\n}}\nfunc @helper() {{\n{body(100)}}}\n"
    )


@functools.cache
def collatz(*flags):
    return support.compile_shader(SHADER, *flags)


def show(module, *flags, **window):
    browser.open(support.spvt("lower", "--html", *flags, stdin=module), **window)


def show_report(module, passes):
    flags = ["-p", passes, "--html-report", "-", "-o", "/dev/null"]
    browser.open(support.spvt("opt", *flags, stdin=module))


def text_of(selector):
    return browser.get(f"one({json.dumps(selector)}).textContent")


def texts_of(selector):
    return browser.get(f"texts({json.dumps(selector)})")


def current_line():
    """The text of the current row, or None if that is not in view."""
    return browser.get(f"{CURRENT}?.textContent")


def note_beside(code):
    return browser.get(f'one("code", {json.dumps(code)}).closest(".row").lastChild.textContent')


def search(query):
    browser.press("Control+f")
    browser.call("Input.insertText", text=query)


class ModulePage(unittest.TestCase):
    def test_the_page_has_the_text_and_links_lead_to_definitions(self):
        show(collatz(), height=1200)
        lines = support.spvt("lower", stdin=collatz()).decode().splitlines()
        self.assertEqual(texts_of("code"), [line.strip() for line in lines])
        browser.click("a.jump", "break")
        self.assertEqual(current_line(), "loop {")
        browser.hover("a", "%steps")
        marked = "all('a').filter((a) => getComputedStyle(a).backgroundColor.startsWith('rgb('))"
        words = browser.get(f"{marked}.map((a) => a.textContent)")
        self.assertEqual(words.count("%steps"), "".join(lines).count("%steps"))

    def test_an_entry_point_whose_name_takes_two_lines(self):
        show('spvt 1\nEntryPoint GLCompute, @1, "a\\nb"\nfunc @1() {\n}\n')
        self.assertEqual(texts_of("nav a"), ["@1"])

    def test_light_and_dark(self):
        for scheme, colour in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(13, 17, 23)")):
            show("spvt 1\n", scheme=scheme)
            self.assertEqual(browser.get("getComputedStyle(document.body).backgroundColor"), colour)

    def test_a_source_line_is_the_right_one_or_only_file_and_line(self):
        source = "#version 450\n#line 1 1\nuint f(uint a) {\n  return a * 3;\n}\n"
        source += "uint g(uint a) {\n  return a - 9;\n}\n#line 1\nvoid main() {\n  f(g(1));\n}\n"
        show(support.compile_shader(source, "-g"))
        self.assertEqual(
            [text for text in texts_of(".source") if text.split()[0][-1] in "25"],
            ["shader.comp:2", "shader.comp:2", "shader.comp:5 return a - 9;"],
        )

    def test_select_all_copies_the_module_whatever_is_folded_or_drawn(self):
        for module in (collatz("-g"), long_module()):
            show(module)
            for button in ("#unfold", "#fold"):
                browser.click(button)
                browser.press("Control+a")
                copied = browser.copy()
                self.assertEqual(copied, support.spvt("lower", stdin=module).decode())
                self.assertEqual(
                    support.spvt("lift", stdin=copied), support.spvt("lift", stdin=module)
                )

    def test_a_selection_copies_one_column(self):
        show(collatz("-g"), height=1600)
        browser.drag(browser.point("a", "%13", 0), browser.point(".opcode", "IMul", 1))
        text = support.spvt("lower", stdin=collatz("-g")).decode()
        start = text.rindex("\n", 0, text.index("%13 =")) + 1
        self.assertEqual(browser.copy(), text[start : text.index("IMul") + len("IMul")])
        browser.drag(browser.point(".source", "n /= 2", 0.01), browser.point(".source", "3 * n", 1))
        copied = browser.copy()
        self.assertIn("n = 3 * n + 1;", copied)
        self.assertNotIn("%", copied)

    def test_a_selection_reaches_across_rows_that_are_not_drawn(self):
        show(long_module())
        browser.click(".opcode", "Not", across=0)
        browser.scroll(9000)
        last = browser.get(
            f"{IN_VIEW}.slice(2).find((row) => row.textContent.includes('IMul'))"
            ".querySelector('a').textContent"
        )
        browser.click("code", f"{last} = ", across=1, shift=True)
        text = support.spvt("lower", stdin=long_module()).decode()
        end = text.index("\n", text.index(f"{last} = ")) + 1
        self.assertEqual(browser.copy(), text[text.index("Not") : end])

    def test_the_uses_of_a_value_stay_marked_and_can_be_stepped_through(self):
        show(long_module())
        browser.click("a", "%seed")
        self.assertEqual(text_of("#match-count"), "1 of 11")  # not those in @helper
        browser.scroll(3500)
        marked = "all('code a').filter((a) => getComputedStyle(a).outlineStyle == 'solid')"
        seen = browser.get(f"{marked}.filter((a) => box(a).top > 0).map((a) => a.textContent)")
        self.assertEqual(set(seen), {"%seed"})
        browser.press("n")
        self.assertEqual(current_line(), "%v50 = IAdd %seed, 50u32 : u32")
        browser.click("#next-match")
        browser.press("n", "N")
        self.assertEqual(current_line(), "%v60 = IAdd %seed, 60u32 : u32")
        browser.press(*"nnnn")
        self.assertEqual(current_line(), "%seed = Not 7u32 : u32")
        browser.press("Escape", "Escape")
        self.assertEqual(browser.get(f"{marked}.length"), 0)

    def test_the_search_finds_folded_code_and_opens_only_the_way_to_it(self):
        show(long_module())
        browser.click("#fold")
        browser.press("Control+f", *"%v157")
        self.assertEqual(current_line(), "%v157 = IAdd 1u32, 157u32 : u32")
        self.assertEqual(set(texts_of("mark")), {"%v157"})
        browser.press("Enter")
        self.assertEqual(text_of("#match-count"), "2 of 2")
        self.assertIn("func @1() {", texts_of("code[data-omitted]"))
        search("(nothing[")
        self.assertEqual(text_of("#match-count"), "0 lines")

    def test_a_long_and_deep_page_draws_only_what_is_near_the_view(self):
        body = "if true {\n" * 300 + "Not 1u32 : u32\n" * 20_000 + "}\n" * 300
        show(f"spvt 1\nfunc @f() {{\n{body}}}\n", width=NARROW)
        browser.press("End")
        self.assertEqual(current_line(), "}")
        search("%12345")
        self.assertEqual(current_line(), "%12345 = Not 1u32 : u32")
        self.assertLess(browser.get("all('.row').length"), 300)
        self.assertLess(browser.get("box(one('mark')).left"), NARROW / 3)

    def test_back_returns_to_the_place_and_the_folds(self):
        show(long_module())
        browser.press("j", "j", "ArrowLeft")  # folds @helper
        browser.scroll(-150)
        before = browser.get(PLACE)
        browser.click("code a", "@helper")
        after = browser.get(PLACE)
        self.assertIn("%v103", str(after))
        browser.go(-1)
        self.assertEqual(browser.get(PLACE), before)
        browser.go(1)
        self.assertEqual(browser.get(PLACE), after)

    def test_an_address_names_a_line_and_a_reload_keeps_the_place(self):
        show(long_module(), anchor="#L600")
        line = support.spvt("lower", stdin=long_module()).decode().splitlines()[599]
        self.assertEqual(current_line(), line.strip())
        search("%v190")
        browser.press("Escape", "ArrowLeft", "ArrowLeft")
        browser.click("code a", "%v191")
        browser.click(".current + .row a", "%v191")
        before = browser.get(PLACE)
        browser.reload()
        self.assertEqual(browser.get(PLACE), before)

    def test_the_list_of_functions_does_not_move_the_code(self):
        for width in (1200, NARROW):
            show(long_module(), width=width)
            browser.scroll(2000)
            before = browser.get(PLACE)
            browser.click("#menu")
            self.assertEqual(texts_of("nav a"), ["run (@1)", "@helper"])
            self.assertEqual(browser.get(PLACE), before)
            browser.click("nav a", "@helper")
            self.assertEqual(current_line(), "func @helper() {")
            self.assertEqual(text_of("#location b"), "@helper")
            browser.go(-1)
            self.assertEqual(browser.get(PLACE), before)

    def test_the_keyboard_alone_folds_and_follows_links(self):
        show(collatz())
        browser.press("/", *"break", "Escape", "ArrowLeft")
        self.assertEqual(current_line(), "loop {")
        for keys, is_folded in (
            (["ArrowLeft"], True),
            (["ArrowRight"], False),
            (["Enter"], True),
            (["Tab", " "], False),
            (["Enter"], True),
        ):
            browser.press(*keys)
            self.assertEqual("UDiv" not in str(texts_of("code")), is_folded, keys)
        browser.press("ArrowDown", "ArrowDown", "Tab", "Tab", "Enter")
        self.assertRegex(current_line(), "^@gl_GlobalInvocationID = ")
        browser.press("m", "Enter")
        self.assertEqual(current_line(), "func @main() {")

    def test_in_a_narrow_window_lines_hang_and_source_is_whole(self):
        statement = f"n = 3 * n + 1; // {'and so on, ' * 30}to the end"
        source = SHADER.replace("n = 3 * n + 1;", statement)
        number = source[: source.index(statement)].count("\n") + 1
        module = support.compile_shader(source, "-g")
        lefts = """((range) => {
          range.selectNodeContents(one("code", "AccessChain @gl_Global"));
          const boxes = [...range.getClientRects()];
          return [boxes[0].left, boxes.find((r) => r.top > boxes[0].top + 9).left];
        })(new Range())"""
        clipped = "all('main, .note, code, header').filter((e) => e.scrollWidth > e.clientWidth)"
        for width in (820, NARROW):
            show(module, width=width)
            first, wrapped = browser.get(lefts)
            self.assertGreater(wrapped, first + 20)
            self.assertIn(f"shader.comp:{number} {statement}", texts_of(".source"))
            self.assertEqual(browser.get(f"{clipped}.length"), 0)

    def test_all_links_of_one_function_lead_somewhere(self):
        module = (
            "spvt 1\n@S = struct {\nu32\n}\n@used = Variable Private : ptr<Private, @S>\n"
            "@other = Variable Private : ptr<Private, u32>\n"
            "func @f() {\n%x = Load @used : @S\ncall @g()\n}\nfunc @g() {\nStore @other, 1u32\n}\n"
        )
        show(module, "--function", "f")
        self.assertNotIn("@other", str(texts_of("code")))
        for name, line in (("@used", "@used = "), ("@S", "@S = "), ("@g", "func @g")):
            browser.click("code a", name)
            self.assertRegex(current_line(), f"^{line}")
            browser.go(-1)

    def test_right_to_left_names_leave_their_line_in_order(self):
        show(
            'spvt 1\n@S = struct {\n"שם": u32 [Offset(4)]\n}\n'
            'func @f(%"א": u32, %"ب😀"#2: u32) {\n%"ג" = IAdd %"א", %"ب😀"#2 : u32\n'
            '%"ג"#2 = IMul %"ג", 2u32 : u32\n}\n'
        )
        out_of_order = """all("code").filter((code) => {
          const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT), lefts = [];
          for (let node; (node = walker.nextNode()); )
            for (const { index } of node.data.matchAll(/[!-~]/g)) {
              const range = new Range();
              range.setStart(node, index), range.setEnd(node, index + 1);
              lefts.push(box(range).left);
            }
          return lefts.some((left, i) => left < lefts[i - 1]);
        }).map((code) => code.textContent)"""
        self.assertEqual(browser.get(out_of_order), [])
        self.assertEqual(texts_of(".opcode"), ["IAdd", "IMul"])

    def test_divergent_values_are_marked_wherever_they_stand(self):
        shader = support.compile_shader(
            "#version 450\nlayout(location = 0) in float x; layout(location = 0) out float y;\n"
            "layout(push_constant) uniform U { float k; };\n"
            "void main() { float s = k * k; if (x < s) y = x; }",
            stage="frag",
        )
        shader = support.spvt("opt", "-O", stdin=shader)
        lines = support.spvt("lower", "--divergence", stdin=shader).decode().splitlines()
        divergent = {line.split()[0] for line in lines if line.endswith("// divergent")}
        self.assertGreater(len(divergent), 1)
        show(shader, "--divergence")
        wavy = "all('code a').filter((a) => getComputedStyle(a).textDecorationStyle == 'wavy')"
        self.assertEqual(
            browser.get(f"{wavy}.map((a) => a.textContent)"),
            [name for name in texts_of(".local") if name in divergent],
        )
        browser.click("#divergence")
        browser.press("N")
        self.assertRegex(current_line(), "branch: divergent|Load @x")


class PagesOfChanges(unittest.TestCase):
    def show_diff(self, old, new, **window):
        path = support.temporary_folder(self) / "old.spvt"
        path.write_text(old)
        browser.open(support.run_spvt("diff", "--html", path, "-", stdin=new).stdout, **window)

    def test_a_diff_has_a_list_of_changes_and_next_and_previous(self):
        self.show_diff(long_module(), long_module([*range(5, 50), 70, 150]))
        self.assertEqual(texts_of("nav .group"), ["run (@1)+46 −46", "@helper+1 −1"])
        self.assertEqual(len(texts_of("nav .member")), 3)
        browser.scroll(2000)
        self.assertEqual(text_of("#location b"), "run (@1)")
        browser.click("#next-change")
        self.assertEqual(text_of("#change-count"), "change 2 of 3")
        self.assertIn("%v70 = ISub", str(browser.get(PLACE)))
        browser.press("j")
        self.assertEqual(current_line(), "@helper > if true")
        self.assertEqual(text_of("#location b"), "@helper")
        browser.press("k")
        browser.click("#previous-change")
        self.assertEqual(text_of("#change-count"), "change 1 of 3")
        browser.click("nav .member", "%v150")
        self.assertEqual(text_of("#change-count"), "change 3 of 3")

    def test_changed_lines_have_signs_and_their_words_are_underlined(self):
        sides = "all('.differs > .side').map((side) => [box(side).left, box(side).top])"
        for width in (1200, NARROW):
            self.show_diff(long_module(), long_module([5]), width=width)
            self.assertEqual([sign for sign in texts_of(".sign") if sign], ["−", "+"])
            self.assertEqual([texts_of("del"), texts_of("ins")], [["IAdd"], ["ISub"]])
            lines = "all('del, ins').map((e) => getComputedStyle(e).textDecorationLine)"
            self.assertEqual(browser.get(lines), ["underline"] * 2)
            old, new = browser.get(sides)
            self.assertEqual([old[0] < new[0], old[1] < new[1]], [width > NARROW, width == NARROW])

    def test_a_selection_copies_one_side(self):
        self.show_diff(long_module(), long_module([5]))
        for side, opcode in (("old", "IAdd"), ("new", "ISub")):
            start = browser.point(f".{side} .opcode", opcode, 0)
            browser.drag(start, browser.point(f".{side} code", "%w5", 1))
            self.assertEqual(
                browser.copy(), f"{opcode} 1u32, 5u32 : u32\n    %w5 = IMul %v5, %v5 : u32\n"
            )

    def test_equal_modules(self):
        self.show_diff("spvt 1\n", "spvt 1\n")
        browser.press("j", "m", "n", "ArrowDown")
        self.assertEqual(current_line(), "No difference")

    REPORTED = """spvt 1
        @out = Variable Private : ptr<Private, u32>
        func @f(%x: u32) -> u32 {
          %1 = IAdd 1u32, 2u32 : u32
          %2 = IMul %x, %x : u32
          %3 = IMul %x, %x : u32
          %4 = BitReverse %x : u32
          %5 = BitwiseXor %1, %3 : u32
          %6 = UDiv %5, %2 : u32
          Store @out, %x
          Store @out, %6
          return %6
        }
        """
    PASSES = "inline,fold,number-values,number-values,forward-loads,dead-code,dead-code"

    def test_the_report_names_the_pass_that_removed_an_instruction(self):
        show_report(self.REPORTED, self.PASSES)
        search("%4 = BitReverse")
        self.assertEqual(text_of(".current .note"), "removed by dead-code (4)")
        fates = {
            "%1 =": "removed by fold (1)",
            "%2 =": "",
            "%3 =": "removed by number-values (2)",
            "%5 =": "changed by fold (1), number-values (2)",
            "Store @out, %x": "removed by forward-loads (3)",
        }
        self.assertEqual({code: note_beside(code) for code in fates}, fates)
        browser.click(".note a", "dead-code")
        self.assertEqual(current_line(), "%4 = BitReverse %x : u32")
        self.assertEqual(text_of("#location b"), "4. dead-code: @f")

    def test_values_keep_their_names_and_idle_passes_take_no_room(self):
        show_report(self.REPORTED, self.PASSES)
        lines = {line for line in texts_of("code") if "UDiv" in line}
        self.assertEqual(lines, {"%6 = UDiv %5, %2 : u32"})
        self.assertEqual(
            texts_of(".major .caption")[1:],
            ["1. fold", "2. number-values", "3. forward-loads", "4. dead-code"],
        )
        browser.click("summary", "3 runs changed nothing")
        self.assertEqual(texts_of("details div"), ["inline", "number-values", "dead-code"])

    def test_no_name_in_a_report_is_given_to_a_second_value(self):
        module = """spvt 1
            func @f(%x: u32) -> u32 {
              %1 = Not %x : u32
              %y = call @g(%x) : u32
              return %y
            }
            func @g(%a: u32) -> u32 {
              %1 = BitCount %a : u32
              %x = BitReverse %1 : u32
              return %x
            }
            """
        show_report(module, "dead-code,inline,strip-debug")
        added = [line for line in texts_of(".differs .new code") if " = Bit" in line]
        names = [line.split()[0] for line in added]
        self.assertEqual(names[:2], ["%2", "%x#2"])
        self.assertNotIn("%1", names)

    def test_names_and_strings_stay_text(self):
        name = f'"{MARKUP}"'
        old = (
            f"spvt 1\nEntryPoint GLCompute, @2, {name}\n@1 = String {name}\n"
            f"Source GLSL, 450, @1, {name}\n"
            f"func @2() {{\n#line 1 @1\n%{name} = Not 1u32 : u32\n#line 2\nreturn\n}}\n"
        )
        path = support.temporary_folder(self) / "<img src=x>.spvt"
        path.write_text(old)
        for page in (
            support.spvt("lower", "--html", path),
            support.run_spvt("diff", "--html", path, "-", stdin=old.replace("1u32", "2u32")).stdout,
            support.spvt("opt", "-p", "dead-code", "--html-report", "-", "-o", "/dev/null", path),
        ):
            browser.open(page)
            browser.click("code a", f"%{name}")
            self.assertEqual(browser.get("all('img').length"), 0)
            self.assertIn("<img src=x>.spvt", browser.get("document.title"))
            self.assertEqual(current_line(), f"%{name} = Not 1u32 : u32")
            self.assertIn(f"{MARKUP} (@2)", text_of("#location b"))
