"""`focuscrowd studio`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import focus
from focus._util.errors import InputError, counted, warn
from focus.cli import console
from focus.cli.flags import options
from focus.cli.flags.consensus import ConsensusFlags
from focus.cli.flags.groups import with_flag_groups
from focus.cli.flags.reading import Reading
from focus.cli.flags.routing import Stopping

if TYPE_CHECKING:
    from focus import Corpus
    from plugin.client import Server
    from plugin.studio.changes import Changes

app = typer.Typer(
    no_args_is_help=True,
    help="Work with a project on any Label Studio server, "
    "named by LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY.",
)

Project = Annotated[int, typer.Option(min=1, help="The number after /projects/ in its address.")]
Experts = Annotated[
    bool, typer.Option("--experts", help="Also ask for the question form and the answer type.")
]


@app.command()
def config(
    language: Annotated[str, typer.Option(help="The screen's language: de or en.")] = "en",
    experts: Experts = False,
    instructions: Annotated[
        bool, typer.Option("--instructions", help="Print the instructions instead, to edit them.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Print the labeling interface as Label Studio's XML."""
    from plugin.interface import Screen, default_instructions, label_config

    screen = Screen.EXPERT if experts else Screen.ANNOTATOR
    xml, markdown = label_config(screen, language), default_instructions(language, screen)
    if json:
        console.say_json({"config": xml, "instructions": markdown})
    else:
        console.say(markdown if instructions else xml)


@app.command("import")
@with_flag_groups
def import_(
    sentences: Annotated[Path, typer.Argument(help="What to mark, in any supported format.")],
    reading: Reading,
    title: Annotated[
        str | None, typer.Option(help="The project's title.", show_default="the file's name")
    ] = None,
    votes: Annotated[int, typer.Option(min=1, help="How many people mark each sentence.")] = 3,
    experts: Experts = False,
    show_reading: Annotated[
        bool, typer.Option("--show-reading", help="Show the reading text above the question.")
    ] = False,
    instructions: Annotated[
        Path | None, typer.Option(help="Your own instructions, as Markdown.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Make a new project in which several annotators mark each sentence."""
    from focus._util.files import read_text
    from plugin.interface import Screen
    from plugin.studio.new_project import LONGEST_TITLE, create_project

    corpus = reading.corpus(sentences)
    markdown = read_text(instructions) if instructions else None
    with _connect() as server:
        project = create_project(
            server,
            corpus,
            title=f"Focus: {sentences.name}"[:LONGEST_TITLE] if title is None else title,
            annotations=votes,
            screen=Screen.EXPERT if experts else Screen.ANNOTATOR,
            language=reading.language,
            instructions=markdown,
            reading=show_reading,
        )
    url = f"{server.url}/projects/{project}/data"
    if json:
        console.say_json({"project": project, "tasks": len(corpus), "url": url})
    else:
        console.say(f"Made project {project} with {counted(len(corpus), 'task')}: {url}")


@app.command()
@with_flag_groups
def pull(project: Project, out: options.Out, reading: Reading, json: options.Json = False) -> None:
    """Fetch a project's annotations as a marks file, with the annotators by name."""
    from focus.formats.writing import out_format
    from plugin.studio.snapshot import take_snapshot

    out_format(out)
    with _connect() as server:
        corpus = take_snapshot(server, project, reading.options()).corpus
    focus.write(corpus, out)
    votes = Counter(name for sentence in corpus for name in sentence.marks)
    if json:
        totals = {"sentences": len(corpus), "votes": votes.total()}
        console.say_json({**totals, "votes_by_annotator": dict(sorted(votes.items()))})
        return
    if votes:
        console.say_table(("annotator", "votes"), sorted(votes.items()))
    console.say(f"Wrote {counted(len(corpus), 'sentence')} to {out}")


@app.command()
@with_flag_groups
def push(
    project: Project,
    flags: ConsensusFlags,
    stopping: Stopping,
    reading: Reading,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CONSENSUS]",
            help="A consensus or marks file. Without one, the project's own annotations.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
    even_if_shown: Annotated[
        bool,
        typer.Option("--even-if-shown", help="Push although annotators may be shown predictions."),
    ] = False,
    json: options.Json = False,
) -> None:
    """Write the consensus back as predictions, and the cost and whom to ask next as columns."""
    from plugin.studio.changes import plan_changes
    from plugin.studio.snapshot import take_snapshot
    from plugin.studio.verdicts import find_verdicts

    rules, gate = stopping.rules(flags.seed), flags.as_gate()
    given = reading.second_corpus(file) if file else None
    with _connect() as server:
        snapshot = take_snapshot(server, project, reading.options())
        if snapshot.prelabels and not even_if_shown:
            _object_to_prelabeling(project, dry_run=dry_run)
        consensus = _consensus(given or snapshot.corpus, flags, file or f"project {project}")
        verdicts = find_verdicts(
            snapshot.corpus, consensus, seen=snapshot.seen(), rules=rules, gate=gate
        )
        changes = plan_changes(snapshot, verdicts)
        if not dry_run:
            changes.send(server)
    asked = Counter(verdict.ask_next for verdict in verdicts.values() if verdict.ask_next)
    _report_push(changes, dict(sorted(asked.items())), dry_run=dry_run, json=json)


@contextmanager
def _connect() -> Iterator["Server"]:
    from plugin.client import connect_from_environment

    with connect_from_environment(timeout=300) as server:
        server.check()
        yield server


def _object_to_prelabeling(project: int, *, dry_run: bool) -> None:
    message = (
        f"project {project} prelabels its tasks, so annotators may be shown the consensus and "
        "their votes would not be their own; switch off 'Use predictions to prelabel tasks' "
        "under Settings > Annotation, or push with --even-if-shown"
    )
    if not dry_run:
        raise InputError(message)
    warn(message)


def _consensus(corpus: "Corpus", flags: ConsensusFlags, source: object) -> "Corpus":
    """A consensus or tagger file as it is, and else the consensus of the votes."""
    if corpus.has_results:
        if flags != ConsensusFlags():
            warn(f"{source} is a consensus already: its labels and costs are pushed as they are")
        return corpus
    if not any(sentence.marks for sentence in corpus):
        raise InputError(f"{source} has no votes yet, so there is no consensus to push")
    return flags.run(corpus).to_corpus()


def _report_push(changes: "Changes", asked: dict[str, int], *, dry_run: bool, json: bool) -> None:
    counts, dropped = changes.counts(), changes.dropped
    if json:
        console.say_json(
            {"dry_run": dry_run, **counts, "predictions_dropped": dropped, "ask_next": asked}
        )
        return
    if asked:
        console.say_table(("ask next", "sentences"), asked.items())
    created, updated, deleted, tasks = counts.values()
    if any(counts.values()):
        console.say(
            f"{'Would push' if dry_run else 'Pushed'} {counted(created, 'new prediction')} "
            f"({updated:,} changed, {deleted:,} removed) "
            f"and the columns of {counted(tasks, 'task')}"
        )
    elif not dropped:
        console.say("The project is up to date")
