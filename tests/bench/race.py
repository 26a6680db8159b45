"""One tool over HTTP and stdio, taking turns with its bare requests and with the peer."""

import asyncio
import json
import random
import statistics
import time
from contextlib import asynccontextmanager
from functools import partial

import httpx

from tests.support.appliance import serve, serve_stdio

WARM_UP, ROUNDS = 10, 41


@asynccontextmanager
async def racing(bench, config):
    async with (
        serve(bench.folder / "http", config) as app,
        serve_stdio(bench.folder / "stdio", config) as stdio,
        httpx.AsyncClient(trust_env=False, timeout=60) as http,
    ):
        yield Race(bench, http, {"HTTP": app, "stdio": stdio})


class Race:
    def __init__(self, bench, http, agents):
        self.bench, self.http, self.agents = bench, http, agents
        self.app = agents["HTTP"]

    async def bare(self, urls):
        """The requests at once, on kept-alive connections. JSON is decoded."""
        identity = {"user.name": self.bench.yarn.user}
        signed = (httpx.URL(url).copy_merge_params(identity) for url in urls)
        for answer in await asyncio.gather(*map(self.http.get, signed)):
            if answer.raise_for_status().content.startswith((b"{", b"[")):
                answer.json()

    async def run(self, title, tool, arguments, *, bare=None, peer=None, rounds=ROUNDS):
        """`bare` sets the target. It and `peer` are coroutine functions that do the same work."""
        contenders = {name: work for name, work in (("bare", bare), ("peer", peer)) if work}
        for name, agent in self.agents.items():
            contenders[name] = partial(agent.call, tool, **arguments)
        ms, answers = await _take_turns(contenders, rounds)
        record = self.bench.record
        if bare:
            record(f"{title}: bare requests", ms["bare"], "ms")
        for name in self.agents:
            target = 1.3 * ms["bare"] + 5 if bare else None
            record(f"{title}: over {name}", ms[name], "ms", at_most=target)
        if peer:
            assert not any(result.is_error for result in answers["peer"]), answers["peer"]
            theirs = sum(len(block.text) for result in answers["peer"] for block in result.content)
            ours = len(json.dumps(answers["HTTP"], separators=(",", ":"), ensure_ascii=False))
            record(f"{title}: Kubeflow", ms["peer"], "ms")
            record(f"{title}: times as fast", ms["peer"] / ms["HTTP"], "x", at_least=2)
            record(f"{title}: share of its {theirs} bytes", ours / theirs, "x", at_most=0.25)


async def _take_turns(contenders, rounds):
    """The median milliseconds and the last answer of each.

    The order changes, since a server is still tidying up when the next one's turn begins.
    """
    order = random.Random(0)
    times, answers = {name: [] for name in contenders}, {}
    for _ in range(min(rounds, WARM_UP) + rounds):
        for name, work in order.sample(list(contenders.items()), len(contenders)):
            began = time.perf_counter()
            answers[name] = await work()
            times[name].append(1000 * (time.perf_counter() - began))
    return {name: statistics.median(ms[-rounds:]) for name, ms in times.items()}, answers
