"""Runs a script of tests, and logs whether it reached an end of its own choosing."""

from __future__ import annotations

import os
import runpy
import sys
import traceback

from sitecustomize import IN_SCRIPT, SOLUTION, TESTS, log

RUN = f"script {os.getpid()}"
exit_at_once = os._exit


def end(status: object) -> None:
    if RUN == f"script {os.getpid()}":  # and not in a fork
        log("failed" if status else "passed", sys.argv[0])
        log("ended", RUN)


def own_exit(status: int) -> None:
    if os.path.abspath(sys._getframe(1).f_code.co_filename) in TESTS:
        end(status)
    exit_at_once(status)


def main() -> None:
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    os._exit = own_exit  # type: ignore[assignment]
    os.environ[IN_SCRIPT] = "1"
    os.environ.pop("PYTEST_PLUGINS", None)
    log("started", RUN)
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if not any(os.path.abspath(frame.filename) in SOLUTION for frame in traceback.extract_tb(stop.__traceback__)):
            end(stop.code)
        raise
    except BaseException:
        end(1)
        raise
    end(0)


main()
