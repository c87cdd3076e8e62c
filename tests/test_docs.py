"""The manual has every command, option and setting, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from cadscout.cli.app import app
from cadscout.config import Config

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def commands(group, words=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        if getattr(command, "invoke_without_command", True):
            yield " ".join((*words, name)), command


COMMANDS = dict(commands(get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_options_are_documented(name):
    mention = re.compile("cadscout " + r" (\w+\\?\|)*".join(name.split()) + r"\b")
    pages = "".join(text for text in PAGES.values() if mention.search(text))
    assert pages
    options = [option.opts for option in COMMANDS[name].params if option.opts[0].startswith("-")]
    assert [names for names in options if not any(re.search(rf"(?<![\w-]){n}\b", pages) for n in names)] == []


def test_every_setting_has_its_row():
    rows = re.findall(r"^\| `(CADSCOUT_\w+)`", PAGES[ROOT / "docs/settings.md"], re.MULTILINE)
    assert sorted(rows) == sorted(Config().as_settings())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_shown_exist_with_those_options(page):
    blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", PAGES[page], re.DOTALL)).replace("\\\n", " ")
    for line in re.findall(r"(?:^|[ /])cadscout ([a-z].*)", blocks, re.MULTILINE):
        words = shlex.split(re.split(r" [|>&#]", line)[0])
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS[words[0]]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
        ]
