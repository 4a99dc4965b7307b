"""Both bindings as users get them: from a git URL, outside the checkout. run.sh runs this."""

import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import support

HERE = Path(__file__).parent
SHADER = support.compile_shader((support.ROOT / "samples" / "collatz.comp").read_text())
# Each package builds the library once. That takes a fraction of the time without optimization.
QUICK = {"SKBUILD_CMAKE_BUILD_TYPE": "None", "CMAKE_BUILD_TYPE": "None"}
ENVIRONMENT = {**QUICK, **os.environ}
ENVIRONMENT.pop("SPVT_PREBUILT", None)
WORK = Path(tempfile.mkdtemp())
REPOSITORY = WORK / "repository"


def run(*command, how=support.output, **variables):
    return how(*command, cwd=WORK, env=ENVIRONMENT | variables, timeout=1800)


def git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    return run("git", "-C", REPOSITORY, *identity, *arguments).decode().strip()


def setUpModule():
    """A repository of the working tree, so that what is not committed yet is tested too."""
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    names = run("git", "-C", support.ROOT, "ls-files", "-z", "-co", "--exclude-standard")
    for name in os.fsdecode(names).split("\0"):
        if (support.ROOT / name).is_file():
            (REPOSITORY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(support.ROOT / name, REPOSITORY / name)
    git("init")
    git("add", ".")
    git("commit", "-m", "The working tree")
    (WORK / "collatz.spv").write_bytes(SHADER)


class PackageTestCase(unittest.TestCase):
    def assert_optimized_and_masked(self, optimized, masked):
        self.assertEqual(optimized, support.spvt("opt", "-O", stdin=SHADER))
        support.validate(masked, "vulkan1.1")
        self.assertIn("OpUMod", support.disassemble(optimized))
        self.assertNotIn("OpUMod", support.disassemble(masked))

    def assert_names_missing_headers(self, *command, **variables):
        toolchain = WORK / "no-headers.cmake"
        toolchain.write_text("set(CMAKE_DISABLE_FIND_PACKAGE_SPIRV-Headers ON)")
        done = run(*command, how=support.run, CMAKE_TOOLCHAIN_FILE=str(toolchain), **variables)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(b"apt-get install spirv-headers", done.stdout + done.stderr)


class CargoTest(PackageTestCase):
    def test_a_git_dependency_builds_the_library_and_runs_a_pass(self):
        project = WORK / "consumer"
        (project / "src").mkdir(parents=True)
        shutil.copy(HERE / "consumer.rs", project / "src" / "main.rs")
        (project / "Cargo.toml").write_text(
            '[package]\nname = "consumer"\nversion = "0.1.0"\nedition = "2021"\n'
            f'[dependencies]\nspvt = {{ git = "{REPOSITORY.as_uri()}" }}\n'
        )
        cargo = "cargo", "run", "--manifest-path", project / "Cargo.toml"
        folders = {"CARGO_HOME": str(WORK / "cargo"), "CARGO_TARGET_DIR": str(WORK / "target")}
        self.assert_names_missing_headers(*cargo, **folders)
        run(*cargo, **folders)
        results = WORK / "small-rust.spv", WORK / "masked-rust.spv"
        self.assert_optimized_and_masked(*map(Path.read_bytes, results))


class PipTest(PackageTestCase):
    @classmethod
    def setUpClass(cls):
        """For a URL that names a commit, pip keeps the wheel that it has built."""
        pip = sys.executable, "-m", "pip", "install", "--no-index", "--cache-dir", WORK / "cache"
        url = f"git+{REPOSITORY.as_uri()}@{git('rev-parse', 'HEAD')}"
        url += "#subdirectory=ir/bindings/python"
        run(*pip, "--no-build-isolation", "--target", "from-git", url)
        [cls.wheel] = (WORK / "cache").rglob("*.whl")
        run(*pip, "--target", "from-wheel", cls.wheel)
        page = (support.ROOT / "docs" / "python.md").read_text()
        examples = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S))
        saving = 'Path("masked.spv").write_bytes(module.lift())\n'
        (WORK / "examples.py").write_text(examples + saving)

    def test_the_examples_of_the_docs_run(self):
        for site in "from-git", "from-wheel":
            run(sys.executable, "examples.py", PYTHONPATH=str(WORK / site))
            results = [WORK / "small.spv", WORK / "masked.spv"]
            self.assert_optimized_and_masked(*map(Path.read_bytes, results))
            for path in results:
                path.unlink()

    def test_missing_headers_are_named(self):
        pip = sys.executable, "-m", "pip", "wheel", "--no-index", "--no-build-isolation"
        self.assert_names_missing_headers(*pip, REPOSITORY / "ir" / "bindings" / "python")

    def test_a_type_checker_takes_the_examples(self):
        mypy = "mypy", "--strict", "--python-executable", sys.executable
        report = run(*mypy, "examples.py", PYTHONPATH=str(WORK / "from-wheel"))
        self.assertIn(b"Success", report)

    def test_the_wheel_serves_every_python_and_passes_the_tests(self):
        self.assertRegex(self.wheel.name, r"^spvt-[\d.]+-py3-none-(?!any)")
        path = os.pathsep.join(map(str, [WORK / "from-wheel", HERE.parent]))
        tests = "bindings.test_python", "bindings.test_numpy"
        run(sys.executable, "-B", "-m", "unittest", *tests, PYTHONPATH=path)
