"""Thirty viewers on one server, over loopback, speaking the protocol that a browser does."""

import asyncio
import json
import random
import time

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.timing import header, ms, row
from deepboost.explorer.player.scene import Packed
from tests.browser.driving import serving
from tests.explorer.scenes import run_with, unpack

VIEWERS, SECONDS = 30, 120
DATA = ("moons", "spirals", "circles", "ionosphere", "german", "ocr49")


class Tab:
    def __init__(self, socket):
        self.socket, self.player, self.fragment, self.data = socket, None, "", b""

    async def rerun(self, query, page="", request=None):
        """Send a rerun, and read until the script has finished."""
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_name = query, page
        if request:
            state.fragment_id = self.fragment
            state.widget_states.widgets.add(id=self.player, json_value=json.dumps({"request": request}))
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 90))
            element = reply.delta.new_element
            assert not element.HasField("exception"), element.exception.message
            if element.bidi_component.component_name == "player":
                self.player, self.data = element.bidi_component.id, element.bidi_component.bytes
                self.fragment = reply.delta.fragment_id
            if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    def objective(self):
        """The last F in the scene that was sent."""
        scene = unpack(Packed("", self.data[8 + int.from_bytes(self.data[:8], "little") :]))
        return next(panel for panel in scene["panels"] if panel["key"] == "error")["captions"][0]["values"]["F"][-1]


def connect(address):
    return websockets.connect(f"ws{address[4:]}/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None)


async def student(address, number, end, times, seen):
    rng, own = random.Random(number), {"data": DATA[number % len(DATA)], "seed": number, "max_iter": 200}
    query = "&".join(f"{name}={value}" for name, value in own.items())
    await asyncio.sleep(rng.uniform(0, 5))
    async with connect(address) as socket:
        tab = Tab(socket)
        await tab.rerun(query)
        while time.monotonic() < end:
            await asyncio.sleep(rng.uniform(2, 4))
            lam, began = 10 ** rng.uniform(-2.5, -0.7), time.monotonic()
            request = {"id": str(began), "changes": {"lam": lam}, "pointed": {}, "events": [], "round": 1, "seek": 0}
            await tab.rerun(query, request=request)
            times.append(time.monotonic() - began)
            seen.append(({**own, "lam": lam}, tab.objective()))


async def sweeper(address, end, sweeps):
    while time.monotonic() < end:
        async with connect(address) as socket:
            await Tab(socket).rerun(f"data=ionosphere&max_iter=100&seed={len(sweeps)}", "compare")
        sweeps.append(time.monotonic())


async def watch_memory(process, end, sizes):
    while time.monotonic() < end:
        sizes.append(process.memory_info().rss)
        await asyncio.sleep(1)


async def lesson(address, process):
    async with connect(address) as socket:
        await Tab(socket).rerun("")
    end, times, seen, sweeps, sizes = time.monotonic() + SECONDS, [], [], [], []
    students = (student(address, number, end, times, seen) for number in range(VIEWERS))
    await asyncio.gather(*students, sweeper(address, end, sweeps), watch_memory(process, end, sizes))
    return times, seen, sweeps, sizes


def classroom(_):
    with serving() as (address, server):
        times, seen, sweeps, sizes = asyncio.run(lesson(address, psutil.Process(server.pid)))
    strangers = sum(run_with(**settings).trace.steps["objective"][-1] != objective for settings, objective in seen)
    header(
        "Changes", "Median, ms", "95th percentile, ms", "Not the viewer's own run", "Sweeps", "MB at 30, 60, 90, 120 s"
    )
    memory = ", ".join(f"{max(part) / 1e6:,.0f}" for part in np.array_split(sizes, 4))
    row(len(times), ms(np.median(times)), ms(np.quantile(times, 0.95)), strangers, len(sweeps), memory)
