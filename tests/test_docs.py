import functools
import importlib
import inspect
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

from benchmarks.parts import TITLES
from benchmarks.tables import put
from playsense.cli import doom, policy, reproduce, soccer
from playsense.cli.main import parse

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGES = ["hearing_plugin", "robocup_bridge", "onnx_policy", "playsense"]
GROUPS = {"doom": doom, "soccer": soccer, "policy": policy, "reproduce": reproduce}
COMMANDS = ["demo", "doctor", *(f"{g} {name}" for g in GROUPS for name in GROUPS[g].COMMANDS)]


@functools.cache
def read(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def section(page, title):
    return read(page).partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each([page for page in PAGES if blocks("python", page)])
def test_the_python_runs(page, run_python):
    result = run_python("\n".join(blocks("python", page)))
    assert result.returncode == 0, result.stderr


@each([page for page in PAGES if blocks("sh", page)])
def test_the_commands_take_the_options_that_are_shown(page):
    script = "".join(blocks("sh", page)).replace("\\\n", "")
    for line in re.findall(r"^playsense ([^&\n]*)", script, re.MULTILINE):
        assert parse(shlex.split(line, comments=True))


@each(PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("package", PACKAGES)
def test_the_reference_has_every_public_name_with_its_true_parameters(package):
    rows = re.findall(r"^\| (`.*?) \|", section("api.md", f"`{package}`"), re.MULTILINE)
    entries = dict(re.findall(r"`([\w.]+)(\(.*?\))?`", " ".join(rows)))
    assert set(importlib.import_module(package).__all__) <= entries.keys()
    for name, listed in entries.items():
        module, _, member = f"{package}.{name}".rpartition(".")
        found = getattr(pkgutil.resolve_name(module), member)
        if listed:
            parameters = [each for each in inspect.signature(found).parameters if each != "self"]
            assert re.findall(r"\w+", listed) == parameters, name


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_reference_and_is_timed(command):
    assert f"| `{command}` |" in section("api.md", "Commands")
    assert f"| `{command}` |" in section("figures.md", "Speed")


@pytest.mark.parametrize("title", TITLES.values())
def test_the_benchmark_finds_the_place_of_each_table(title):
    once = put(read("figures.md"), title, "| old |\n")
    assert once.count("| old |\n") == 1
    assert put(once, title, "| new |\n") == once.replace("| old |", "| new |")
