"""Checks formatting and runs the linters, on the given files or on all of the project's."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import dropwhile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CPP_SUFFIXES = {".c", ".cpp", ".hpp", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)

UNITY_INCLUDE = re.compile(r"^#include *<(.+)>", re.MULTILINE)
# GCC's precompiled header is of no use to Clang, and would hide a missing include.
PRECOMPILED = re.compile(r"-fpch-preprocess -include \S+")

# The analyzer reports little on a path that has been through the standard library's own code, and
# spends most of its time there. So it stays out, and then needs few steps to cross a function.
STEPS = "max-nodes=30000"
OUR_CODE_ONLY = f"c++-stdlib-inlining=false,{STEPS}"
# But only from within can it see a unique_ptr free its object.
OWNS_MEMORY = re.compile(r"\b(unique_ptr|make_unique)\b")
OWNERSHIP_CHECKS = "--checks=-*,clang-analyzer-cplusplus.NewDelete*"

Command = list[str | Path]


@dataclass
class Check:
    command: Command
    # If it fails, these decide instead.
    parts: list["Check"] = field(default_factory=list)


@dataclass(frozen=True)
class Compilation:
    """How the build compiles a file. Those that it compiles as one share this."""

    folder: str
    flags: tuple[str, ...]
    output: str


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


def compilations(build: Path) -> dict[Path, Compilation]:
    found: dict[Path, Compilation] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        words = shlex.split(PRECOMPILED.sub("", entry["command"]))
        flags = dropwhile(lambda word: not word.startswith("-"), words[: words.index("-MD")])
        how = Compilation(entry["directory"], tuple(flags), entry["output"])
        if re.search(r"-unity\d+$", source.stem):
            members = [source.parent / name for name in UNITY_INCLUDE.findall(source.read_text())]
        else:
            members = [source]
        for member in members:
            found.setdefault(member.resolve(), how)
    return found


def translation_units(files: list[Path], compiled: set[Path]) -> list[Path]:
    """What clang-tidy must compile to see every file: headers and kernels need an includer."""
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


def tidy(source: Path, how: Compilation, *options: str, analysis: str = OUR_CODE_ONLY) -> Command:
    return [
        *("clang-tidy", "--quiet", *options),
        source,
        *("--", f"-working-directory={how.folder}", *how.flags),
        *("-Xclang", "-analyzer-config", "-Xclang", analysis),
    ]


def tidy_together(sources: list[Path], how: Compilation, build: Path) -> Check:
    """Parses the headers of a test program once. Its files are joined rather than included, since
    some checks look only at the main file. The #undef starts the list of includes afresh."""
    joined = build / "lint" / how.output.replace("/", "-").removesuffix(".o")
    joined.parent.mkdir(exist_ok=True)
    joined.write_text("#undef NEXT_FILE\n".join(source.read_text() for source in sources))
    config = subprocess.check_output(["clang-tidy", "--dump-config", sources[0], "--"], text=True)
    whole = tidy(joined, how, f"--config={config}")
    return Check(whole, [Check(tidy(source, how)) for source in sources])


def tidy_checks(files: list[Path], build: Path) -> list[Check]:
    compiled = compilations(build)
    groups: dict[tuple[Compilation, Path | None], list[Path]] = {}
    for unit in translation_units(files, set(compiled)):
        # The analyzer, which only the product gets, would pass over a function that it has
        # followed from another file.
        alone = None if unit.is_relative_to(ROOT / "tests") else unit
        groups.setdefault((compiled[unit], alone), []).append(unit)
    return [
        tidy_together(units, how, build) if len(units) > 1 else Check(tidy(units[0], how))
        for (how, _), units in groups.items()
    ] + [
        Check(tidy(alone, how, OWNERSHIP_CHECKS, analysis=STEPS))
        for how, alone in groups
        if alone and OWNS_MEMORY.search(alone.read_text())
    ]


def other_checks(files: list[Path], build: Path, interpreter: Path) -> list[Check]:
    cpp = [path for path in files if path.suffix in CPP_SUFFIXES]
    python = [path for path in files if path.suffix in (".py", ".pyi")]
    typed = [path for path in python if not path.name.startswith(("test_", "conftest"))]
    mypy = interpreter.with_name("mypy")
    checks: list[tuple[Command, list[Path]]] = [
        (["clang-format", "--dry-run", "--Werror"], cpp),
        (["ruff", "format", "--diff", "--quiet", "--no-cache"], python),
        (["ruff", "check", "--quiet", "--no-cache"], python),
        ([mypy, "--no-error-summary", "--cache-dir", build / "mypy-cache"], typed),
        (["shellcheck", "--external-sources"], [path for path in files if is_shell_script(path)]),
    ]
    return [Check([*command, *paths]) for command, paths in checks if paths]


def check_tools(tools: set[str]) -> None:
    pins = ROOT / "scripts" / "lint-environment.yml"
    if missing := sorted(tool for tool in tools if not shutil.which(tool)):
        sys.exit(f"lint needs {', '.join(missing)}: install micromamba, or what {pins} lists")
    if "clang-format" in tools:
        wanted = re.findall(r"clang-format=(\d+)", pins.read_text())[0]
        version = subprocess.check_output(["clang-format", "--version"], text=True).strip()
        if f"version {wanted}." not in version:
            sys.exit(f"lint needs clang-format {wanted}, but found {version}")


def passes(check: Check) -> bool:
    command = check.command
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0 and check.parts:
        return list(map(passes, check.parts)).count(False) == 0
    if result.returncode != 0:
        print(f"--- {command[0]}\n{result.stdout}{result.stderr}", end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run lint", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files or folders")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--jobs", type=int, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--python", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()

    everything = project_files()
    files: list[Path] = []
    for wanted in args.files or [ROOT]:
        matches = [path for path in everything if path.is_relative_to(wanted.resolve())]
        if not matches:
            parser.error(f"{wanted} is not part of the project")
        files += [path for path in matches if path not in files]

    cpp = [path for path in files if path.suffix in CPP_SUFFIXES]
    checks = other_checks(files, args.build, args.python)
    check_tools({str(check.command[0]) for check in checks} | ({"clang-tidy"} if cpp else set()))
    checks += tidy_checks(cpp, args.build)
    with ThreadPoolExecutor(args.jobs) as pool:
        failures = list(pool.map(passes, checks)).count(False)
    print(f"lint: {failures} of {len(checks)} checks failed" if failures else "lint: clean")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
