"""A libqi session in which every call has a time limit."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import DeviceError, InputError, require
from gaze_ros.core.files import read_text

PASSWORD_VARIABLE = "GAZE_ROS_PEPPER_PASSWORD"
_ADDRESS = re.compile(r"(?:(tcps?)://)?([\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?/?")
_PORTS = {"tcp": "9559", "tcps": "9503"}
_CONNECT_TIMEOUTS = 3


@dataclass(frozen=True, kw_only=True)
class SessionConfig(Config):
    """How to reach the robot."""

    robot: str = setting(
        "", "HOST or tcp://HOST for NAOqi 2.5, tcps://HOST for 2.9; blank is a stand-in."
    )
    user: str = setting("nao", "The login of NAOqi 2.9.")
    password_file: str = setting("", f"Holds its password, unless {PASSWORD_VARIABLE} does.")
    timeout_s: float = setting(1.0, "The limit on each call.", within=(0.05, 30.0))


def url_of(address: str) -> str:
    """A whole URL. The error does not repeat the address, which may hold a password."""
    parts = _ADDRESS.fullmatch(address.strip())
    if parts is None:
        raise InputError(
            "`robot` is no address: give HOST, tcp://HOST:PORT or tcps://HOST:PORT, and put any "
            f"password in {PASSWORD_VARIABLE}"
        )
    scheme = parts[1] or ("tcps" if parts[3] == _PORTS["tcps"] else "tcp")
    return f"{scheme}://{parts[2]}:{parts[3] or _PORTS[scheme]}"


class Login:
    """What libqi asks of an authenticator, and of its factory."""

    def __init__(self, config: SessionConfig) -> None:
        self._user, self._password = config.user, os.environ.get(PASSWORD_VARIABLE, "")
        if config.password_file:
            text = read_text(Path(config.password_file).expanduser(), limit_mb=1)
            self._password = text.rstrip("\r\n")
        if not self._password:
            raise InputError(f"tcps needs a login: set {PASSWORD_VARIABLE}, or `password_file`")

    def newAuthenticator(self) -> "Login":  # noqa: N802
        return self

    def initialAuthData(self) -> dict[str, str]:  # noqa: N802
        return {"user": self._user, "token": self._password}


class RefusedError(DeviceError):
    """The robot is there, but lacks a service or method, or answered with an error."""


class Session:
    """One connection. After a DeviceError that is no RefusedError, close it and make another."""

    def __init__(self, url: str, login: Login | None, timeout: float) -> None:
        qi = require("qi", "pepper")
        qi.logging.setLevel(qi.logging.SILENT)  # Diagnostics say what is wrong, and only once.
        self._session, self._timeout_ms = qi.Session(), round(1000 * timeout)
        self._url, self._services = url, dict[str, Any]()
        if login:
            self._session.setClientAuthenticatorFactory(login)
        connecting = self._session.connect(url, _async=True)
        connecting.wait(_CONNECT_TIMEOUTS * self._timeout_ms)
        if not (connecting.isFinished() and self._session.isConnected()):
            self.close()
            also = ", and the password" if login else ", and use tcps:// for NAOqi 2.9"
            raise DeviceError(f"cannot connect to {url}: check the robot and its address{also}")

    def start(self, service: str, method: str, *arguments: object) -> Any:
        """Begin a call, and return its future."""
        if service not in self._services:
            self._services[service] = self.finish(self._session.service(service, _async=True))
        if not hasattr(self._services[service], method):
            raise RefusedError(f"{service} has no {method}")
        return getattr(self._services[service], method)(*arguments, _async=True)

    def finish(self, future: Any) -> Any:
        """Wait for a call's result."""
        future.wait(self._timeout_ms)
        if not future.isFinished() or not self._session.isConnected():
            raise DeviceError(f"{self._url} has stopped answering: check the robot and its network")
        if future.hasError():
            raise RefusedError(" ".join(future.error().split()))
        return future.value()

    def call(self, service: str, method: str, *arguments: object) -> Any:
        """Both."""
        return self.finish(self.start(service, method, *arguments))

    def ping(self) -> list[str]:
        """The names of its services. A frozen robot still looks connected, but cannot say."""
        return [entry["name"] for entry in self.finish(self._session.services(_async=True))]

    def close(self) -> None:
        """Disconnect."""
        self._session.close()
