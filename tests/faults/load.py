"""One of the load test's processes: `python -m tests.faults.load KIND NAME UNTIL SCRATCH URL`.

It prints a line for each write that was acknowledged, and for each call that failed.
"""

import asyncio
import itertools
import json
import os
import random
import re
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("continuum"))


class Failed(Exception):
    pass


@asynccontextmanager
async def cli(name, url):
    async def call(action, text):
        arguments = {
            "remember": ["remember", text],
            "recall": ["recall", text],
            "item": ["checklist", "add", text],
            "claim": ["claim", "add", text, "--purpose", "Load"],
            "release": ["claim", "release", text, "--reason", "Done"],
        }[action]
        done = subprocess.run([COMMAND, "--json", "--quiet", *arguments], stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise Failed(json.loads(done.stdout)["error"]["code"])
        return done.stdout

    yield call


@asynccontextmanager
async def mcp(name, url):
    from mcp import Client, StdioServerParameters

    async with Client(StdioServerParameters(command=COMMAND, args=["mcp", "serve"], env=dict(os.environ))) as client:

        async def call(action, text):
            result = await client.call_tool(
                *{
                    "remember": ("remember", {"text": text}),
                    "recall": ("recall", {"query": text}),
                    "item": ("checklist", {"action": "add", "item": text}),
                    "claim": ("claim", {"action": "add", "paths": [text], "text": "Load"}),
                    "release": ("claim", {"action": "release", "claim": text, "text": "Done"}),
                }[action]
            )
            said = result.content[0].text
            if result.is_error:
                raise Failed("claimed" if "is claimed by" in said else said)
            return said

        yield call


@asynccontextmanager
async def http(name, url):
    import httpx

    base, token = re.match(r"(.*)/\?token=([^&]*)", url).groups()
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{base}/api", headers=headers, trust_env=False, timeout=120) as client:

        async def call(action, text):
            path, body = {
                "remember": ("memories", {"text": text}),
                "recall": (f"search?q={text}", None),
                "item": ("checklist", {"text": text}),
                "claim": ("claims", {"paths": [text], "purpose": "Load", "agent": name}),
                "release": (f"claims/{text}/release", {"reason": "Done", "agent": name}),
            }[action]
            try:
                answer = client.request("POST" if body else "GET", path, json=body)
            except httpx.TransportError:
                raise Failed("restarting") from None
            if not answer.is_success:
                raise Failed(answer.json()["error"]["code"])
            return answer.text

        yield call


async def one_round(call, word, name, scratch, path):
    note = re.search(r"K-\w{8}", await call("remember", f"The otter counted {word}"))[0]
    print("note", word)
    if note not in await call("recall", word):
        print("fault stale", word)
    await call("item", word)
    print("item", word)
    claim = re.search(r"C-\w{8}", await call("claim", path))[0]
    try:
        (scratch / path).mkdir()
        time.sleep(0.2)
        (scratch / path).rmdir()
        print("claim", claim)
    except FileExistsError:
        print("fault double", claim)
    await call("release", claim)


async def work(kind, name, until, scratch, url):
    chance = random.Random(name)
    async with {"cli": cli, "mcp": mcp, "http": http}[kind](name, url) as call:
        for turn in itertools.count():
            try:
                await one_round(call, f"{name}n{turn}z", name, Path(scratch), f"part{chance.randrange(4)}")
            except Failed as error:
                print("refused", str(error).splitlines()[0])
            if time.time() > float(until):
                return
            time.sleep(chance.uniform(0, 2))


if __name__ == "__main__":
    asyncio.run(work(*sys.argv[1:]))
