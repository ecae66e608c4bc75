"""A loopback proxy between the workers and the brokers, whose wire a test can cut."""

import asyncio
import threading
from contextlib import contextmanager, suppress


class Network:
    """Forwards each key of `routes`, a port, to its value."""

    def __init__(self, routes):
        self._routes = routes
        self._connections = set()
        self._refusing = False
        self._requests, self._replies = asyncio.Event(), asyncio.Event()
        self._closed = asyncio.Event()
        self._listening = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        assert self._listening.wait(30), "the proxy did not start"
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    def reset(self):
        """Drop every connection, and each new one."""
        return self._during(self._refuse)

    def frozen(self):
        """Let no byte pass. What was held up arrives afterwards, late."""
        return self._during(self._requests.clear, self._replies.clear)

    def unanswered(self):
        """Deliver requests but hold up their replies, until clients give up by themselves."""
        return self._during(self._replies.clear)

    @contextmanager
    def deaf(self):
        """Deliver requests but lose their replies, so that no client knows what took effect."""
        with self.unanswered():
            yield
            self._loop.call_soon_threadsafe(self._refuse)

    @contextmanager
    def _during(self, *changes):
        for change in changes:
            self._loop.call_soon_threadsafe(change)
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._restore)

    def _refuse(self):
        self._refusing = True
        for connection in self._connections:
            connection.transport.abort()

    def _restore(self):
        self._refusing = False
        self._requests.set()
        self._replies.set()

    async def _serve(self):
        self._loop = asyncio.get_running_loop()
        self._restore()
        servers = [
            await asyncio.start_server(self._connect, "127.0.0.1", port) for port in self._routes
        ]
        self._listening.set()
        await self._closed.wait()
        for server in servers:
            server.close()
        self._refuse()

    async def _connect(self, from_client, to_client):
        ends = [to_client]
        port = self._routes[to_client.get_extra_info("sockname")[1]]
        with suppress(OSError, asyncio.CancelledError):
            if not self._refusing:
                from_broker, to_broker = await asyncio.open_connection("127.0.0.1", port)
                ends.append(to_broker)
                self._connections.update(ends)
                await asyncio.gather(
                    _copy(from_client, to_broker, self._requests),
                    _copy(from_broker, to_client, self._replies),
                )
        self._connections.difference_update(ends)
        for end in ends:
            end.close()


async def _copy(source, sink, gate):
    with suppress(OSError):
        while data := await source.read(1 << 18):
            await gate.wait()
            if sink.is_closing():
                break
            sink.write(data)
            await sink.drain()
    sink.close()
