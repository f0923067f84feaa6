"""Passes a client's traffic to ibmond, and counts the bytes that ibmond sends back."""

import select
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

PIECE = 1 << 20


class Relay:
    """Serves one client at a time: at `path` for the Unix socket, and at `port` for SNMP."""

    def __init__(self, path: Path, daemon_socket: Path, snmp_port: int, cleanup: ExitStack) -> None:
        self.path = path
        self.bytes_returned = 0
        self._daemon_socket = daemon_socket
        self._listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        self._listener.bind(str(path))
        self._listener.listen()
        self._front, self._back = (
            cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(2))
        self._front.bind(("127.0.0.1", 0))
        self._back.connect(("127.0.0.1", snmp_port))
        self.port = self._front.getsockname()[1]
        self._stop, stopper = socket.socketpair()
        cleanup.enter_context(self._stop)
        thread = threading.Thread(target=self._serve)
        thread.start()
        cleanup.callback(thread.join)
        cleanup.callback(stopper.close)

    def _serve(self) -> None:
        manager = ("", 0)
        while True:
            ready = select.select([self._stop, self._listener, self._front, self._back], [], [])[0]
            if self._stop in ready:
                return
            if self._listener in ready:
                self._serve_connection()
            if self._front in ready:
                request, manager = self._front.recvfrom(1 << 16)
                self._back.send(request)
            if self._back in ready:
                reply = self._back.recv(1 << 16)
                self.bytes_returned += len(reply)
                self._front.sendto(reply, manager)

    def _serve_connection(self) -> None:
        with self._listener.accept()[0] as client, socket.socket(socket.AF_UNIX) as daemon:
            daemon.connect(str(self._daemon_socket))
            while True:
                source = select.select([client, daemon], [], [])[0][0]
                if not (piece := source.recv(PIECE)):
                    return
                if source is daemon:
                    self.bytes_returned += len(piece)
                (client if source is daemon else daemon).sendall(piece)
