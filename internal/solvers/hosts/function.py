"""Serves a function to tp, as a persistent program.

The arguments are its file, its name, and whether cases are conversations.
"""

import dataclasses
import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

BY_NAME = ("messages", "vars", "session_id", "inputs_dir", "outputs_dir", "context")
HISTORY = {"messages", "session_id", "context"}

loop: Any = None


def load(file: Path, name: str) -> Callable[..., Any]:
    top = file.parent
    while (top / "__init__.py").exists():
        top = top.parent
    sys.path[:0] = [str(file.parent), str(top)]
    module_name = ".".join(file.relative_to(top).with_suffix("").parts)
    spec = importlib.util.spec_from_file_location(module_name, file)
    assert spec and spec.loader
    found: Any = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(module_name, found)
    spec.loader.exec_module(found)
    for part in name.split("."):
        found = getattr(found, part, None)
    if not callable(found):
        sys.exit(f"{file.name} has no function {name}")
    return found  # type: ignore[no-any-return]


def parameters(function: Callable[..., Any], converses: bool) -> tuple[bool, list[str]]:
    """Returns whether the function takes the input, which is its first parameter, and what else it takes by name."""
    all_ = list(inspect.signature(function).parameters.values())
    takes_input = bool(all_) and all_[0].name not in BY_NAME and all_[0].kind != all_[0].VAR_KEYWORD
    named = []
    for each in all_[takes_input:]:
        if each.name in BY_NAME:
            named.append(each.name)
        elif each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            sys.exit(
                f"nothing fills the parameter {each.name}; after the input, a function can take: {', '.join(BY_NAME)}"
            )
    if converses and not HISTORY.intersection(named):
        sys.exit(
            "the task has conversations, and the function would not see their history; "
            "add the parameter messages or session_id"
        )
    return takes_input, named


def wait(awaitable: Any) -> Any:
    global loop
    if loop is None:  # one for all cases, as clients hold on to theirs
        loop = importlib.import_module("asyncio").new_event_loop()
    return loop.run_until_complete(awaitable)


async def collect(pieces: Any) -> str:
    return "".join([piece async for piece in pieces])


def plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return str(value)


def reply_for(result: Any) -> dict[str, Any]:
    if inspect.isawaitable(result):
        result = wait(result)
    if inspect.isasyncgen(result):
        result = wait(collect(result))
    if inspect.isgenerator(result):
        result = "".join(result)
    if result is None:
        return {"error": "the function returned None"}
    result = json.loads(json.dumps(result, default=plain))
    if isinstance(result, dict) and "answer" in result:
        return result
    return {"answer": result}


def main() -> None:
    # The function can neither read the lines nor lose the way to reply.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    file, name, converses = sys.argv[1:]
    sys.argv = [file]
    function = load(Path(file).absolute(), name)
    takes_input, named = parameters(function, converses == "true")
    for text in requests:
        request = json.loads(text)
        given = {**request, "context": request}
        reply: dict[str, Any] = {}
        try:
            if not request.get("probe"):
                reply = reply_for(function(*[request["input"]][:takes_input], **{key: given[key] for key in named}))
        except Exception as error:  # noqa: BLE001 (any failure costs this case alone)
            below = error.__traceback__ and error.__traceback__.tb_next
            reply = {"error": "".join(traceback.format_exception(type(error), error, below))}
        sys.stdout.flush()
        sys.stderr.flush()
        print(json.dumps({**reply, "id": request["id"]}), file=replies, flush=True)


main()
