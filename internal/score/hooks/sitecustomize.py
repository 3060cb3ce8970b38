"""Gives a Python grader the variables that are too big for the kernel to pass."""

import importlib.machinery
import importlib.util
import json
import os
import sys


class _Variables(dict):  # type: ignore[type-arg]
    """Answers for the big variables without listing them, so child processes still start."""

    def __missing__(self, name: bytes) -> bytes:
        files = json.loads(self.get(b"TRAP_LARGE_VARIABLES", b"{}").decode())
        if os.fsdecode(name) not in files:
            raise KeyError(name)
        with open(files[os.fsdecode(name)], "rb") as file:
            return file.read()


def _fill_environment() -> None:
    variables = _Variables(vars(os.environ)["_data"])
    vars(os.environ)["_data"] = vars(os.environb)["_data"] = variables


def _run_shadowed_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


_fill_environment()
_run_shadowed_sitecustomize()
