"""Runs a session's scripts. It knows nothing of browsers: each helper is a message to the daemon.

The daemon passes two pipes, one JSON message a line, and reads standard output and error itself.
"""

# ruff: noqa: E402
from __future__ import annotations

import sys

# The caller's directory is on the path for their scripts, and must not shadow what this program imports.
sys.path[:] = [entry for entry in sys.path if entry]

import ast
import contextlib
import itertools
import json
import linecache
import os
import queue
import signal
import textwrap
import threading
import traceback
import types
from collections.abc import Iterator
from typing import Any

OWN_FILES = ("<stdin>", "<helpers>")
MAX_MESSAGE_BYTES = 63 << 20
KEPT_SOURCES = 200
MAX_QUOTED_CHARS = 100


class WebhelmError(RuntimeError):
    """A helper failed. Programs branch on `code`."""

    def __init__(self, code: str, cause: str = "", next_step: str = "") -> None:
        super().__init__(code + (f": {cause}" if cause else "") + (f"; {next_step}" if next_step else ""))
        self.code, self.cause, self.next_step = code, cause, next_step
        self._detail: dict[str, Any] | None = None


def open_pipe(number: str, flags: int) -> int:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.open_osfhandle(int(number), flags | os.O_NOINHERIT)
    os.set_inheritable(int(number), False)
    return int(number)


class Daemon:
    """The daemon's end of things. Any thread may call a helper."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(open_pipe(sys.argv[1], os.O_RDONLY), "rb")
        self.outgoing = os.fdopen(open_pipe(sys.argv[2], os.O_WRONLY), "wb")
        self.sending = threading.Lock()
        self.numbers = itertools.count(1)
        self.replies: dict[int, queue.SimpleQueue[dict[str, Any]]] = {}
        self.orders: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self.pid = os.getpid()
        threading.Thread(target=self.listen, name="webhelm", daemon=True).start()

    def listen(self) -> None:
        for line in self.incoming:
            message = json.loads(line)
            if "id" in message:
                waiting = self.replies.get(message["id"])
                if waiting:
                    waiting.put(message)
            elif "interrupt" in message:
                signal.raise_signal(signal.SIGINT)  # on Windows, only a real signal wakes time.sleep
            else:
                self.orders.put(message)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)

    def send(self, text: str) -> None:
        if len(text) > MAX_MESSAGE_BYTES:
            raise WebhelmError("too_large", "the data is over 63 MiB", "pass it as a file")
        with self.sending:
            # The first line end closes a message that an interrupt cut short.
            self.outgoing.write(f"\n{text}\n".encode(errors="backslashreplace"))
            self.outgoing.flush()

    def call(self, helper: str, arguments: dict[str, Any]) -> Any:
        if os.getpid() != self.pid:
            raise WebhelmError("not_allowed", "a forked process cannot call helpers", "use threads")
        number = next(self.numbers)
        try:
            text = json.dumps({"id": number, "helper": helper, "args": arguments}, default=os.fspath, allow_nan=False)
        except (TypeError, ValueError) as problem:
            raise WebhelmError("invalid_argument", f"{helper}() takes JSON values and paths: {problem}") from None
        waiting: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self.replies[number] = waiting
        try:
            self.send(text)
            reply = waiting.get()
        finally:
            del self.replies[number]
        if "error" in reply:
            error = WebhelmError(reply["error"]["code"], reply["error"]["cause"], reply["error"].get("next", ""))
            error._detail = reply.get("detail")
            raise error
        return reply["result"]


def parse(source: str, filename: str) -> ast.Module:
    """Accepts a script that is indented as a whole, as one in a heredoc or a YAML file is."""
    code_lines = (line for line in source.split("\n") if line.strip() and not line.lstrip().startswith("#"))
    indent = next(code_lines, "")
    indent = indent[: len(indent) - len(indent.lstrip(" \t"))]
    if indent:
        source = "\n".join(line[len(indent) :] if line.startswith(indent) else line for line in source.split("\n"))
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    return ast.parse(source, filename)


def as_json(value: object) -> str:
    def fallback(other: object) -> object:
        if isinstance(other, (set, frozenset)):
            return list(other)
        return os.fspath(other) if isinstance(other, os.PathLike) else repr(other)

    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=fallback).encode
    try:
        text = encode(value)
    except (TypeError, ValueError, RecursionError):
        return encode(repr(value))
    if "NaN" in text or "Infinity" in text:  # JSON has neither
        text = encode(json.loads(text, parse_constant=str))
    return text


def print_traceback(error: BaseException, omit: str) -> None:
    """Leaves out the last line if it is `omit`."""
    report = traceback.TracebackException.from_exception(error)
    chain: list[traceback.TracebackException | None] = [report]
    for entry in chain:
        if entry:
            entry.stack[:] = [frame for frame in entry.stack if frame.filename not in (*OWN_FILES, ast.__file__)]
            chain += [entry.__cause__, entry.__context__]
    lines = list(report.format())
    if lines[-1].strip() == omit:
        lines.pop()
    print("".join(lines), end="", file=sys.stderr)


def print_failed_lines(error: BaseException, filename: str) -> None:
    """Prints the lines of scripts that led to an error, outermost first."""
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename == filename or frame.filename.startswith("<script "):
            print(f"line {frame.lineno}: {(frame.line or '')[:MAX_QUOTED_CHARS]}", file=sys.stderr)


def explain(error: BaseException, order: dict[str, Any]) -> dict[str, str] | None:
    brief = order["brief"]
    if isinstance(error, SystemExit):
        if error.code is None or error.code == 0:
            return None
        return {"code": "python_error", "cause": f"the script called sys.exit({error.code!r})"}
    last_line = traceback.format_exception_only(type(error), error)[-1].strip()
    if isinstance(error, WebhelmError):
        if order["lines_only"]:
            print_failed_lines(error, order["filename"])
        else:
            print_traceback(error, omit=last_line if brief else "")
        return {"code": str(error.code), "cause": str(error.cause), "next": str(error.next_step)}
    summary = textwrap.shorten(last_line[:2000], 500, placeholder="…")
    print_traceback(error, omit=summary if brief else "")
    hint = "scripts have no standard input" if isinstance(error, EOFError) else "variables are kept"
    return {"code": "python_error", "cause": summary, "next": hint}


@contextlib.contextmanager
def importing_from(folder: str) -> Iterator[None]:
    """Forgets the folder's modules afterwards, since the next action's may have the same names."""
    if hasattr(sys.modules.get("helpers"), "__webhelm__"):  # an earlier script's import must not hide a helpers.py
        del sys.modules["helpers"]
    if not folder:
        yield
        return
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != folder]
        for name, module in list(sys.modules.items()):
            if (getattr(module, "__file__", None) or "").startswith(folder + os.sep):
                del sys.modules[name]


class Runner:
    def __init__(self, daemon: Daemon, bindings: str, compatibility: str) -> None:
        self.daemon = daemon
        self.running = False
        self.environment: dict[str, str] | None = None
        self.scripts = itertools.count(1)
        # Copies, so that a script which redirects or closes its output cannot hide its end.
        self.outputs = [os.dup(1), os.dup(2)]
        self.streams = [self.open_stream(1), self.open_stream(2)]
        self.own_module = sys.modules["__main__"]
        helpers: dict[str, Any] = {"_call": daemon.call}
        exec(compile(bindings, "<helpers>", "exec"), helpers)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(main)
        self.names.update({name: value for name, value in helpers.items() if name[0] != "_"}, WebhelmError=WebhelmError)
        layer: dict[str, Any] = {"__name__": "__main__"}
        exec(compile(compatibility, "<helpers>", "exec"), layer)
        layer["install"](self.names, daemon.call)
        signal.signal(signal.SIGINT, self.interrupt)

    @staticmethod
    def open_stream(number: int) -> Any:
        return open(number, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)

    def interrupt(self, *_: object) -> None:
        if self.running:
            raise KeyboardInterrupt

    def reset_output(self) -> None:
        for index, copy in enumerate(self.outputs):
            os.dup2(copy, index + 1)
            if self.streams[index].closed:
                self.streams[index] = self.open_stream(index + 1)
        sys.stdout, sys.stderr = self.streams

    def adopt_caller(self, order: dict[str, Any]) -> None:
        """Applies only what differs from the last caller, so that a script's own settings persist."""
        if "env" in order:
            wanted = dict(entry.split("=", 1) for entry in order["env"] if entry.find("=") > 0)
            before = dict(os.environ) if self.environment is None else self.environment
            for name in before.keys() - wanted.keys():
                os.environ.pop(name, None)
            os.environ.update({name: value for name, value in wanted.items() if before.get(name) != value})
            self.environment = wanted
        if order["cwd"]:
            os.chdir(order["cwd"])

    def evaluate(self, order: dict[str, Any]) -> str:
        self.adopt_caller(order)
        self.names.update(order["globals"] or {})
        number = next(self.scripts)
        filename = order["filename"] or f"<script {number}>"
        linecache.cache.pop(f"<script {number - KEPT_SOURCES}>", None)
        if order["filename"]:
            self.names["__file__"] = order["filename"]
        tree = parse(order["source"], filename)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        statements = compile(tree, filename, "exec", dont_inherit=True)
        final = isinstance(last, ast.Expr) and compile(ast.Expression(last.value), filename, "eval", dont_inherit=True)
        with importing_from(order["modules"]):
            exec(statements, self.names)
            return as_json(eval(final, self.names) if final else None)

    def run(self, order: dict[str, Any]) -> None:
        self.reset_output()
        value, error = "null", None
        try:
            try:
                self.running = True
                value = self.evaluate(order)
            finally:
                self.running = False
            if len(value) > MAX_MESSAGE_BYTES // 2:
                raise WebhelmError("too_large", "the script's value is over 31 MiB", "write it to a file")
        except BaseException as problem:
            self.reset_output()
            value, error = "null", explain(problem, order)
        for stream in self.streams:
            if not stream.closed:
                stream.flush()
        if os.getpid() != self.daemon.pid:
            os._exit(0)
        for copy in self.outputs:
            os.write(copy, order["mark"].encode())
        self.daemon.send(f'{{"done":{{"value":{value},"error":{json.dumps(error)}}}}}')


def main() -> None:
    daemon = Daemon()
    runner = Runner(daemon, **daemon.orders.get())
    sys.argv[:] = [""]
    sys.path.insert(0, "")
    daemon.send(json.dumps({"ready": sys.executable}))
    while True:
        runner.run(daemon.orders.get())


main()
