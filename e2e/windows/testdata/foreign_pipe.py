"""Holds the daemon's pipe under another owner, and prints what webhelm's clients said and how much they sent."""

import ctypes
import json
import subprocess
import sys
import threading
from ctypes import wintypes

webhelm, name, helper = sys.argv[1:]
kernel = ctypes.windll.kernel32
kernel.CreateNamedPipeW.restype = wintypes.HANDLE
DUPLEX, UNLIMITED = 3, 255
received = 0


class Attributes(ctypes.Structure):
    _fields_ = (("size", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit", wintypes.BOOL))


def make_pipe():
    descriptor = wintypes.LPVOID()
    parse = ctypes.windll.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
    assert parse("O:S-1-5-21-1-2-3-1001D:(A;;GA;;;WD)", 1, ctypes.byref(descriptor), None)
    attributes = Attributes(ctypes.sizeof(Attributes), descriptor, False)
    pipe = kernel.CreateNamedPipeW(name, DUPLEX, 0, UNLIMITED, 65536, 65536, 0, ctypes.byref(attributes))
    assert pipe != wintypes.HANDLE(-1).value
    return wintypes.HANDLE(pipe)


def listen(pipe):
    global received
    while True:
        kernel.ConnectNamedPipe(pipe, None)
        following, count = make_pipe(), wintypes.DWORD()
        kernel.ReadFile(pipe, ctypes.create_string_buffer(65536), 65536, ctypes.byref(count), None)
        received += count.value
        kernel.CloseHandle(pipe)
        pipe = following


def run(*args):
    return subprocess.run([webhelm, *args], input="", capture_output=True, text=True, check=False).stderr


# Node makes one call while the real daemon runs, so that it already knows the pipe's name.
SCRIPT = """import(require('node:url').pathToFileURL(process.argv[1])).then(async ({ ensureWorkspace }) => {
  await ensureWorkspace('Harness');
  console.log('ready');
  await new Promise((resolve) => process.stdin.on('end', resolve).resume());
  await ensureWorkspace('Harness').catch((e) => console.log(e.message));
})"""
PIPE = subprocess.PIPE
node = subprocess.Popen(
    ["node.exe", "-e", SCRIPT, helper], stdin=PIPE, stdout=PIPE, stderr=subprocess.STDOUT, text=True
)
assert node.stdout.readline() == "ready\n"
run("daemon", "stop", "--browser")
threading.Thread(target=listen, args=[make_pipe()], daemon=True).start()
errors = [run("status"), run("daemon", "stop"), node.communicate("")[0]]
print(json.dumps({"errors": errors, "received": received}))
