"""How the server shares itself among viewers."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from deepboost.explorer import routes


def test_long_work_does_not_keep_others_from_their_turn(monkeypatch):
    monkeypatch.setattr(routes, "_TURNS", asyncio.Semaphore(2))
    monkeypatch.setattr(routes, "_TURN_SECONDS", 0.01)
    answered = threading.Event()

    async def crowd():
        long_fits = [routes._in_turn(lambda: answered.wait(30)) for _ in range(4)]
        return await asyncio.gather(*long_fits, routes._in_turn(answered.set))

    with ThreadPoolExecutor(1) as pool:  # the browser tests' driver may hold this thread's event loop
        assert pool.submit(asyncio.run, crowd()).result() == [True] * 4 + [None]
