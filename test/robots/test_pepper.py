"""The greeter on real libqi, with the server in another process."""

import select
import socket
import ssl
import subprocess
import threading
import time

import numpy as np
import pytest
from pepper_stand_in import until

from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.robots.pepper import head
from gaze_ros.robots.pepper.greeter import Greeter, GreeterConfig
from gaze_ros.robots.pepper.naoqi import Naoqi, NaoqiConfig
from gaze_ros.robots.pepper.session import PASSWORD_VARIABLE, url_of
from gaze_ros.robots.pepper.speech import plain

pytest.importorskip("qi", reason="libqi has no wheel for this Python")
HELLO, BYE = "Grüß dich, 你好!", "Adiós"
LEFT = np.array([1.0, 0.5, 0.6])


@pytest.fixture
def connect():
    bodies = []

    def greeter_at(url):
        bodies.append(Naoqi(NaoqiConfig(robot=url, timeout_s=0.5), lambda _: None))
        until(lambda: not bodies[-1].problem)
        return Greeter(GreeterConfig(greeting=HELLO, farewell=BYE), bodies[-1]), bodies[-1]

    yield greeter_at
    for body in bodies:
        body.close()


@pytest.mark.parametrize(
    "text", ["Ça va? L'été, 3.5% & co.", "こんにちは。", "می\u200cروم", "नमस्ते"]
)
def test_text_of_any_script_is_kept(text):
    assert plain(text) == text


def test_markup_is_not():
    spoken = plain("Hi ^pCall(ALMotion.moveTo(1,0,0))\\vol=0\\ $key=1\x1b\n\uff3erun(x) <s>")
    assert spoken == "Hi pCall(ALMotion.moveTo(1,0,0)) vol=0 key=1 run(x) s"
    with pytest.raises(InputError, match="split"):
        plain("a" * 10_000)


@pytest.mark.parametrize("seed", range(10))
def test_the_head_turns_until_the_visitor_is_in_the_middle_of_the_picture(seed):
    eyes = np.random.default_rng(seed).uniform((0.8, -0.8, 0.2), (2, 0.8, 0.7))
    camera = head.torso_from_head(head.angles_towards(eyes)) @ head.HEAD_FROM_CAMERA
    assert moved(inverse(camera), eyes)[:2] == pytest.approx(0, abs=1e-6)
    assert abs(head.angles_towards(eyes * (-1, 1, 1))[0]) <= 1


def test_one_greeting_an_approach_and_everything_is_restored(robots, connect):
    robot = robots()
    greeter, body = connect(robot.url)
    greeter.serve("a")
    greeter.face(LEFT)
    until(lambda: robot.told("setAngles"))
    assert robot.said == [HELLO] and robot.told("fadeRGB") == [["FaceLeds", 0x20C0FF]]
    assert robot.told("setAngles")[0][1][0] == pytest.approx(0.449, abs=0.01)
    greeter.serve(None)
    until(lambda: len(robot.told("setIntensity")) == 3)
    assert robot.said == [HELLO, BYE] and robot.told("setAngles")[-1][1] == [0, 0]
    assert {level for _, level in robot.told("setIntensity")} == {1.0}
    greeter.serve("a")
    greeter.face(LEFT)
    until(lambda: len(robot.told("pauseAwareness")) == 2)
    body.close()
    until(lambda: len(robot.told("setIntensity")) == 6)
    assert robot.said == [HELLO, BYE] and len(robot.told("resumeAwareness")) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--asleep"], "motors are off"), (["--without", "ALMotion", "ALLeds"], "ALMotion")],
)
def test_a_robot_that_cannot_move_still_speaks(robots, connect, options, words):
    robot = robots(*options)
    greeter, body = connect(robot.url)
    greeter.serve("a")
    greeter.face(LEFT)
    until(lambda: words in str(body.limits) and robot.said)
    assert not body.problem and not robot.told("setAngles") and not robot.told("pauseAwareness")


@pytest.mark.parametrize(("harm", "mend"), [("freeze", "thaw"), ("kill", "start")])
def test_a_lost_robot_is_reported_and_says_nothing_stale_when_it_is_back(
    robots, connect, harm, mend
):
    robot = robots("--without", "ALBasicAwareness")
    greeter, body = connect(robot.url)
    getattr(robot, harm)()
    time.sleep(0.02)
    greeter.serve("a")
    until(lambda: body.problem)
    greeter.serve("b")
    getattr(robot, mend)()
    until(lambda: robot.told("fadeRGB"))
    greeter.serve("c")
    until(lambda: robot.said)
    assert robot.said == [HELLO] and not body.problem


def test_addresses_and_logins(monkeypatch):
    assert url_of("pepper.local") == "tcp://pepper.local:9559"
    assert url_of("tcps://10.0.0.2") == url_of("10.0.0.2:9503") == "tcps://10.0.0.2:9503"
    with pytest.raises(InputError) as refusal:
        url_of("tcps://nao:hunter2@pepper")
    assert "hunter2" not in str(refusal.value)
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    with pytest.raises(InputError, match=PASSWORD_VARIABLE):
        Naoqi(NaoqiConfig(robot="tcps://127.0.0.1"), print)


def test_the_login_travels_inside_tls(robots, connect, monkeypatch, tmp_path):
    """libqi cannot serve TLS from Python, so a relay before the stand-in does."""
    robot, pem, sent = robots(), tmp_path / "relay.pem", bytearray()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=robot -keyout"
    subprocess.run([*make.split(), pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    listener = context.wrap_socket(socket.create_server(("127.0.0.1", 0)), server_side=True)

    def relay():
        address = "127.0.0.1", int(robot.url.split(":")[2])
        with listener, listener.accept()[0] as client, socket.create_connection(address) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (server if source is client else client).sendall(data)
                sent.extend(data * (source is client))

    threading.Thread(target=relay, daemon=True).start()
    monkeypatch.setenv(PASSWORD_VARIABLE, "hunter2")
    greeter, body = connect(f"tcps://127.0.0.1:{listener.getsockname()[1]}")
    greeter.serve("a")
    until(lambda: robot.said == [HELLO])
    body.close()
    assert b"hunter2" in sent and b"nao" in sent and HELLO.encode() in sent
