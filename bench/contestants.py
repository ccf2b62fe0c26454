"""Turns a benchmark's steps into each tool's commands."""

from __future__ import annotations

import abc
import json
import os
import platform
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from typing import Tuple

Step = Tuple[str, ...]  # a webhelm helper's name, then its arguments

PEER = "agent-browser@0.41.2"
PEER_FOLDER = Path(__file__).resolve().parent.parent / ".tools" / "peer"
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--remote-debugging-port=0",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
VERBS = {
    "js": ["eval"],
    "goto_url": ["open"],
    "click": ["click"],
    "fill_input": ["fill"],
    "select_option": ["select"],
    "wait_for_text": ["wait", "--text"],
    "get_text": ["get", "text"],
    "snapshot": ["snapshot", "-i"],
}


class Tool(abc.ABC):
    """A contestant with a private home."""

    def __init__(self, home: Path, program: Path, **env: str) -> None:
        self.home, self.program = home, program
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), **env}

    def cli(self, *args: str, stdin: str = "") -> str:
        command = [str(self.program), *args]
        done = subprocess.run(command, input=stdin, env=self.env, cwd=self.home, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(args)}: {(done.stderr or done.stdout)[-300:]}")
        return done.stdout

    def launch_chrome(self) -> str:
        """Starts a plain Chromium, and returns its debugging port."""
        command = [shutil.which("chromium") or "chromium", *CHROMIUM_FLAGS, f"--user-data-dir={self.home}/p"]
        chrome = subprocess.Popen([*command, "about:blank"], env=self.env, stderr=subprocess.DEVNULL)
        port = self.home / "p" / "DevToolsActivePort"
        while chrome.poll() is None and not (port.exists() and port.read_text()):
            time.sleep(0.05)
        return port.read_text().split()[0]

    @abc.abstractmethod
    def start(self, url: str) -> str: ...

    @abc.abstractmethod
    def run(self, session: str, *steps: Step) -> str:
        """Runs the steps in one process."""

    @abc.abstractmethod
    def stop(self, session: str) -> None: ...


class Webhelm(Tool):
    def __init__(self, home: Path, program: Path) -> None:
        super().__init__(home, program, WEBHELM_HOME=str(home), WEBHELM_HEADLESS="1")

    def start(self, url: str) -> str:
        return str(json.loads(self.cli("session", "start", "--url", url))["session_id"])

    def run(self, session: str, *steps: Step) -> str:
        script = ""
        for helper, *args in steps:
            call = f"{helper}({', '.join(map(repr, args))})"
            script += f"print({call})\n" if helper in ("js", "snapshot", "get_text", "look") else f"{call}\n"
        return self.cli("session", "exec", session, stdin=script)

    def stop(self, session: str) -> None:
        self.cli("session", "stop", session)


class RemoteWebhelm(Webhelm):
    """In a Chromium that webhelm did not launch."""

    def start(self, url: str) -> str:
        if "BU_CDP_URL" not in self.env:
            self.env["BU_CDP_URL"] = "http://127.0.0.1:" + self.launch_chrome()
        return super().start(url)


def install_peer() -> Path:
    machine = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    program = PEER_FOLDER / "node_modules" / "agent-browser" / "bin" / f"agent-browser-linux-{machine}"
    if not program.exists():
        install = ["npm", "install", "--prefix", str(PEER_FOLDER), "--ignore-scripts", "--no-audit", "--no-fund", PEER]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        program.chmod(0o755)
    return program


class AgentBrowser(Tool):
    def __init__(self, home: Path) -> None:
        super().__init__(home, install_peer(), AGENT_BROWSER_NO_VERSION_CHECK="1", AGENT_BROWSER_SOCKET_DIR=str(home))

    def start(self, url: str) -> str:
        if "AGENT_BROWSER_CDP" not in self.env:
            self.env.update(AGENT_BROWSER_CDP=self.launch_chrome(), AGENT_BROWSER_PIN_TAB="1")
        self.run(session := os.urandom(3).hex(), ("goto_url", url))
        return session

    def run(self, session: str, *steps: Step) -> str:
        calls = [[*VERBS[helper], *args] for helper, *args in steps]
        words = ["batch", "--bail", *map(shlex.join, calls)] if calls[1:] else calls[0]
        return self.cli("--session", session, *words)

    def stop(self, session: str) -> None:
        self.cli("--session", session, "tab", "close")  # "close" alone would leave the tab behind
        self.cli("--session", session, "close")
