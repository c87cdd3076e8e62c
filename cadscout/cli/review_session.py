"""Review at a terminal: a question a screen, and a key an answer."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import typer
from rich.console import Console, Group
from rich.padding import Padding
from rich.text import Text

from cadscout.api.review import Review
from cadscout.cli.printing import inert
from cadscout.database.records import counted
from cadscout.errors import InputError
from cadscout.review.answers import cuttable_parts
from cadscout.review.effects import taught_summary
from cadscout.review.records import Answer, Decision, Question
from cadscout.settling.background import Learner, Lesson

STYLES = {"heading": "bold dim", "description": "green", "other": "dim", "asked": "bold"}
EDITS = {"name": "The name", "sku": "The article number", "snippet": "The text to keep"}
EDITS |= {"link": "The product", "file": "The product"}


class Session:
    def __init__(self, review: Review) -> None:
        self._review, self._console, self._learner = review, Console(highlight=False), Learner(review.catalog)
        self._skipped: list[str] = []
        self._history: list[tuple[Question, Decision | None]] = []
        self._lessons: list[Lesson] = []
        self._cut: set[int] = set()
        self._message = Text()

    def run(self) -> None:
        question = self._next()
        with suppress(KeyboardInterrupt, EOFError):
            while question or self._history:
                key = _key_after(partial(self._show, question)).lower()
                if key in ("q", "\x04", "") or (not question and key != "u"):
                    break
                try:
                    question = self._press(key, question)
                except InputError as error:
                    self._message = Text(inert(error), "red")
        self._learner.close()
        self._tell_lessons()
        made, left = sum(bool(d) for _, d in self._history), sum(self._review.counts().values())
        summary = f"{counted(made, 'decision')} made, {counted(left, 'question')} left."
        self._console.print(summary if made or left else "There is nothing to review.")

    def _press(self, key: str, question: Question | None) -> Question | None:
        """Gives the question to show next."""
        self._message = Text()
        if key == "u" or question is None:
            return self._undo() or question
        parts = cuttable_parts(question)
        if key in ("a", "y"):
            kept = " ".join(part for number, part in enumerate(parts, 1) if number not in self._cut)
            return self._decide(question, "correct", kept) if self._cut else self._decide(question, "accept")
        if key in ("r", "n"):
            return self._decide(question, "reject")
        if key == "x" and question.page_question:
            return self._decide(question, "reject", about=question.page_question)
        if key == "s":
            self._skipped.append(question.id)
            self._history.append((question, None))
            return self._next()
        if key == "e" and question.kind in EDITS and (value := _edited(question)):
            return self._decide(question, "correct", value)
        if key in list("123456789"):
            if int(key) <= len(question.options):
                return self._decide(question, "correct", question.options[int(key) - 1].value)
            self._cut ^= {int(key)} if int(key) <= len(parts) else set()
        return question

    def _decide(
        self, question: Question, answer: Answer, value: str | None = None, about: str | None = None
    ) -> Question | None:
        outcome = self._review.decide(about or question.id, answer, value)
        self._history.append((question, outcome.decision))
        self._notice(question)
        self._message = Text(inert(outcome.summary()), "yellow" if outcome.overruled else "green")
        return self._next()

    def _undo(self) -> Question | None:
        if not self._history:
            return None
        (question, decision), stands = self._history.pop(), None
        if decision:
            stands = self._review.undo(decision.id).restored
            self._notice(question)
        else:
            self._skipped.remove(question.id)
        text = f"Your answer is taken back, but {stands.summary()} stands." if stands else "Undone."
        self._message, self._cut = Text(inert(text), "yellow" if stands else "green"), set()
        return question

    def _notice(self, question: Question) -> None:
        lesson = self._learner.notice(question.site, products=self._review.decided)
        self._lessons += [lesson] * (lesson not in self._lessons)
        self._review.effects()

    def _tell_lessons(self) -> None:
        """Of those that have come in since the last screen."""
        for lesson in [lesson for lesson in self._lessons if lesson.done()]:
            self._lessons.remove(lesson)
            if summary := taught_summary(lesson.result()):
                self._console.print(Text(inert(summary), "yellow"))

    def _next(self) -> Question | None:
        self._cut = set()
        return next(iter(list(self._review.questions(1, skip=self._skipped))), None)

    def _show(self, question: Question | None) -> None:
        """The question comes last, so that it stays in sight in a small window."""
        console = self._console
        console.clear()
        if question is None:
            console.print(self._message, "That was the last question.\n", sep="\n")
            console.print(_keys({"u": "undo", "q": "quit"}))
            return
        left = counted(sum(self._review.counts().values()), "question")
        console.print(Text(inert(f"{question.site} · {left} open"), "dim"))
        console.print(Text(inert(question.product_name), "bold"))
        for address in filter(None, (question.url, question.image)):
            console.print(Text(inert(address), "blue"), soft_wrap=True)
        console.print(Padding(Group(*self._lines(question)), (1, 2)))
        for number, option in enumerate(question.options, 1):
            details = inert(f"{option.probability:.0%} · {option.evidence}")
            console.print(
                Text.assemble((f"  {number} ", "cyan"), inert(option.label), "  ", (details, "dim"))
            )
        self._tell_lessons()
        console.print(self._message)
        console.print(Text(question.prompt, "bold cyan"), Text(inert(f"({question.reason})"), "dim"))
        keys = {"a": "accept", "r": "reject", "s": "skip", "u": "undo"}
        keys |= {"x": "not a product"} if question.page_question else {}
        keys |= {"e": "edit"} if question.kind in EDITS else {}
        keys |= {"1-9": "choose"} if question.options else {"1-9": "cut"} if cuttable_parts(question) else {}
        console.print(_keys(keys | {"q": "quit"}))

    def _lines(self, question: Question) -> list[Text]:
        asked = Text("▶ ", STYLES["asked"])
        for number, part in enumerate(cuttable_parts(question), 1):
            asked.append(f"[{number}] ", "cyan").append(
                f"{inert(part)} ", "strike dim" * (number in self._cut)
            )
        if not cuttable_parts(question):
            asked.append(inert(question.text))
        lines = [
            asked if p.role == "asked" else Text(inert(p.text), STYLES[p.role]) for p in question.context
        ]
        return lines if any(line is asked for line in lines) else [asked, *lines]


def _key_after(show: Callable[[], None]) -> str:
    """Typer's own reader would drop a key that is pressed while the screen is drawn."""
    if sys.platform == "win32":
        show()
        return typer.getchar()
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        show()
        key = os.read(terminal, 1)
        # An arrow key ends in a letter, which must not count as an answer.
        if key == b"\x1b":
            termios.tcflush(terminal, termios.TCIFLUSH)
        return key.decode(errors="replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, before)


def _keys(keys: dict[str, str]) -> Text:
    return Text("  ").join(Text.assemble((key, "reverse"), f" {action}") for key, action in keys.items())


def _edited(question: Question) -> str:
    """A line that starts out as the present text, where the terminal can edit one."""
    start = inert(question.text).replace("\n", " ") if question.kind in ("name", "snippet") else ""
    hint = "" if start or question.kind == "sku" else " (name, article number or id)"
    if sys.platform != "win32":
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(start))
    try:
        return input(f"\n{EDITS[question.kind]}{hint}: ").strip()
    except (KeyboardInterrupt, EOFError):
        return ""
