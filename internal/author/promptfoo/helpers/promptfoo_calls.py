"""Calls the Python of a promptfoo config as promptfoo would: providers, prompts and, as a program, assertions."""

import asyncio
import contextlib
import importlib.util
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = (Path(__file__).parent / "CONFIG_FOLDER").resolve()

Request = dict[str, Any]


def load(path: str | Path, name: str) -> Any:
    file = ROOT / path
    os.chdir(ROOT)
    sys.path.insert(0, str(file.parent))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    found: Any = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, found)
    spec.loader.exec_module(found)
    for part in name.split("."):
        found = getattr(found, part)
    return found


def finished(result: Any) -> Any:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except (TypeError, ValueError):
        return text


def prompt_of(request: Request) -> str:
    text: str = json.dumps(request["messages"]) if len(request["messages"]) > 1 else request["input"]
    return text


def context_of(request: Request) -> Request:
    return {"vars": request["vars"], "test": {"vars": request["vars"]}}


def options_of(path: str, config: str) -> Request:
    config = re.sub(r"\{\{\s*env\.(\w+)\s*\}\}", lambda match: json.dumps(os.environ.get(match[1], ""))[1:-1], config)
    return {"id": path, "config": {"basePath": str(ROOT), **json.loads(config)}}


def provider(path: str, name: str, config: str) -> Callable[[Request], Any]:
    call_api = load(path, name or "call_api")

    def call(context: Request) -> Any:
        reply = finished(call_api(prompt_of(context), options_of(path, config), context_of(context)))
        if reply.get("error"):
            raise RuntimeError(reply["error"])
        return {**reply, "answer": reply.get("output")}

    return call


def command(line: str, _: str, config: str) -> Callable[[Request], Any]:
    def call(context: Request) -> Any:
        given = [prompt_of(context), json.dumps(options_of(line, config)), json.dumps(context_of(context))]
        return subprocess.run(
            [*shlex.split(line), *given], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
        ).stdout.strip()

    return call


def echo(*_: str) -> Callable[[Request], Any]:
    return lambda context: prompt_of(context)


def fill(text: Any, variables: Request) -> Any:
    return (
        re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda match: str(variables.get(match[1], match[0])), text)
        if isinstance(text, str)
        else text
    )


def prompt(path: str, name: str, _: str) -> Callable[[Request], Any]:
    build = load(path, name) if name else None

    def call(context: Request) -> Any:
        given = {"vars": context["vars"], "provider": {}, "config": {}}
        if build:
            made = finished(build(given))
        else:  # a script, which prints its prompt
            made = subprocess.run(
                [sys.executable, path, json.dumps(given)], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
            ).stdout.strip()
        if isinstance(made, dict):
            made = made.get("prompt", made)
        messages = parsed(made)
        if not (isinstance(messages, list) and messages and isinstance(messages[0], dict)):
            return fill(made, context["vars"])
        return [
            {"role": each["role"].replace("developer", "system"), "content": fill(each["content"], context["vars"])}
            for each in messages
        ]

    return call


def verdict(result: Any, rules: Request) -> Request:
    if isinstance(result, str):
        result = parsed(result.lower() if result.lower() in ("true", "false") else result)
    reason = f"it gave {result!r}"
    threshold = rules.get("threshold")
    if isinstance(result, bool):
        passes = result
    elif isinstance(result, int | float):
        passes = result > 0 if threshold is None else result >= threshold
    elif isinstance(result, dict) and isinstance(result.get("pass", result.get("pass_")), bool):
        passes = bool(result.get("pass", result.get("pass_"))) and (
            threshold is None or result.get("score", 1) >= threshold
        )
        reason = str(result.get("reason", reason))
    else:
        return {"pass": False, "reason": reason}
    return {"pass": passes != rules.get("not", False), "reason": reason}


def read_json(path: Path) -> Any:
    return json.loads(path.read_text()) if path.exists() else {}


def run_assertion(path: str, name: str, rules: Request) -> Request:
    manifest = json.loads(os.environ["TRAPTASK_MANIFEST"])
    data = read_json(Path(manifest["outputs_dir"], "data.json"))
    output = Path(manifest["run"]["stdout"]).read_text().removesuffix("\n")
    output = parsed(output) if rules.get("parse") else output
    context = context_of({"vars": read_json(Path(manifest["inputs_dir"], "vars.json"))})
    context.update(
        config=rules.get("config"), metadata=data.get("metadata"), providerResponse={**data, "output": output}
    )
    test = load(Path(path).resolve(), name or "get_assert")
    try:
        return verdict(finished(test(output, context)), rules)
    except Exception as error:  # noqa: BLE001 (promptfoo fails the assertion)
        return {"pass": False, "reason": repr(error)}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        judged = run_assertion(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
    print(json.dumps(judged))
