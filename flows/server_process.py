"""The process of the Prefect server that nearkin starts. All use of Prefect's internals is in this module.

The process prints its address once it is ready, and stops when its standard input closes.
"""

import gc
import os
import socket
import sys
import threading

BRIEF = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_UI_ENABLED": "0",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "0",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "0",
}
"""The settings of a server with no UI and no scheduler."""


def drain_clients() -> None:
    """Sends the logs and task states that this process has queued, before the server that they are for stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()


def _serve() -> None:
    # Importing makes many objects and no garbage.
    gc.disable()
    from prefect.settings import get_current_settings

    if get_current_settings().api.url:  # A profile names a server, so this one is not needed.
        return
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

    # Two servers that start at once would both try to create the database.
    starting = FileLock(get_current_settings().home / "nearkin.lock")
    listener = socket.create_server(("127.0.0.1", 0))
    # asyncio leaves this off for a socket that it is handed, and most replies would then wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            with starting:
                await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started:
                print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)

    server = Server(uvicorn.Config(create_app(), log_level="error", lifespan="on", timeout_graceful_shutdown=2))

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])
    os._exit(0)


if __name__ == "__main__":
    _serve()
