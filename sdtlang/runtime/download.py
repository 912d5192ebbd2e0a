"""Install conda packages: `python download.py PREFIX PACKAGE_CACHE CHANNEL SPEC`.

This is a program of its own so that an interrupt can stop it at once, threads and all.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, packages: Path, channel: str, spec: str) -> None:
    records = await rattler.solve(
        [channel],
        [spec],
        gateway=rattler.Gateway(cache_dir=packages / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4]))
    except Exception as error:
        print(error, flush=True)
        status = 1
    # rattler's threads can abort an interpreter that is shutting down.
    os._exit(status)
