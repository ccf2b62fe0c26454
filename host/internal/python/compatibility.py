"""What scripts written for browser-harness and Browser Workspace expect besides the helpers."""

from __future__ import annotations

import base64
import functools
import importlib
import importlib.util
import io
import json
import math
import operator
import os
import sys
import time
import types
import urllib.parse
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any


def comparing_status(compare: Callable[[Any, Any], Any]) -> Callable[[StatusCode, object], Any]:
    return lambda code, other: compare(code.status if isinstance(other, int) else str(code), other)


class StatusCode(str):
    """webhelm's `code` is a name and urllib's is the HTTP status. This is the name, and compares with both."""

    status: int

    __eq__, __ne__ = comparing_status(operator.eq), comparing_status(operator.ne)
    __lt__, __le__ = comparing_status(operator.lt), comparing_status(operator.le)
    __gt__, __ge__ = comparing_status(operator.gt), comparing_status(operator.ge)
    __hash__ = str.__hash__

    def __index__(self) -> int:
        return self.status

    def __floordiv__(self, divisor: int) -> int:
        return self.status // divisor


def as_urllib_error(error: Any) -> BaseException:
    """Returns http_get's error as one that is also what urllib would have raised."""
    # Imported here, since they would slow every interpreter's start.
    import socket
    from http.client import HTTPMessage
    from urllib.error import HTTPError, URLError

    own, response = type(error), error._detail
    theirs: tuple[type, ...] = (HTTPError,) if response else (URLError,)
    if error.code == "timeout":
        theirs += (socket.timeout,)
    kind: Any = type(own.__name__, (own, *theirs), {"__init__": OSError.__init__, "__str__": lambda _: str(error)})
    both = kind()
    vars(both).update(vars(error))
    if response:
        headers = HTTPMessage()
        for name, value in response["headers"] or []:
            headers[name] = value
        code = StatusCode(error.code)
        code.status = response["status"]
        kind.status = code.status
        kind.getcode = lambda _: code.status
        body = io.BytesIO(response["body"].encode())
        HTTPError.__init__(both, response["url"], code.status, response["reason"], headers, body)
        both.code = code
    else:
        both.reason = error.cause
    both.args = error.args
    return both  # type: ignore[no-any-return]


def adapt_helpers(names: dict[str, Any]) -> None:
    plain_get, plain_click, js, failure = names["http_get"], names["click"], names["js"], names["WebhelmError"]

    @functools.wraps(plain_get)
    def http_get(*args: Any, **named: Any) -> Any:
        try:
            return plain_get(*args, **named)
        except failure as error:
            if error.code not in ("http_error", "timeout"):
                raise
            raise as_urllib_error(error) from None

    @functools.wraps(plain_click)
    def click(selector: str, *args: Any, target_id: str | None = None, **named: Any) -> Any:
        if target_id is None:
            return plain_click(selector, *args, **named)
        if args or named:
            raise failure("invalid_argument", "click() with target_id takes only a selector", "use switch_tab() first")
        element = f"document.querySelector({json.dumps(selector)})"
        if not js(f"(element => (element?.click(), !!element))({element})", target_id):
            raise failure("not_found", f"nothing matches {selector!r} in {target_id}", "check the CSS selector")
        return True

    names.update(http_get=http_get, click=click)


def workspace_functions(call: Callable[[str, dict[str, Any]], Any]) -> dict[str, Any]:
    def workspace_status() -> Any:
        """Describe this session's workspace, and list the session's own tabs."""
        return call("workspace_status", {})

    def workspace_capacity() -> dict[str, Any]:
        """Count the workspace's places for tabs."""
        status = workspace_status()
        used = status["physicalTabs"]
        counts = {key: status[key] for key in ("name", "poolSize", "maxCapacity", "physicalTabs")}
        return {**counts, "idle": 0, "leased": used, "available": max(0, status["maxCapacity"] - used)}

    return {
        "workspace_status": workspace_status,
        "workspace_capacity": workspace_capacity,
        "workspace_name": lambda: workspace_status()["name"],
        "workspace_supported": lambda: workspace_status()["supported"],
    }


class HelpersFinder:
    """Serves `import helpers`. It is asked last, so a user's own helpers.py wins."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "helpers" else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(self.names, __webhelm__=True)


def import_from_urllib(name: str) -> types.ModuleType:
    """Stands in for `import urllib.request`, which is too slow to run in every interpreter."""
    if name not in ("error", "request", "response"):
        raise AttributeError(f"module 'urllib' has no attribute {name!r}")
    return importlib.import_module("urllib." + name)


def install(names: dict[str, Any], call: Callable[[str, dict[str, Any]], Any]) -> None:
    """Adds to a script's globals, and makes them importable as browser-harness's helpers are."""
    adapt_helpers(names)
    names.update(workspace_functions(call))
    vars(urllib)["__getattr__"] = import_from_urllib
    names.update({module.__name__: module for module in (base64, importlib, json, math, os, sys, time, urllib)})
    names.update(Path=Path, urlparse=urllib.parse.urlparse)
    public = {name: value for name, value in names.items() if name[0] != "_"}
    package, helpers = types.ModuleType("browser_harness"), types.ModuleType("browser_harness.helpers")
    for module in (package, helpers):
        vars(module).update(public)
        sys.modules[module.__name__] = module
    vars(package).update(helpers=helpers, __path__=[])
    sys.meta_path.append(HelpersFinder(public))
    names["bh"] = helpers
