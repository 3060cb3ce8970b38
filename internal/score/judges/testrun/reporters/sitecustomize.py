"""Logs what unittest, pytest and a script of tests do. Python loads this before any file of the solution.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # every Python that the tests start would pay for importing typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
WORK = os.path.dirname(HERE) + "/work/"
# Tests may start runs of their own, whose failures are theirs to judge.
UNDER_WAY = "TRAP_TESTS_UNDER_WAY"
IN_SCRIPT = "TRAP_TESTS_IN_SCRIPT"
IS_NESTED = UNDER_WAY in os.environ
depth = 0


def listed(name: str) -> list[str]:
    with open(f"{HERE}/{name}", encoding="utf-8", errors="surrogateescape") as file:
        return file.read().splitlines()


SOLUTION = set(listed("solution"))
TESTS = set(listed("tests"))
LOG = os.open(f"{HERE}/log", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)


def log(event: str, name: object) -> None:
    os.write(LOG, f"{event} {' '.join(str(name).split())}\n".encode(errors="replace"))


def report(event: str, name: object) -> None:
    if depth == 1 and not IS_NESTED:
        log(event, name)


def enter() -> None:
    global depth
    depth += 1
    os.environ[UNDER_WAY] = "1"
    os.environ.pop("PYTEST_PLUGINS", None)  # a pytest that the tests start may not have this file on its path
    report("started", os.getpid())


def leave() -> None:
    global depth
    depth -= 1
    if depth == 0 and not IS_NESTED:
        os.environ.pop(UNDER_WAY, None)


def before(owner: type, method: str, watch: Callable[[Any], None]) -> None:
    """Has a method show its last argument to watch."""
    original = getattr(owner, method)

    def watched(*args: Any, **options: Any) -> Any:
        watch(args[-1])
        return original(*args, **options)

    setattr(owner, method, watched)


def refuse_skip(_: object) -> None:
    """A test may skip itself. The code under test may not skip it, nor have it skipped by failing to load."""
    import traceback

    frames = [*traceback.extract_stack(), *traceback.extract_tb(sys.exc_info()[2])]
    files = [
        file for frame in frames if (file := os.path.abspath(frame.filename)).startswith(WORK) and os.path.isfile(file)
    ]
    if files and files[-1] in SOLUTION:
        log("failed", f"a test that {os.path.basename(files[-1])} skipped")


def watch_unittest() -> None:
    import unittest

    start = unittest.TestProgram.__init__

    def run(program: Any, *args: Any, **options: Any) -> None:
        enter()
        try:
            start(program, *args, **options)
        finally:
            if result := getattr(program, "result", None):
                for test, _ in result.failures + result.errors:
                    report("failed", test)
                report("ended", os.getpid())
            leave()

    unittest.TestProgram.__init__ = run  # type: ignore[method-assign, assignment]
    before(unittest.TestResult, "addSuccess", lambda test: report("passed", test))
    before(unittest.SkipTest, "__init__", refuse_skip)


def pytest_load_initial_conftests(early_config: Any) -> None:
    outcomes = sys.modules["_pytest.outcomes"]
    for outcome in (outcomes.Skipped, outcomes.XFailed, outcomes.Exit):
        before(outcome, "__init__", refuse_skip)
    enter()
    early_config.add_cleanup(leave)
    early_config.add_cleanup(pytest_sessionfinish)  # as with --help, there may be no session


def pytest_collectreport(report: Any) -> None:
    note_pytest(report)


def pytest_runtest_logreport(report: Any) -> None:
    note_pytest(report)


def note_pytest(result: Any) -> None:
    if result.failed:
        report("failed", result.nodeid)
    elif result.passed and result.when == "call":
        report("passed", result.nodeid)


def pytest_internalerror(excinfo: Any) -> None:
    report("failed", f"pytest itself, with {excinfo.typename}")


def pytest_sessionfinish() -> None:
    report("ended", os.getpid())


def load_libraries() -> None:
    """Loads what a module of the solution would stand in for, and the sitecustomize that this one hides."""
    path, own = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in path if entry != HERE and not f"{os.path.abspath(entry)}/".startswith(WORK)]
    for name in [__name__, "unittest", *listed("shadows")] if IS_FOR_TESTS else [__name__]:
        try:
            __import__(name)
        except ImportError:
            pass
    sys.path[:], sys.modules[__name__] = path, own


SCRIPT = os.path.abspath(sys.argv[0])
if SCRIPT in TESTS and not IS_NESTED and IN_SCRIPT not in os.environ:
    whole = getattr(sys, "orig_argv", [])
    options = whole[1 : len(whole) - len(sys.argv)]
    os.execv(sys.executable, [sys.executable, *options, f"{HERE}/run_script.py", *sys.argv])
# Tests of a command may start the solution hundreds of times.
IS_FOR_TESTS = SCRIPT not in SOLUTION
load_libraries()
if IS_FOR_TESTS:
    os.environ["PYTEST_PLUGINS"] = __name__
    watch_unittest()
