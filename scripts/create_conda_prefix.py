"""Installs packages of conda-forge into a folder, for machines that have no conda client."""

import argparse
import asyncio
import os

import rattler


async def create(prefix: str, specs: list[str], with_dependencies: bool) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    if not with_dependencies:
        names = {spec.partition("=")[0] for spec in specs}
        records = [record for record in records if record.name.normalized in names]
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("specs", nargs="+", metavar="NAME[=VERSION]")
    arguments = parser.parse_args()
    asyncio.run(create(arguments.prefix, arguments.specs, not arguments.no_deps))
    os._exit(0)  # the threads of rattler can crash an interpreter that is shutting down


if __name__ == "__main__":
    main()
