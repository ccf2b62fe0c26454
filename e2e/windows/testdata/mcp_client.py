"""Starts `webhelm mcp` as the MCP SDKs do on Windows, reads a page with it, and closes its job.

Arguments: the binary, the page's URL, and the job's limit flags.
"""

from __future__ import annotations

import ctypes
import itertools
import json
import os
import struct
import subprocess
import sys
from ctypes import wintypes
from typing import Any

# All that both SDKs pass to a server.
INHERITED = """APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE
SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"""
EXTENDED_LIMIT_INFORMATION = 9
PROCESS_SET_QUOTA_AND_TERMINATE = 0x101

binary, url, flags = sys.argv[1:]
server = subprocess.Popen(
    [binary, "mcp", "--tools", "core"],
    env={name: os.environ[name] for name in INHERITED.split()},
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    creationflags=subprocess.CREATE_NO_WINDOW,
)

kernel = ctypes.windll.kernel32
job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
limits = struct.pack("16xI124x", int(flags, 0))
assert kernel.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, limits, len(limits))
assert kernel.AssignProcessToJobObject(job, kernel.OpenProcess(PROCESS_SET_QUOTA_AND_TERMINATE, False, server.pid))

numbers = itertools.count(1)


def send(**message: object) -> None:
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def ask(method: str, **params: object) -> Any:
    send(id=next(numbers), method=method, params=params)
    return next(reply for reply in map(json.loads, server.stdout) if "id" in reply)["result"]


ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
send(method="notifications/initialized")
page = ask("tools/call", name="goto_url", arguments={"url": url})
status = subprocess.run([binary, "status"], capture_output=True, check=True).stdout
server.stdin.close()
print(json.dumps({"page": page["content"][-1]["text"], "status": json.loads(status), "exit": server.wait()}))
assert kernel.CloseHandle(job)
