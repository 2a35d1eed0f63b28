"""CoNLL columns: one token per line, one tag per annotator, and an empty line after a sentence."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from focus._util.errors import InputError, located, quoted
from focus._util.files import AnyPath, writing_bytes
from focus._util.limits import MAX_COLUMNS, MAX_TOKENS
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.formats.collector import Collector
from focus.formats.fields import fields_of, parsed_fields
from focus.formats.layers import GOLD, in_order, layer_named, layers_of, short_name
from focus.formats.records.json_lines import decode
from focus.formats.roles import usual_keys
from focus.formats.sheets.tables import column_key
from focus.formats.source import Source
from focus.formats.tags import Block, collect_tags, is_tag
from focus.text.tokens import composed

_COMMENT = re.compile(r"#[ \xa0]*([\w.-]+)[ \xa0]*=[ \xa0]([^\r\n]*)")
_COLUMNS = "global.columns"


@dataclass
class _Lines:
    """One sentence's comments, and its other lines with their numbers."""

    comments: dict[str, str] = field(default_factory=dict)
    numbers: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def is_conll(source: Source) -> bool:
    if source.suffix in (".conll", ".bio", ".iob"):
        return True
    lines = [line for line in source.head if line.strip()]
    if any(_is_table_header(line, source) for line in lines):
        return False
    if lines and lines[0].startswith(f"# {_COLUMNS}"):
        return True
    rows = [_cells(line) for line in lines if not line.startswith("#")]
    tagged = [len(cells) > 1 and cells[-1] != "" and is_tag(cells[-1]) for cells in rows]
    return 2 * sum(tagged) >= len(rows) > 0


def _is_table_header(line: str, source: Source) -> bool:
    """Whether this is a table's header, and not a CoNLL line whose token is "answer"."""
    cells = [cell.strip() for cell in re.split("[\t,;|]", line.strip()[:2000])]
    if line.startswith("# ") or len(cells) < 2:
        return False
    score = source.header_score(list(map(column_key, cells)))
    is_tagged = is_tag(cells[-1].rpartition(" ")[2])
    has_token_later = any(_is_header([cell, "name"]) for cell in cells[1:])
    return _is_header(cells) or has_token_later or score > (1 if is_tagged else 0)


def read_conll(source: Source, collector: Collector) -> None:
    names: list[str] = []
    is_named = False
    blocks: list[Block] = []
    for index, part in enumerate(_sentences(source.lines())):
        if index == 0:
            names, is_named = _names(part)
        if part.rows:
            blocks.append(_block(part, len(names), str(len(blocks) + 1), collector))
    columns = collect_tags(blocks, names, collector, place="line")
    if blocks and not columns and not is_named:
        raise InputError("no column holds tags such as B, I and O, or 1 and 0")
    for count, (at, marks) in enumerate(columns.items(), 1):
        layer = layer_named(names[at] if is_named else f"a{count}")
        for block, vote in zip(blocks, marks, strict=True):
            if vote is not None:
                collector.add(block.draft, layer, vote)


def _sentences(lines: Iterable[str]) -> Iterator[_Lines]:
    part = _Lines()
    for number, line in enumerate(lines, 1):
        if line.isspace():
            if part.rows:
                yield part
                part = _Lines()
            continue
        if line[0] == "#" and (comment := _COMMENT.match(line)):
            part.comments[comment[1].lower()] = comment[2].strip()
            continue
        cells = _cells(line)
        if cells[1:3] == ["-X-", "_"]:
            raise InputError(
                "this is Label Studio's CoNLL export, which names neither annotators nor tasks; "
                "export the project as JSON instead"
            )
        starts_document = cells[0] == "-DOCSTART-" and "id" not in part.comments
        if starts_document or (line[0] == "#" and _is_remark(cells)):
            continue
        if len(part.rows) == MAX_TOKENS or len(cells) > MAX_COLUMNS:
            raise InputError(
                f"line {number}: more than the limit of {MAX_TOKENS:,} tokens in a sentence "
                f"or {MAX_COLUMNS:,} columns; an empty line ends a sentence"
            )
        part.numbers.append(number)
        part.rows.append(cells)
    yield part


def _cells(line: str) -> list[str]:
    if "\t" in line and " " in line.strip():
        return [cell.strip() for cell in line.rstrip().split("\t")]
    return line.rstrip().split("\t") if "\t" in line else line.split()


def _is_remark(cells: list[str]) -> bool:
    """`# B-X` is the token "#", and `# round 1` is a comment."""
    inner_words = any(cell.islower() and not is_tag(cell) for cell in cells[1:-1])
    return len(cells) < 2 or not is_tag(cells[-1]) or inner_words


def _names(first: _Lines) -> tuple[list[str], bool]:
    """The columns after the token, and whether a comment or a header line gave those names."""
    if _COLUMNS in first.comments:
        return [composed(_unquoted(name)) for name in _cells(first.comments[_COLUMNS])[1:]], True
    if not first.rows:
        return [], False
    cells = first.rows[0]
    if _is_header(cells):
        del first.rows[0], first.numbers[0]
        return list(map(composed, cells[1:])), True
    return [str(at) for at in range(2, len(cells) + 1)], False


def _is_header(cells: Sequence[str]) -> bool:
    if len(cells) < 2 or column_key(cells[0]) not in usual_keys("token"):
        return False
    return not is_tag(cells[-1]) or (len(cells[1]) == 1 and not is_tag(cells[1]))


def _block(part: _Lines, width: int, number: str, collector: Collector) -> Block:
    for line, cells in zip(part.numbers, part.rows, strict=True):
        if len(cells) != width + 1 or not cells[0]:
            raise InputError(
                f"line {line}: expected a token and {width:,} more columns, as in the first line, "
                f"not {quoted(' '.join(cells))}"
            )
    tokens, *columns = zip(*part.rows, strict=True)
    comments = {key: _unquoted(value) for key, value in part.comments.items()}
    id = composed(comments.get("id") or comments.get("sent_id") or number)
    with located(f"line {part.numbers[0]}"):
        if collector.known(id):
            raise InputError(f"the id {quoted(id)} is already used")
        draft = collector.sentence(id, comments.get("text"), tokens, **parsed_fields(comments))
    return Block(draft, part.numbers, columns)


def _unquoted(value: str) -> str:
    if value.startswith('"'):
        with suppress(InputError):
            return str(decode(value, str))
    return value


def _quoted(value: str) -> str:
    """As JSON where a line could not hold it as it is."""
    is_plain = value.isprintable() and value == value.strip() and not value.startswith('"')
    return value if is_plain and value else json.dumps(value, ensure_ascii=False)


def write_conll(corpus: Corpus, path: AnyPath) -> None:
    layers = in_order(layer for sentence in corpus for layer in layers_of(sentence))
    # The token "#" is told from a comment by its tag, so there is always a column.
    layers = layers or [GOLD]
    names = "\t".join(["token", *(_quoted(short_name(layer)) for layer in layers)])
    with writing_bytes(path) as stream:
        stream.write(f"# {_COLUMNS} = {names}\n".encode())
        for sentence in corpus:
            stream.write("\n".join([*_lines(sentence, layers), "", ""]).encode())


def _lines(sentence: Sentence, layers: Sequence[str]) -> Iterator[str]:
    for key, value in {"id": sentence.id, **fields_of(sentence), "text": sentence.text}.items():
        if value:
            yield f"# {key} = {'true' if value is True else _quoted(value)}"
    marks = layers_of(sentence)
    size = len(sentence.tokens)
    columns = [_tags(marks.get(layer), size) for layer in layers]
    for token, *tags in zip(sentence.tokens, *columns, strict=True):
        yield "\t".join([" ".join(token.split()) or "_", *tags])


def _tags(marks: Marks | None, size: int) -> list[str]:
    if marks is None or marks == NOT_ANSWERED:
        return [marks or "?"] * size
    return [
        "O" if not mark else "I-Focus" if index and marks[index - 1] else "B-Focus"
        for index, mark in enumerate(marks)
    ]
