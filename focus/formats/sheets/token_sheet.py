"""A sheet with one row per token and one column per annotator."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from focus._util.errors import InputError, located, quoted
from focus._util.files import AnyPath
from focus._util.limits import MAX_TOKENS
from focus.data.corpus import Corpus
from focus.data.result import RESULT_KEYS
from focus.data.sentence import NOT_ANSWERED, Marks
from focus.formats.collector import Collector
from focus.formats.fields import FIELDS, SENTENCE_KEYS
from focus.formats.layers import CONSENSUS, layers_of
from focus.formats.passages import spelling
from focus.formats.sheets.sentence_sheet import column_name
from focus.formats.sheets.sheet_columns import (
    Columns,
    figure_keys,
    figures,
    is_total,
    number,
    written_layers,
)
from focus.formats.sheets.tables import Row, Table, column_key, write_table
from focus.formats.source import Source
from focus.formats.tags import Block, collect_tags
from focus.formats.values import content_id

KEYS = SENTENCE_KEYS.union(RESULT_KEYS)
_OUR_START = ["sentence_id", "position", "token"]
_POSITIONS = ("position", "token_id", "token_no", "token_nr", "token_index", "wort_nr", "index")


def read_token_sheet(source: Source, collector: Collector) -> None:
    table = source.table
    roles = ("token", "id", "text", "marks", "annotator", "question_id")
    columns = Columns(table, collector.options, roles)
    if "token" not in columns.at:
        raise columns.missing("token", "the token")
    if "annotator" in columns.at:
        raise InputError(
            "a sheet with a row for each token needs a column for each annotator, "
            f"not the one column {quoted(table.header[columns.at['annotator']])}"
        )
    position = table.find(*_POSITIONS)
    if not collector.options.given("id"):
        position = _find_id(columns, table.peek(2000)) if position is None else position
    candidates = [at for at in columns.of_marks() if at != position]
    unread = set(columns.others()) - {*candidates, position}
    collector.pass_over("column", *(table.header[at] for at in unread))
    probability = table.find("probability")
    blocks = [
        _block(id, rows, columns, candidates, probability, collector)
        for id, rows in _sentences(table, columns, position, collector).items()
    ]
    tagged = collect_tags(blocks, [table.header[at] for at in candidates], collector, place="row")
    layers = columns.layers(candidates[index] for index in tagged)
    for index, marks in tagged.items():
        for block, vote in zip(blocks, marks, strict=True):
            if vote is not None:
                collector.add(block.draft, layers[candidates[index]], vote)


def _find_id(columns: Columns, sample: Sequence[Row]) -> int | None:
    """Returns a column called "id" that turns out to number the tokens."""
    position = None
    if "id" in columns.at and column_key(columns.header[columns.at["id"]]) != "sentenceid":
        ids = [columns.cell("id", cells) for _, cells in sample]
        if len(ids) > 1 and all(a and b and a != b for a, b in pairwise(ids)):
            position = columns.at.pop("id")
    return position


def _sentences(
    table: Table, columns: Columns, position: int | None, collector: Collector
) -> dict[str, list[Row]]:
    """A new id or text starts a sentence. With neither, an empty row or a new question does."""
    key_at = columns.at.get("id", columns.at.get("text"))
    sentences: dict[str, list[Row]] = {}
    key, question, last, place = "", "", -2, ""
    for row, cells in table:
        if not columns.cell("token", cells) and key_at is not None and is_total(cells):
            collector.leave_out("row", "of totals")
            continue
        asked = columns.cell("question", cells) or question
        new_place = "" if position is None else cells[position]
        if key_at is None:
            restarts = (
                new_place.isdecimal() and place.isdecimal() and _count(new_place) < _count(place)
            )
            starts = row > last + 1 or asked != question or restarts
            new = str(len(sentences) + 1) if starts else key
        else:
            new = cells[key_at] or key
        if not new:
            raise InputError(f"row {row}: the sentence's id is empty")
        if new != key and new in sentences and position is None:
            raise InputError(f"row {row}: the id {quoted(new)} is already used further up")
        key, question, last, place = new, asked, row, new_place
        # People give each question once. In a file of ours, an empty one means none.
        if "question" in columns.at and columns.header[:3] != _OUR_START:
            cells[columns.at["question"]] = question
        rows = sentences.setdefault(key, [])
        rows.append((row, cells))
        if len(rows) > MAX_TOKENS:
            raise InputError(
                f"row {row}: a sentence has more than the limit of {MAX_TOKENS:,} tokens"
            )
    if position is not None:
        for rows in sentences.values():
            _sort(rows, position)
    return sentences


def _count(digits: str) -> tuple[int, str]:
    return len(digits.lstrip("0")), digits.lstrip("0")


def _sort(rows: list[Row], position: int) -> None:
    if all(cells[position].isdecimal() for _, cells in rows):
        rows.sort(key=lambda row: _count(row[1][position]))
        for (_, first), (row, second) in pairwise(rows):
            if first[position] == second[position]:
                raise InputError(f"row {row}: the sentence already has a token {first[position]}")


def _block(
    id: str,
    rows: Sequence[Row],
    columns: Columns,
    candidates: Sequence[int],
    probability: int | None,
    collector: Collector,
) -> Block:
    numbers, cells = zip(*rows, strict=True)
    by_column = list(zip(*cells, strict=True))
    tokens = by_column[columns.at["token"]]
    if "" in tokens:
        raise InputError(f"row {numbers[tokens.index('')]}: the token is empty")
    if columns.header[:3] != _OUR_START and "\n" in "".join(tokens):
        row = next(row for row, token in zip(numbers, tokens, strict=True) if "\n" in token)
        raise InputError(
            f"row {row}: a token runs over several lines; "
            'a double quote as a token must be written as """"'
        )
    first = [next(filter(None, column), "") for column in by_column]
    text = columns.cell("text", first)
    with located(f"row {numbers[0]}"):
        fields = columns.fields(first)
        fields.setdefault("group", columns.cell("question_id", first))
        # A column called "sentence" holds the sentence's text, or its number.
        if spelling(text) != spelling("".join(tokens)):
            text = text if "id" in columns.at and all(token in text for token in tokens) else ""
        elif "id" not in columns.at:
            id = content_id(columns.cell("question", first), text)
        draft = collector.sentence(id, text, tokens, **fields)
        if "marks" in columns.at and columns.layer(columns.at["marks"]) == CONSENSUS:
            draft.extra["focus"] = None
            columns.add_figures(draft, first)
            if probability is not None and first[probability]:
                shares = by_column[probability]
                draft.extra["probability"] = [number(cell, "probability") for cell in shares]
    return Block(draft, numbers, [by_column[at] for at in candidates])


def write_token_sheet(corpus: Corpus, path: AnyPath) -> None:
    layers, keys = written_layers(corpus), figure_keys(corpus)
    fields = [key for key in (*FIELDS, "text") if any(getattr(s, key) for s in corpus)]
    shares = ["probability"] if any("probability" in s.extra for s in corpus) else []

    def rows() -> Iterator[list[object]]:
        for sentence in corpus:
            marks, size = layers_of(sentence), len(sentence.tokens)
            columns: list[Sequence[object]] = [_cells(marks.get(layer), size) for layer in layers]
            if shares:
                columns.append(_probabilities(sentence.result.probability, size))
            numbers = figures(sentence, keys)
            described = [getattr(sentence, key) or None for key in fields]
            for index, cells in enumerate(zip(sentence.tokens, *columns, strict=True), 1):
                yield [sentence.id, index, *cells, *numbers, *described]
                described = [None] * len(fields)

    names = map(column_name, layers)
    header = [*_OUR_START, *names, *shares, *keys, *fields]
    write_table(path, header, rows(), bom=True)


def _cells(marks: Marks | None, size: int) -> Sequence[object]:
    return [marks] * size if marks is None or marks == NOT_ANSWERED else marks


def _probabilities(shares: list[float] | None, size: int) -> Sequence[object]:
    return shares if shares and len(shares) == size else [None] * size
