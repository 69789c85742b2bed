"""The libqi stand-in in another process, and what it was told."""

import json
import signal
import subprocess
import sys
import threading
import time


class Robot:
    def __init__(self, *options):
        self.options, self.calls, self.url = options, [], "tcp://127.0.0.1:0"
        self.start()

    def start(self):
        command = [sys.executable, "-m", "gaze_ros.sim.naoqi", "--port", self.url.split(":")[2]]
        self.process = subprocess.Popen([*command, *self.options], stdout=subprocess.PIPE)
        self.url = self.process.stdout.readline().decode().strip()
        lines = self.process.stdout
        threading.Thread(target=lambda: [self.calls.append(json.loads(x)) for x in lines]).start()

    def told(self, method):
        return [call[1:] for call in self.calls if call[0] == method]

    @property
    def said(self):
        return [words for (words,) in self.told("say")]

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
