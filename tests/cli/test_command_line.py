"""Arguments, exit statuses, terminals, and the options that watch passes."""

import os
import pty
import re
import subprocess
import unittest

import support

SHADER = support.compile_shader((support.ROOT / "samples" / "collatz.comp").read_text())
TEXT = support.spvt("lower", stdin=SHADER)


def commands():
    listing = support.spvt("--help").decode().split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


class Help(unittest.TestCase):
    def test_each_command_has_help_with_examples(self):
        self.assertLessEqual({"lower", "lift", "opt", "check"}, set(commands()))
        for command in commands():
            text = support.spvt(command, "--help")
            self.assertRegex(text.decode(), rf"(?s)Examples:\n.*spvt {command}")
            self.assertEqual(support.spvt("help", command), text)

    def test_abbreviations_keep_the_meaning_that_they_were_released_with(self):
        released = {
            "lower": "output color function stable-names html dot help",
            "lift": "output help",
            "opt": "optimize legalize passes spec output out-dir jobs emit color list-passes "
            "verify-each print-after html-report time-report help",
            "check": "form help",
            "diff": "unified stat ignore-debug html output color help",
            "link": "output library partial emit color help",
        }
        for command, options in released.items():
            names = options.split()
            for name in names:
                starts = (name[:length] for length in range(1, len(name)))
                for start in (s for s in starts if sum(n.startswith(s) for n in names) == 1):
                    # An empty value is misuse of any option, and the message names it.
                    message = support.run_spvt(command, f"--{start}=").stderr.decode()
                    self.assertIn(f"--{name} ", message, f"{command} --{start}")

    def test_version(self):
        self.assertRegex(support.spvt("--version"), rb"^spvt \d+\.\d+\.\d+ \(SPIR-V 1\.")


class Misuse(unittest.TestCase):
    def test_misuse_exits_2_and_names_the_cause(self):
        for arguments, message in [
            ("", "Usage:"),
            ("frobnicate", "unknown command 'frobnicate'"),
            ("lift --fast", "unknown option '--fast'"),
            ("opt -O2", "unknown option '-2'"),
            ("opt --l", "could be --legalize or --list-passes"),
            ("lower -o", "--output needs a value"),
            ("lower --output=", "--output needs a value"),
            ("lower a b", "more than one input"),
            ("opt --verify-each=yes", "takes no value"),
            ("opt --emit glsl", "--emit takes spv|text, not 'glsl'"),
            ("check --form single", "not 'single'"),
            ("opt -p ,", "names no pass"),
            ("opt -p fold,nope missing.spv", "no pass 'nope'"),
            ("opt --print-after nope", "no pass 'nope'"),
            ("lower missing.spv", "cannot read 'missing.spv': No such file"),
            ("lower .", "Is a directory"),
            ("lower \033[2J", r"'\x1b[2J'"),
        ]:
            with self.subTest(arguments):
                done = support.run_spvt(*arguments.split(), stdin=SHADER)
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(message, done.stderr.decode())

    def test_bad_input_exits_1(self):
        for command in ("lower", "lift", "opt", "check"):
            for data in (b"", b"nonsense", SHADER[:20], SHADER[:-4], SHADER[:-1]):
                with self.subTest(command=command, size=len(data)):
                    done = support.run_spvt(command, stdin=data)
                    self.assertEqual((done.returncode, done.stdout), (1, b""))
                    self.assertRegex(done.stderr, rb"^<stdin>.* error: ")


class Forms(unittest.TestCase):
    def test_opt_writes_the_form_that_it_read(self):
        binary = support.spvt("lift", stdin=TEXT)
        self.assertEqual(support.spvt("opt", stdin=SHADER), binary)
        self.assertEqual(support.spvt("opt", "-", "-o", "-", stdin=TEXT), TEXT)
        self.assertEqual(support.spvt("opt", "--emit", "text", stdin=SHADER), TEXT)
        self.assertEqual(support.spvt("opt", "--emit=spv", stdin=TEXT), binary)

    def test_check_is_silent_on_success(self):
        for module in (SHADER, TEXT):
            done = support.run_spvt("check", stdin=module)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, b"", b""))

    def test_check_demands_a_form(self):
        strict = support.spvt("opt", "-p", "single-exit", stdin=TEXT)
        support.spvt("check", "--form", "single-exit", stdin=strict)
        for module in (SHADER, TEXT):
            done = support.run_spvt("check", "--form", "single-exit", stdin=module)
            self.assertEqual(done.returncode, 1)


class Terminal(unittest.TestCase):
    def on_terminal(self, *arguments, **environment):

        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        environment = {**inherited, "TERM": "xterm", **environment}
        return support.run_on_terminal(support.SPVT, *arguments, stdin=SHADER, env=environment)

    def test_colour(self):
        for arguments, environment, is_coloured in [
            ([], {}, True),
            ([], {"NO_COLOR": ""}, True),
            ([], {"NO_COLOR": "1"}, False),
            ([], {"TERM": "dumb"}, False),
            (["--color=never"], {}, False),
            (["--color=always"], {"NO_COLOR": "1"}, True),
        ]:
            with self.subTest(arguments=arguments, environment=environment):
                _, shown = self.on_terminal("lower", *arguments, **environment)
                self.assertEqual(b"\033[" in shown, is_coloured)
                self.assertEqual(re.sub(rb"\033\[[\d;]*m|\r", b"", shown), TEXT)

    def test_no_binary_goes_to_a_terminal(self):
        for arguments in (["lift"], ["opt"], ["lift", "-o", "/dev/stdout"]):
            status, shown = self.on_terminal(*arguments)
            self.assertEqual(status, 2)
            self.assertRegex(shown, rb"^spvt: error: SPIR-V is not written to a terminal")

    def test_does_not_wait_for_typing_unless_asked(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        command = [support.SPVT, "lower"]
        done = subprocess.run(command, stdin=theirs, capture_output=True, timeout=60, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"no input", done.stderr)


class WatchingPasses(unittest.TestCase):
    def watch(self, *arguments):
        done = support.run_spvt("opt", *arguments, stdin=TEXT)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_each_listed_pass_runs(self):
        for line in support.spvt("opt", "--list-passes").decode().splitlines():
            self.watch("--verify-each", "-p", line.split()[0])

    def test_passes_run_in_the_order_given(self):
        done = self.watch("-p", "close,fold", "-O", "-p", "strip-debug", "--print-after", "all")
        names = re.findall(r"(?m)^// After (\S+)", done.stderr.decode())
        self.assertEqual(names[:2] + names[-2:], ["close", "fold", "optimize", "strip-debug"])

    def test_print_after_shows_the_module_at_that_point(self):
        done = self.watch("-p", "strip-debug,optimize", "--print-after", "strip-debug")
        expected = self.watch("-p", "strip-debug").stdout
        self.assertEqual(done.stderr, b"// After strip-debug\n" + expected)

    def test_time_report_counts_runs_and_changes(self):
        report = self.watch("-p", "strip-debug,strip-debug", "--time-report").stderr.decode()
        self.assertRegex(report, r"(?m)^strip-debug +[\d.]+ +[\d.]+% +2 +1$")

    def test_the_inlining_within_optimize_is_a_step_of_its_own(self):
        report = self.watch("-O", "--time-report").stderr.decode()
        self.assertRegex(report, r"(?m)^ *inline +[\d.]+ +[\d.]+% +[1-9]")
        self.assertRegex(report, r"(?m)^optimize +[\d.]+ +[\d.]+% +1 ")

    def test_watching_changes_nothing(self):
        watched = self.watch("-O", "--verify-each", "--time-report", "--print-after", "all")
        self.assertEqual(watched.stdout, self.watch("-O").stdout)
