"""Camera, gaze and arm on three hosts: network namespaces, joined by a link that we can spoil."""

import fcntl
import os
import queue
import random
import select
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time

import pytest
from arm_cell import QUICK, Cell
from camera_driver import Driver
from vision_msgs.msg import Detection3DArray

CAMERA, GAZE, ARM = (f"10.77.0.{k}" for k in (1, 2, 3))
HOST_OF = {"cell": ARM, "gaze": GAZE, "face_detector": GAZE, "pick_place": GAZE}
INSIDE = "GAZE_ROS_TEST_HOSTS"
TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


class Network:
    """Passes packets between TUN devices, with 2% loss and 15 ms of delay."""

    def __init__(self):
        self.cut_off, self.enter, self._devices, self.holders = None, {}, {}, []
        for number, address in enumerate((CAMERA, GAZE, ARM)):
            name, self._devices[address] = f"link{number}", os.open("/dev/net/tun", os.O_RDWR)
            fcntl.ioctl(
                self._devices[address],
                TUNSETIFF,
                struct.pack("16sH", name.encode(), TUN_WITHOUT_HEADER),
            )
            self.enter[address] = []
            if address != CAMERA:
                holder = subprocess.Popen(
                    ["unshare", "-n", "sh", "-c", "echo; exec cat"], stdin=-1, stdout=-1
                )
                holder.stdout.readline()
                self.holders.append(holder)
                self.enter[address] = ["nsenter", "-n", "-t", str(holder.pid)]
                subprocess.run(["ip", "link", "set", name, "netns", str(holder.pid)], check=True)
            for change in (
                "link set lo up",
                f"addr add {address}/24 dev {name}",
                f"link set {name} up",
            ):
                subprocess.run([*self.enter[address], "ip", *change.split()], check=True)
        self._on_the_way = queue.Queue()
        for work in (self._take, self._deliver):
            threading.Thread(target=work, daemon=True).start()

    def _take(self):
        rng = random.Random(0)
        while True:
            for device in select.select(self._devices.values(), [], [])[0]:
                packet = os.read(device, 1 << 16)
                ends = socket.inet_ntoa(packet[12:16]), socket.inet_ntoa(packet[16:20])
                if ends[1] in self._devices and self.cut_off not in ends and rng.random() > 0.02:
                    self._on_the_way.put((time.monotonic() + 0.015, ends[1], packet))

    def _deliver(self):
        while True:
            due, address, packet = self._on_the_way.get()
            time.sleep(max(due - time.monotonic(), 0))
            os.write(self._devices[address], packet)


def test_three_hosts():
    if (
        os.geteuid()
        or not shutil.which("ip")
        or subprocess.run(["unshare", "-n", "true"]).returncode
    ):
        pytest.skip("needs root, iproute2 and network namespaces")
    peers = {"ROS_STATIC_PEERS": ";".join((CAMERA, GAZE, ARM)), INSIDE: "1"}
    command = ["unshare", "-n", sys.executable, "-m", "pytest", "-q", f"{__file__}::test_inside"]
    result = subprocess.run(command, env=os.environ | peers, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout


@pytest.fixture
def network():
    return Network()


@pytest.mark.skipif(INSIDE not in os.environ, reason="test_three_hosts runs it")
def test_inside(network, watch, studio, monkeypatch):
    popen = subprocess.Popen

    def on_its_host(command, **options):
        host = next(address for name, address in HOST_OF.items() if f" {name}_node " in command[2])
        return popen([*network.enter[host], *command], **options)

    monkeypatch.setattr(subprocess, "Popen", on_its_host)
    cell = Cell(watch, **QUICK)
    for name in ("gaze", "face_detector"):
        watch.start(name, compressed=True)
    driver, rays = (
        Driver(watch.node, studio, compressed=True),
        watch.listen(Detection3DArray, "gaze/rays"),
    )
    watch.until(lambda: rays and rays[-1].detections, driver)
    # Under loss an order or a goal may come too late, and is then rightly refused.
    while "approaching" not in [message.data for message in cell.states[-5:]]:
        watch.call("pick_place/reset")
        cell.order()
        watch.wait(0.7)
        assert cell.count < 20
    network.cut_off = ARM
    watch.until_said("pick_place_node", "use the hardware stop")
    watch.wait(4)
    network.cut_off = None
    cell.joints.clear()
    watch.until(lambda: cell.joints)
    assert cell.movement(3) < 3e-3 and cell.states[-1].data == "stale_state"
    assert "descending" not in [message.data for message in cell.states]
    network.cut_off = CAMERA
    watch.wait(4, driver)
    network.cut_off, before = None, {d.id for message in rays for d in message.detections}
    watch.until(lambda: {d.id for d in rays[-1].detections} - before, driver)
