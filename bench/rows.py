"""Times twenty rows of a five-step job: a routine beside a hand-written Playwright script (Linux only).

A sample is the wall time of one process against a warm browser. The two take turns, and the server
must have received each row once. Then the routine runs with one session and with four, against a
server that takes a second to save.
"""

from __future__ import annotations

import argparse
import functools
import http.server
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Callable
from urllib.parse import parse_qsl

from contestants import Webhelm
from speed import QuietHandler, adopt_descendants, end_descendants, timed

FORM = """<h1>New ticket</h1><form method=post action=/tickets>
<label>Subject <input name=subject></label><label>Mail <input name=mail></label>
<label>Priority <select name=priority><option>Low<option>Normal<option>High</select></label>
<button>Create</button></form>"""
ROWS = [f"Ticket {n},user{n}@example.test,{['Normal', 'High'][n % 2]}" for n in range(20)]


class Tickets(QuietHandler):
    def __init__(self, site: Site, *args: Any) -> None:
        self.site = site
        super().__init__(*args)

    def do_GET(self) -> None:
        body = f"<!doctype html><title>bench</title>{FORM if self.path == '/new' else '<h1>Saved</h1>'}"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self) -> None:
        fields = parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.site.saved.append(",".join(value for _, value in fields))
        time.sleep(self.site.seconds_to_save)
        self.send_response(302)
        self.send_header("Location", f"/tickets/{len(self.site.saved)}")
        self.end_headers()


class Site:
    def __init__(self) -> None:
        self.saved: list[str] = []
        self.seconds_to_save = 0
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Tickets, self))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}/new"

    def sample(self, job: Callable[[], str]) -> float:
        self.saved.clear()
        _, ms = timed(job)
        if sorted(self.saved) != sorted(ROWS):
            raise RuntimeError(f"the server got {self.saved}")
        return ms


def save_routine(tool: Webhelm, url: str) -> None:
    session = tool.start(url)
    tool.run(
        session,
        ("fill_input", "label=Subject", "Printer"),
        ("fill_input", "label=Mail", "ada@example.test"),
        ("select_option", "label=Priority", "High"),
        ("click", "text=Create"),
    )
    params = ["subject=Printer", "mail=ada@example.test", "priority=High"]
    tool.cli("routine", "save", session, "ticket", *(f"--param={param}" for param in params))
    tool.stop(session)


def contest(tool: Webhelm, repetitions: int) -> None:
    site, file = Site(), tool.home / "rows.csv"
    file.write_text("\n".join(["subject,mail,priority", *ROWS]))
    save_routine(tool, site.url)
    routine = functools.partial(tool.cli, "routine", "run", "ticket", "--each", str(file))
    command = ["node", str(Path(__file__).with_suffix(".mjs")), tool.launch_chrome(), site.url, str(file)]
    jobs: list[Callable[[], str]] = [routine, lambda: subprocess.check_output(command, text=True)]
    samples = [[site.sample(job) for job in jobs] for _ in range(repetitions + 1)][1:]  # the first turn warms up
    ours, theirs = map(statistics.median, zip(*samples))
    print(f"{'ms':18}{'webhelm':>9}{'Playwright':>15}{'ratio':>7}{'target':>8}")
    print(f"{'rows':18}{ours:9.1f}{theirs:15.1f}{ours / theirs:7.2f}{0.5:8}", flush=True)

    site.seconds_to_save = 1
    one, four = site.sample(routine), site.sample(functools.partial(routine, "--parallel", "4"))
    print(f"{'ms':18}{'4 at once':>9}{'1 at once':>15}{'ratio':>7}{'target':>8}")
    print(f"{'rows-slow-server':18}{four:9.1f}{one:15.1f}{four / one:7.2f}{0.33:8}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webhelm", type=Path, help="the binary")
    parser.add_argument("-n", "--repetitions", type=int, default=5)
    options = parser.parse_args()
    adopt_descendants()
    with tempfile.TemporaryDirectory(prefix="sp") as scratch:
        try:
            contest(Webhelm(Path(scratch), options.webhelm.resolve()), options.repetitions)
        finally:
            end_descendants()


if __name__ == "__main__":
    main()
