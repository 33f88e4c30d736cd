"""Checks formatting and runs the linters, on the given files or on all of the project's."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CPP_SUFFIXES = {".c", ".cpp", ".hpp", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)

Command = list[str | Path]


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted(ROOT / name for name in names if (ROOT / name).is_file())


def is_shell_script(path: Path) -> bool:
    return path.suffix == ".sh" or path.read_bytes().startswith(b"#!/usr/bin/env bash")


@cache
def includes(path: Path) -> frozenset[Path]:
    """The file itself, and the project's files that it includes, however indirectly."""
    found, pending = {path}, [path]
    while pending:
        current = pending.pop()
        for name in INCLUDE.findall(current.read_text()):
            for candidate in (ROOT / name, current.parent / name):
                if candidate.is_file() and candidate not in found:
                    found.add(candidate)
                    pending.append(candidate)
    return frozenset(found)


def translation_units(files: list[Path], build: Path) -> list[Path]:
    """What clang-tidy must compile to see every file: headers and kernels need an includer."""
    entries = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["directory"], entry["file"]).resolve() for entry in entries}
    candidates = sorted(path for path in compiled if path.is_file())
    units = [path for path in files if path in compiled]
    for path in files:
        if any(path in includes(unit) for unit in units):
            continue
        if includer := next((unit for unit in candidates if path in includes(unit)), None):
            units.append(includer)
        else:
            print(f"clang-tidy skips {os.path.relpath(path)}: no C++ file of this build uses it")
    return units


def commands_for(files: list[Path], build: Path) -> list[Command]:
    cpp = [path for path in files if path.suffix in CPP_SUFFIXES]
    python = [path for path in files if path.suffix == ".py"]
    typed = [path for path in python if not path.name.startswith("test_")]
    checks: list[tuple[Command, list[Path]]] = [
        (["clang-format", "--dry-run", "--Werror"], cpp),
        (["ruff", "format", "--diff", "--quiet", "--no-cache"], python),
        (["ruff", "check", "--quiet", "--no-cache"], python),
        (["mypy", "--no-error-summary", "--cache-dir", build / "mypy-cache"], typed),
        (["shellcheck", "--external-sources"], [path for path in files if is_shell_script(path)]),
    ]
    checks += [(["clang-tidy", "--quiet", "-p", build], [u]) for u in translation_units(cpp, build)]
    return [[*command, *paths] for command, paths in checks if paths]


def check_tools(tools: set[str]) -> None:
    pins = ROOT / "scripts" / "lint-environment.yml"
    if missing := sorted(tool for tool in tools if not shutil.which(tool)):
        sys.exit(f"lint needs {', '.join(missing)}: install micromamba, or what {pins} lists")
    if "clang-format" in tools:
        wanted = re.findall(r"clang-format=(\d+)", pins.read_text())[0]
        version = subprocess.check_output(["clang-format", "--version"], text=True).strip()
        if f"version {wanted}." not in version:
            sys.exit(f"lint needs clang-format {wanted}, but found {version}")


def passes(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"--- {command[0]}\n{result.stdout}{result.stderr}", end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run lint", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files or folders")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jobs", type=int, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()

    everything = project_files()
    files: list[Path] = []
    for wanted in args.files or [ROOT]:
        matches = [path for path in everything if path.is_relative_to(wanted.resolve())]
        if not matches:
            parser.error(f"{wanted} is not part of the project")
        files += [path for path in matches if path not in files]

    commands = commands_for(files, args.build)
    check_tools({str(command[0]) for command in commands})
    with ThreadPoolExecutor(args.jobs) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {failures} of {len(commands)} checks failed" if failures else "lint: clean")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
