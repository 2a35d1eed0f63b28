"""Gathers sentences and votes as a reader meets them, and counts what is left out."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from focus._util.errors import InputError, counted, listed, quoted, warn
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.formats.layers import ADJUDICATED, CONSENSUS, EXPERT, GOLD, VOTE
from focus.formats.options import ReadOptions, column_option
from focus.formats.passages import Passage, spelling
from focus.text.tokens import composed

Content = Corpus | list[Answer]

_log = logging.getLogger(__name__)


class Account:
    """The one line that says what was read, what was left out, and why."""

    def __init__(self) -> None:
        self._left_out: Counter[tuple[str, str]] = Counter()
        self._remarks: Counter[tuple[str, str]] = Counter()
        self._unread: dict[str, set[str]] = {}

    def leave_out(self, noun: str, why: str = "", count: int = 1) -> None:
        self._left_out[noun, why] += count

    def remark(self, noun: str, what: str, count: int = 1) -> None:
        self._remarks[noun, what] += count

    def pass_over(self, noun: str, *names: str) -> None:
        """Name columns, labels or files that were not read."""
        self._unread.setdefault(noun, set()).update(filter(None, names))

    def notes(self) -> str:
        left_out = _phrases(self._left_out) + [
            f"{counted(len(names), noun)} ({listed(sorted(names))})"
            for noun, names in self._unread.items()
            if names
        ]
        parts = ["left out " + ", ".join(left_out)] if left_out else []
        return "".join(f"; {part}" for part in parts + _phrases(self._remarks))

    def report(self, what_was_read: str) -> None:
        """Warn if anything was left out or is in doubt. Otherwise only log the line."""
        if notes := self.notes():
            warn(what_was_read + notes)
        else:
            _log.info("%s", what_was_read)


def _phrases(counts: Counter[tuple[str, str]]) -> list[str]:
    return [f"{counted(n, noun)} {why}".strip() for (noun, why), n in sorted(counts.items()) if n]


@dataclass(slots=True)
class Draft:
    """A sentence whose votes are still coming in."""

    passage: Passage
    text: str | None
    fields: dict[str, Any]
    layers: dict[str, Marks] = field(default_factory=dict)
    times: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    # What annotators said about the question's form and the answer's type.
    opinions: list[tuple[str, str]] = field(default_factory=list)


class Collector(Account):
    def __init__(self, options: ReadOptions, source: object = None, title: str = "") -> None:
        super().__init__()
        self._read = "Read" if source is None else f"{source}: read"
        self.options, self.title = options, title
        self._drafts: dict[str, Draft] = {}

    def sentence(
        self, id: str, text: str | None, tokens: Sequence[str] | None = None, **fields: Any
    ) -> Draft:
        """The sentence with this id, new or met before. `fields` are those of `Sentence`."""
        draft = self._drafts.get(id)
        if draft is None:
            passage = Passage(text, tokens, fields.get("language") or self.options.language)
            draft = self._drafts[id] = Draft(passage, composed(text) if text else None, {})
        elif (text is None or text != draft.text) and not draft.passage.spells(
            text or " ".join(tokens or ())
        ):
            raise _reused(id, draft.passage.text, text or " ".join(tokens or ()))
        for key, value in fields.items():
            if value and draft.fields.get(key) != value:
                tidy = composed(value).strip() if isinstance(value, str) else value
                known = draft.fields.setdefault(key, tidy)
                if key == "question" and known != tidy and spelling(known) != spelling(tidy):
                    raise _reused(id, known, tidy)
        return draft

    def known(self, id: str) -> Draft | None:
        return self._drafts.get(id)

    def add(self, draft: Draft, layer: str, marks: Marks, time: Any = None) -> None:
        """Of several votes in one layer the latest counts, by `time` or else by file order."""
        if layer in draft.layers:
            noun = "repeated vote" if layer.startswith(VOTE) else "repeated expert annotation"
            self.leave_out(noun, "(the latest counts)")
            earlier = draft.times.get(layer)
            if time is not None and earlier is not None and time < earlier:
                return
        draft.layers[layer] = marks
        draft.times[layer] = time

    def corpus(self) -> Corpus:
        """The finished sentences. Also reports what was read."""
        if not self._drafts:
            raise InputError(f"there are no sentences in it, read as {self.title}{self.notes()}")
        corpus = Corpus(self._finished(id, draft) for id, draft in self._drafts.items())
        self._remark_on_alike_names(corpus)
        self.report(f"{self._read} {contents(corpus)} from {self.title}")
        return corpus

    def answers(self, answers: list[Answer]) -> list[Answer]:
        """Checks learners' answers, and says what was read."""
        uses = Counter(answer.id for answer in answers)
        if len(uses) < len(answers):
            repeated = (id for id, count in uses.items() if count > 1)
            raise InputError(f"more than one answer has the id {listed(repeated)}")
        if not answers:
            raise InputError(f"there are no answers in it, read as {self.title}{self.notes()}")
        questions = counted(len({answer.question_id for answer in answers}), "question")
        self.report(
            f"{self._read} {counted(len(answers), 'answer')} to {questions} from {self.title}"
        )
        return answers

    def _remark_on_alike_names(self, corpus: Corpus) -> None:
        """Names stay as typed, so "Anna" and "anna" are two annotators."""
        names = set[str]().union(*(sentence.marks for sentence in corpus))
        keys = {name: unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in names}
        uses = Counter(keys.values())
        if alike := sorted(name for name in names if uses[keys[name]] > 1):
            self.remark("annotator", f"with nearly the same name ({listed(alike)})", len(alike))

    def _finished(self, id: str, draft: Draft) -> Sentence:
        fields: dict[str, Any] = {"language": self.options.language}
        fields |= self._agreed(draft) | draft.fields
        layers = dict(sorted(draft.layers.items()))
        if fields.get("test") and GOLD not in layers:
            self.remark("test item", "without gold, read as ordinary")
            del fields["test"]
        if CONSENSUS in layers:
            unanswered = layers[CONSENSUS] == NOT_ANSWERED
            focus = [0] * len(draft.passage.tokens) if unanswered else layers[CONSENSUS]
            draft.extra |= {"focus": focus, NOT_ANSWERED: unanswered}
        return Sentence(
            id=id,
            text=draft.text,
            tokens=draft.passage.tokens,
            marks=_by_name(layers, VOTE),
            experts=_by_name(layers, EXPERT),
            gold=layers.get(GOLD),
            adjudicated=layers.get(ADJUDICATED),
            extra=draft.extra,
            **fields,
        )

    def _agreed(self, draft: Draft) -> dict[str, Any]:
        agreed: dict[str, str] = {}
        for (key, value), _ in Counter(sorted(draft.opinions)).most_common():
            if agreed.setdefault(key, value) != value:
                self.leave_out(key.replace("_", " "), "(a sentence keeps its most common one)")
        return agreed


def _by_name(layers: dict[str, Marks], prefix: str) -> dict[str, Marks]:
    size = len(prefix)
    return {layer[size:]: marks for layer, marks in layers.items() if layer.startswith(prefix)}


def _reused(id: str, first: str, second: str) -> InputError:
    return InputError(
        f"the id {quoted(id)} stands for both {quoted(first)} and {quoted(second)}; "
        f"correct one, or name a column of unique ids with {column_option('id')}"
    )


def contents(corpus: Corpus) -> str:
    """'4 sentences (1 with gold) and 6 votes by 3 annotators'."""
    gold = sum(sentence.gold is not None for sentence in corpus)
    votes = sum(len(sentence.marks) for sentence in corpus)
    annotators = set[str]().union(*(sentence.marks for sentence in corpus))
    text = counted(len(corpus), "sentence") + (f" ({gold:,} with gold)" if gold else "")
    if not votes:
        return text
    return f"{text} and {counted(votes, 'vote')} by {counted(len(annotators), 'annotator')}"
