"""Serve /metrics, /healthz and /readyz."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

import structlog
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from smsift.errors import SmsiftError
from smsift.worker.health import Health

# The last is any free port, so that no number of workers on one host clash.
DEFAULT_PORTS = (*range(9464, 9496), 0)

log = structlog.get_logger()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, host: str, port: int, registry: CollectorRegistry, health: Health) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.registry = registry
        self.probes = {"/healthz": health.why_not_alive, "/readyz": health.why_not_ready}
        super().__init__((host, port), _Handler)

    def handle_error(self, request: object, client_address: object) -> None:
        log.debug("an HTTP request failed")


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._reply(HTTPStatus.OK, generate_latest(self.server.registry), CONTENT_TYPE_LATEST)
        elif path not in self.server.probes:
            self._reply(HTTPStatus.NOT_FOUND, b"try /metrics, /healthz or /readyz\n")
        elif reason := self.server.probes[path]():
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, f"{reason}\n".encode())
        else:
            self._reply(HTTPStatus.OK, b"ok\n")

    def log_message(self, format: str, *args: object) -> None:
        """A line for each scrape would drown the log."""

    def _reply(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def serve(
    host: str, port: int | None, registry: CollectorRegistry, health: Health
) -> Iterator[int]:
    """Answer on a thread of its own, and yield the port."""
    with _bind(host, port, registry, health) as server:
        threading.Thread(target=server.serve_forever, args=[0.25], daemon=True).start()
        log.info("listening", host=host, port=server.server_address[1])
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _bind(host: str, port: int | None, registry: CollectorRegistry, health: Health) -> _Server:
    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            return _Server(host, candidate, registry, health)
        except OSError as error:
            cause = error.strerror
            if error.errno != errno.EADDRINUSE:
                break
    raise SmsiftError(
        f"cannot listen on {host}:{candidate}: {cause}; check --metrics-host and --metrics-port"
    )
