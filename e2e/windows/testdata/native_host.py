"""Starts a native host as Chrome does on Windows, and connects it to this program's input and output.

Arguments: the launcher and the extension's origin.
"""

import os
import subprocess
import sys
import threading

launcher, origin = sys.argv[1:]
host = subprocess.Popen(
    f'cmd.exe /d /s /c ""{launcher}" {origin} --parent-window=0"',
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    creationflags=subprocess.CREATE_NO_WINDOW,
)


def forward() -> None:
    with host.stdin:
        while data := os.read(0, 1 << 16):
            host.stdin.write(data)
            host.stdin.flush()


threading.Thread(target=forward, daemon=True).start()
while data := host.stdout.read1():
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
os._exit(host.wait())
