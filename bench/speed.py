"""Times webhelm beside agent-browser on loopback pages (Linux only).

A sample is the wall time of whole CLI processes against a warm daemon and browser. The two take
turns, every sample is verified, and the table gives medians. agent-browser runs with each session
pinned to a tab of one shared Chrome, which is its nearest match to webhelm.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import functools
import http.server
import os
import re
import signal
import statistics
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Callable

from contestants import AgentBrowser, RemoteWebhelm, Step, Tool, Webhelm

DOCS = Path("/usr/share/doc/python3.11/html")
ROW = (
    '<p><a href="#r{0}">Item {0}</a> <input aria-label="Note {0}"> '
    "<label><input type=checkbox>Pick {0}</label> <button>Save {0}</button>"
)
FORM = """<h1>Sign up</h1><label>Name <input id=who></label><label>Mail <input id=mail></label>
<label>City <input id=city></label><label>Plan <select id=plan><option>Free<option>Pro</select></label>
<button id=go onclick="setTimeout(() => out.textContent =
  'Thanks ' + [who, mail, city, plan].map(e => e.value).join('/'), 50)">Submit</button>
<button id=more onclick="window.clicks = (window.clicks || 0) + 1">More</button><p id=out></p>"""
TASK: list[Step] = [
    ("snapshot",),
    ("fill_input", "#who", "Ada"),
    ("fill_input", "#mail", "ada@example.test"),
    ("fill_input", "#city", "Oslo"),
    ("select_option", "#plan", "Pro"),
    ("click", "#go"),
    ("wait_for_text", "Thanks"),
    ("snapshot",),
    ("get_text", "#out"),
]
# The most that webhelm's median may be, as a share of agent-browser's.
TARGETS = {
    "eval": 1.3,
    "click": 1.0,
    "fill": 1.3,
    "snap-form": 1.1,
    "snap-2000": 0.18,
    "snap-docs": 0.12,
    "snap-index": None,
    "snap-2000-remote": 0.18,
    "snap-docs-remote": 0.15,
    "snap-index-remote": None,
    "step": 1.0,
    "task": 0.9,
    "task-batch": 0.7,
    "session": 0.55,
    "memory": 1.1,
}
PAGES = {"snap-2000": "many.html", "snap-docs": "docs/library/stdtypes.html", "snap-index": "docs/genindex-P.html"}
PR_SET_CHILD_SUBREAPER = 36


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve(root: Path) -> str:
    root.mkdir()
    (root / "docs").symlink_to(DOCS)
    for name, body in {"form.html": FORM, "many.html": "".join(ROW.format(i) for i in range(500))}.items():
        (root / name).write_text(f"<!doctype html><title>bench</title>{body}")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=str(root)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def expect(output: str, text: str) -> None:
    if text not in output:
        raise RuntimeError(f"expected {text!r} in {output[-200:]!r}")


def timed(call: Callable[[], str]) -> tuple[str, float]:
    began = time.perf_counter()
    return call(), (time.perf_counter() - began) * 1000


def sample(work: str, tool: Tool, session: str, url: str, turn: int) -> tuple[float, int]:
    """Returns the milliseconds and the bytes of one repetition. Turn 1 warms up."""
    run, mark = functools.partial(tool.run, session), f"mark{turn}x"
    if work == "session":
        output, ms = timed(lambda: tool.start(url))
        expect(tool.run(output, ("js", "location.href")), url)
        tool.stop(output)
    elif work.startswith("task"):
        steps = [("goto_url", url), *TASK]
        output, ms = timed(lambda: "".join(map(run, steps)) if work == "task" and turn > 1 else run(*steps))
        expect(output, "Thanks Ada/ada@example.test/Oslo/Pro")
    elif work == "step":
        run(("js", f"void (who.value = '{mark}')"))
        # The peer is told what to wait for. A look finds that out.
        told: list[Step] = [("wait_for_text", f"Thanks {mark}"), ("snapshot",), ("get_text", "#out")]
        output, ms = timed(lambda: run(("click", "#go"), *([("look",)] if isinstance(tool, Webhelm) else told)))
        expect(output, f"Thanks {mark}")
    elif work.startswith("snap"):
        button = "window.benchMark ||= document.createElement('button')"
        run(("js", f"void document.body.prepend(Object.assign({button}, {{textContent: '{mark}'}}))"))
        output, ms = timed(lambda: run(("snapshot",)))
        expect(output, mark)
    elif work == "eval":
        output, ms = timed(lambda: run(("js", "1+1")))
        expect(f"<{output.strip()}>", "<2>")
    else:
        output, ms = timed(lambda: run(("click", "#more") if work == "click" else ("fill_input", "#who", mark)))
        expect(run(("js", "'mark' + clicks + 'x'" if work == "click" else "who.value")), mark)
    return ms, len(output.encode())


def adopt_descendants() -> None:
    """Makes the detached daemons children of this process, so that all it starts can be counted and ended."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            children.setdefault(int(stat.read_text().rpartition(")")[2].split()[1]), []).append(int(stat.parent.name))
    found = [os.getpid()]
    for pid in found:
        found += children.get(pid, [])
    return found[1:]


def end_descendants() -> None:
    while pids := descendants():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            os.wait()


def memory(tool: Tool, url: str) -> tuple[float, int]:
    """Megabytes of anonymous memory with 8 sessions. The tool runs alone, so every descendant is its."""
    for _ in range(8):
        tool.start(url)
    time.sleep(2)
    kilobytes = 0
    for pid in descendants():
        with contextlib.suppress(OSError):
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"^Pss_Anon: +(\d+)", rollup, re.M)))
    end_descendants()
    return kilobytes / 1024, 0


def contest(work: str, tools: list[Tool], url: str, repetitions: int) -> list[tuple[float, int]]:
    if work == "memory":
        return [memory(tool, url) for tool in tools]
    sessions = {tool: tool.start(url) for tool in tools}
    time.sleep(1)  # a new browser stays busy for a moment
    samples: dict[Tool, list[tuple[float, int]]] = {tool: [] for tool in tools}
    for turn in range(1, repetitions + 2):
        for tool in tools if turn % 2 else tools[::-1]:
            samples[tool].append(sample(work, tool, sessions[tool], url, turn))
    end_descendants()
    return [(statistics.median(ms for ms, _ in got[1:]), got[-1][1]) for got in samples.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webhelm", type=Path, help="the binary")
    parser.add_argument("-w", "--workloads", nargs="+", choices=list(TARGETS), default=list(TARGETS))
    parser.add_argument("-n", "--repetitions", type=int, default=15)
    options = parser.parse_args()
    adopt_descendants()
    with tempfile.TemporaryDirectory(prefix="sp") as scratch:
        origin = serve(Path(scratch, "site"))
        print(f"{'ms, or MB':18}{'webhelm':>9}{'agent-browser':>15}{'ratio':>7}{'target':>8}")
        try:
            for work in options.workloads:
                homes = [Path(tempfile.mkdtemp(prefix="", dir=scratch)) for _ in range(2)]
                kind = RemoteWebhelm if work.endswith("-remote") else Webhelm
                tools = [kind(homes[0], options.webhelm.resolve()), AgentBrowser(homes[1])]
                url = origin + PAGES.get(work.replace("-remote", ""), "form.html")
                ours, theirs = contest(work, tools, url, options.repetitions)
                row = f"{work:18}{ours[0]:9.1f}{theirs[0]:15.1f}{ours[0] / theirs[0]:7.2f}{TARGETS[work] or '':>8}"
                print(row + (f"  bytes: {ours[1]} and {theirs[1]}" if work.startswith("snap") else ""), flush=True)
        finally:
            end_descendants()


if __name__ == "__main__":
    main()
