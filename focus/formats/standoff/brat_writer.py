"""A corpus as brat folders: one for each annotator, with a document for each sentence."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from focus._util.files import AnyPath, new_folder
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.formats.fields import fields_of
from focus.formats.layers import GOLD, layers_of, short_name
from focus.formats.standoff.brat import INDEX, UNMARKED, Entry, Index
from focus.text.alignment import marks_to_spans

_SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_SPACE = re.compile(r"\s")
_CONFIGURATION = """[entities]
Focus
NotAnswered
QuestionForm

[relations]

[events]

[attributes]
{attributes}"""


def write_brat(corpus: Corpus, path: AnyPath) -> None:
    names = _document_names(corpus)
    with new_folder(path) as root:
        folders: dict[str, Path] = {}
        for name, sentence in zip(names, corpus, strict=True):
            layers: dict[str, Marks | None] = {**layers_of(sentence)}
            for layer, marks in (layers or {UNMARKED: None}).items():
                if layer not in folders:
                    folders[layer] = root / _folder_name(layer)
                    folders[layer].mkdir()
                text, lines = _standoff(sentence, marks, with_scheme=layer == GOLD)
                (folders[layer] / f"{name}.txt").write_bytes(text.encode())
                (folders[layer] / f"{name}.ann").write_bytes("".join(lines).encode())
        entries = (Entry(s.id, s.tokens, s.text, fields_of(s)) for s in corpus)
        index = msgspec.json.encode(Index(1, dict(zip(names, entries, strict=True))))
        (root / INDEX).write_bytes(msgspec.json.format(index, indent=1) + b"\n")
        (root / "annotation.conf").write_bytes(_configuration(corpus).encode())


def _document_names(corpus: Corpus) -> list[str]:
    """The ids, if every file system can take them as names. Otherwise numbers."""
    ids = [sentence.id for sentence in corpus]
    if all(map(_SAFE_NAME.fullmatch, ids)) and len(set(map(str.lower, ids))) == len(ids):
        return ids
    return [str(number).zfill(len(str(len(ids)))) for number in range(1, len(ids) + 1)]


def _folder_name(layer: str) -> str:
    name = short_name(layer)
    if name in (INDEX, "annotation.conf"):
        name = layer
    return "".join(c if c.isalnum() else quote(c, safe="@") for c in name)


def _standoff(
    sentence: Sentence, marks: Marks | None, *, with_scheme: bool
) -> tuple[str, Iterator[str]]:
    surface, offsets = sentence.surface()
    question = " ".join((sentence.question or "").split())
    above = f"Q: {question}\nA: " if question else ""
    text = above + _SPACE.sub(" ", surface) + "\n"
    # Each is a label, a span, and an attribute's name and value.
    mentions: list[tuple[str, int, int, str, str | None]] = []
    if marks == NOT_ANSWERED:
        mentions.append(("NotAnswered", len(above), len(text) - 1, "", None))
    elif marks is not None:
        mentions += [
            ("Focus", len(above) + start, len(above) + end, "AnswerType", sentence.answer_type)
            for start, end in marks_to_spans(marks, offsets)
        ]
    if with_scheme and question and sentence.question_form:
        mentions.append(("QuestionForm", 3, 3 + len(question), "Form", sentence.question_form))

    def lines() -> Iterator[str]:
        for number, (label, start, end, name, value) in enumerate(mentions, 1):
            yield f"T{number}\t{label} {start} {end}\t{text[start:end]}\n"
            if with_scheme and value:
                yield f"A{number}\t{name} T{number} {_one_word(value)}\n"

    return text, lines()


def _one_word(value: str) -> str:
    return re.sub(r"[\s|,]+", "_", value)


def _configuration(corpus: Corpus) -> str:
    attributes = ""
    for name, label, values in (
        ("AnswerType", "Focus", {sentence.answer_type for sentence in corpus}),
        ("Form", "QuestionForm", {sentence.question_form for sentence in corpus}),
    ):
        if words := sorted(_one_word(value) for value in values if value):
            attributes += f"{name}\tArg:{label}, Value:{'|'.join(words)}\n"
    return _CONFIGURATION.format(attributes=attributes)
