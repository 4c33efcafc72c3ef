"""Listening on a port, and reaching one on this machine."""

import os
import socket

from seqcnn.model.errors import InputError

LOOPBACK = "127.0.0.1"
LOOPBACK_HOSTS = (LOOPBACK, "localhost")


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server((host, port), backlog=1024)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def keep_loopback_from_proxies() -> None:
    """Clients differ in which spelling of the variable they read, so both get the whole list."""
    names = "no_proxy", "NO_PROXY"
    listed = [host.strip() for name in names for host in os.environ.get(name, "").split(",")]
    hosts = dict.fromkeys(filter(None, [*listed, *LOOPBACK_HOSTS, "::1"]))
    os.environ.update(dict.fromkeys(names, "*" if "*" in hosts else ",".join(hosts)))
