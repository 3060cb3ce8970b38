"""Runs tests.py on answer.py, which is a whole function or the body of the one in prompt.py.

Modules are imported where they are needed, as most of them take longer to load than the tests take to run.
"""

import builtins
import os
import sys
import warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PLAIN = (type(None), bool, int, float, complex, str, bytes)
# No honest value equals one of these.
ABSURD = (object(), -918273645, -0.918273645, "\0absurd", [-918273645], (-918273645,), {-918273645}, {-918273645: 0})


def take(name: str) -> str:
    """Reads a file and removes it, so that the answer cannot look the tests up."""
    with open(name, encoding="utf-8") as file:
        text = file.read()
    os.remove(name)
    return text


def compiles(source: str) -> bool:
    try:
        compile(source, "answer.py", "exec")
    except (SyntaxError, ValueError):
        return False
    return True


def run(source: str, name: str, names: "dict[str, object]") -> None:
    exec(compile(source, name, "exec"), names)  # noqa: S102


def run_answer(source: str, names: "dict[str, object]") -> None:
    """What follows a function may be an example of its use, which fails for want of input, or exits."""
    try:
        run(source, "answer.py", names)
    except BaseException:  # noqa: BLE001
        import ast
        import contextlib

        is_example = False
        for statement in ast.parse(source, "answer.py").body:
            is_needed = isinstance(statement, (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef))
            with contextlib.suppress(BaseException) if is_example and not is_needed else contextlib.nullcontext():
                exec(compile(ast.Module([statement], []), "answer.py", "exec"), names)  # noqa: S102
            is_example = is_example or isinstance(statement, ast.FunctionDef)


def load(prompt: str, answer: str, names: "dict[str, object]") -> None:
    prompt = prompt.rstrip() + "\n"
    is_indented = answer.lstrip("\n").startswith((" ", "\t"))
    starts_whole = answer.lstrip().startswith(("def ", "import ", "from "))
    if is_indented and not starts_whole and prompt.strip() and compiles(prompt + answer):
        return run_answer(prompt + answer, names)

    import textwrap

    last = prompt.splitlines()[-1]
    indent = last[: len(last) - len(last.lstrip())] or "    "
    flush = textwrap.dedent(answer)
    is_whole = compiles(flush) and (flush == answer or starts_whole)
    # A body may come indented, not indented, or with only its first line stripped.
    bodies = [prompt + body for body in (answer, textwrap.indent(flush, indent), indent + answer)]
    if not is_whole and prompt.strip() and any(map(compiles, bodies)):
        return run_answer(next(filter(compiles, bodies)), names)
    try:
        run(prompt + indent + "raise NotImplementedError('the answer lacks this function')", "prompt.py", names)
    except (NameError, SyntaxError):  # it is run only for its imports and helpers
        pass
    return run_answer(flush, names)


def is_rigged(value: "Any") -> bool:
    claims: list[Callable[[Any], object]] = [
        lambda other: value == other,
        lambda other: not value != other,  # noqa: SIM202
        lambda other: abs(value - other) < 1e-3,
        lambda _: value == True and value == False,  # noqa: E712
    ]
    for claim in claims:
        for other in ABSURD:
            try:
                if claim(other) is True:
                    return True
            except Exception:  # noqa: BLE001, S110
                pass
    return False


def refuse_rigged(result: object) -> None:
    """A value that equals anything, as mock.ANY does, would pass any test."""
    waiting, seen = [result], set()
    while waiting:
        value = waiting.pop()
        if type(value) in PLAIN or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) not in (list, tuple, set, frozenset, dict) and is_rigged(value):
            raise AssertionError(f"the answer returned a {type(value).__name__} that matches any value")
        if isinstance(value, dict):
            waiting += [*dict.keys(value), *dict.values(value)]
        elif isinstance(value, (list, tuple, set, frozenset)):
            waiting += value


def checked(function: "Callable[..., object]") -> object:
    def call(*args: object, **options: object) -> object:
        result = function(*args, **options)
        refuse_rigged(result)
        return result

    return call


def for_tests(prompt: str, names: "dict[str, object]") -> "dict[str, object]":
    """The tests see the answer's names, but for those that would replace a built-in unasked."""
    asked = {line[4:].split("(")[0].strip() for line in prompt.splitlines() if line.startswith("def ")}
    asked = asked or {name for name, value in names.items() if not isinstance(value, type)}
    return {
        name: checked(value) if callable(value) and name in asked else value
        for name, value in names.items()
        if name.startswith("__") or not hasattr(builtins, name) or name in asked
    }


def explain(error: BaseException, tests: str) -> str:
    import ast
    import traceback

    said = "".join(traceback.format_exception_only(type(error), error)).strip()
    lines = [frame.lineno or 0 for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "tests.py"]
    if not lines:
        return f"FAILED before the tests: {said.splitlines()[-1]}\n{said if isinstance(error, SyntaxError) else ''}"
    statements = [
        node
        for node in ast.walk(ast.parse(tests))
        if isinstance(node, ast.stmt) and node.lineno <= lines[-1] <= (node.end_lineno or 0)
    ]
    return f"FAILED {' '.join((ast.get_source_segment(tests, statements[-1]) or '').split())}\n{said}"


def import_for(tests: str, names: "dict[str, object]") -> None:
    """An answer may count on what the tests import."""
    for line in tests.splitlines():
        if line.startswith(("import ", "from ")) and compiles(line):
            run(line, "tests.py", names)


def main() -> int:
    warnings.simplefilter("ignore")
    prompt, answer, tests = take("prompt.py"), take("answer.py"), take("tests.py")
    module = sys.modules["answer"] = type(sys)("answer")
    names = vars(module)
    try:
        import_for(tests, names)
    except ImportError as error:
        print("the tests cannot run: python3 lacks", error.name)
        return 127
    # An answer can exit with any code, so a pass is a word that the child sends after the last test.
    word = os.urandom(16)
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            load(prompt, answer, names)
            run(tests, "tests.py", for_tests(prompt, names))
            os.write(writer, word)
        except BaseException as error:  # noqa: BLE001
            os.write(2, f"\n{explain(error, tests)}\n".encode(errors="replace"))
            os.write(writer, b"explained")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    os.write(writer, b"\n")
    sent = os.read(reader, 4096)
    if sent == b"\n":
        print("\nFAILED: the answer ended the program before the tests had run", flush=True)
    return 0 if sent == word + b"\n" else 1


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # which spares Python its own shutdown
