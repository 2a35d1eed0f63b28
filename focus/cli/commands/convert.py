"""`focuscrowd convert`."""

from pathlib import Path
from typing import Annotated

import typer

from focus._util.errors import counted, located
from focus.cli import console
from focus.cli.flags import options
from focus.cli.flags.groups import with_flag_groups
from focus.cli.flags.reading import Reading
from focus.formats.choices import OutFormat


@with_flag_groups
def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="Marks or answers, in any supported format.")
    ],
    out: options.Out,
    reading: Reading,
    to: Annotated[
        OutFormat | None,
        typer.Option(
            metavar="NAME", help=f"Where the extension leaves it open: {', '.join(OutFormat)}."
        ),
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Write marks or learners' answers in another format."""
    from focus.data.answers import answer_sentences
    from focus.formats.collector import contents
    from focus.formats.reading import read_content
    from focus.formats.writing import out_format, write_answers, write_corpus

    options.keep_inputs(out, source)
    format = out_format(out, to)
    content = read_content(source, reading.options(), answers=format == OutFormat.ANSWERS)
    keeps_answers = to is None and format in (OutFormat.MARKS, OutFormat.SENTENCES)
    if isinstance(content, list) and (keeps_answers or format == OutFormat.ANSWERS):
        write_answers(content, out)
        result = {"format": OutFormat.ANSWERS, "answers": len(content)}
        written = counted(len(content), "answer")
    else:
        with located(source):
            corpus = answer_sentences(content) if isinstance(content, list) else content
        write_corpus(corpus, out, format)
        result = {"format": format, "sentences": len(corpus), "votes": len(corpus.votes)}
        written = contents(corpus)
    if json:
        console.say_json(result)
    else:
        console.say(f"Wrote {written} to {out} (format: {result['format']})")
