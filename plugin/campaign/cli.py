"""`focuscrowd campaign ...`."""

import signal
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import focus
from focus._util.errors import InputError, counted, listed, quoted
from focus.cli import console
from focus.cli.flags import options
from focus.cli.flags.groups import with_flag_groups
from focus.cli.flags.reading import Reading

if TYPE_CHECKING:
    from plugin.campaign.folder import Campaign
    from plugin.campaign.people import Invitation

app = typer.Typer(no_args_is_help=True, help="A managed collection, with routing and a gate.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The campaign's folder.")]
Names = Annotated[list[str], typer.Argument(metavar="NAME...")]
_link_option = partial(typer.Option, rich_help_panel="The open link")


def _opened(folder: Path) -> "Campaign":
    from plugin.campaign.folder import Campaign

    return Campaign(folder)


@app.command()
@with_flag_groups
def init(
    folder: Folder,
    sentences: Annotated[Path, typer.Argument(help="In any format. Its marks count as votes.")],
    reading: Reading,
    tests: options.Tests = None,
    strategy: Annotated[
        str, typer.Option(help="crowdwt, or random for a fixed 11 votes per sentence.")
    ] = "crowdwt",
    budget: Annotated[float | None, typer.Option(help="The most that the crowd may earn.")] = None,
    price: Annotated[float, typer.Option(help="The price of one task.")] = 1.0,
    show_reading: Annotated[
        bool, typer.Option("--show-reading", help="Show annotators the reading text.")
    ] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The private server's port.")
    ] = None,
    join: Annotated[
        str, typer.Option(metavar="URL", help="Use this Label Studio, not a private one.")
    ] = "",
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Make a campaign's folder, with its settings and its ledger."""
    from plugin.campaign.folder import SETTINGS, create_campaign

    corpus = options.with_tests(reading.corpus(sentences), tests, seed)
    create_campaign(
        folder,
        corpus,
        strategy=strategy,
        budget=budget,
        price=price,
        show_reading=show_reading,
        port=port,
        join=join,
        seed=seed,
    )
    test_items, votes = int(corpus.is_test.sum()), len(corpus.votes)
    if json:
        console.say_json({"sentences": len(corpus), "test_items": test_items, "votes": votes})
        return
    console.say(
        f"Made a campaign of {counted(len(corpus), 'sentence')}, with "
        f"{counted(test_items, 'test item')} and {counted(votes, 'vote')}.\n"
        f"Look over {folder / SETTINGS}, then start it: focuscrowd campaign run {folder}"
    )


@app.command()
def run(
    folder: Folder,
    until_done: Annotated[
        bool, typer.Option("--until-done", help="End once no work is left.")
    ] = False,
) -> None:
    """Start Label Studio and keep the annotators' queues filled, until stopped."""
    from plugin.campaign.runner import run_campaign

    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run_campaign(folder, until_done=until_done)
    finally:
        signal.signal(signal.SIGTERM, usual)


@app.command()
def invite(
    folder: Folder,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...")] = None,
    sentences: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help="Tasks for each. By default all, or 50 with --open."),
    ] = None,
    open_: Annotated[bool, _link_option("--open", help="Give one link for all.")] = False,
    cap: Annotated[int | None, _link_option(min=0, max=10**9, help="The number of places.")] = None,
    id_parameter: Annotated[
        str | None, _link_option(help="The URL parameter with the id. By default PROLIFIC_PID.")
    ] = None,
    completion_url: Annotated[str | None, _link_option(help="Where participants end.")] = None,
    json: options.Json = False,
) -> None:
    """Give each annotator a link that leads to their first sentence, or one link for all."""
    from plugin.campaign import people

    terms = {"capacity": cap, "id_parameter": id_parameter, "completion_url": completion_url}
    if bool(names) == open_:
        raise InputError("give either the annotators' names or --open")
    if names and any(value is not None for value in terms.values()):
        raise InputError("--cap, --id-parameter and --completion-url go with --open")
    with _opened(folder) as campaign:
        if names:
            _show_invitations(campaign, people.invite(campaign, names, quota=sentences), json)
            return
        link = people.open_link(campaign, sentences=sentences, **terms)
        _note_on_links(campaign)
    if json:
        console.say_json({"link": link})
    else:
        console.say(link)


@app.command()
def adjudicate(
    folder: Folder,
    experts: Annotated[list[str] | None, typer.Argument(metavar="EXPERT...")] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="Hand out at most this many sentences.")
    ] = None,
    gold: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Make gold instead: two experts mark N random sentences blind, a third decides.",
        ),
    ] = None,
    tests: Annotated[
        int | None, typer.Option(min=0, help="How many become test items. By default half.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Give experts the unsettled sentences to decide, or a sample to make gold of."""
    from plugin.campaign import experts as work

    if (gold is None and tests is not None) or (gold and count):
        raise InputError("--tests goes with --gold, and --count goes without it")
    with _opened(folder) as campaign:
        if gold:
            tests = (gold + 1) // 2 if tests is None else tests
            names = experts or ["expert1", "expert2", "expert3"]
            invitations, given = work.make_gold(campaign, names, count=gold, tests=tests), gold
        else:
            invitations, given = work.adjudicate(campaign, experts or ["expert1"], count=count)
        console.note(f"Gave the experts {counted(given, 'sentence')}.")
        _show_invitations(campaign, invitations, json, sentences=given)


@app.command()
def status(folder: Folder, report: options.Report = None, json: options.Json = False) -> None:
    """Show the progress, the spending and each annotator."""
    from focus._util.files import write_text
    from plugin.campaign import status_page, status_sections
    from plugin.campaign.planner import take_plan_snapshot
    from plugin.campaign.runner import is_running
    from plugin.campaign.status import campaign_status

    with _opened(folder) as campaign:
        snapshot = take_plan_snapshot(campaign.ledger, campaign.settings)
        state = campaign_status(campaign, snapshot)
        link = status_page.status_link(campaign) if is_running(campaign) else None
        if report:
            write_text(report, status_page.render_status(campaign, snapshot))
    if json:
        console.say_json({"running": link is not None, "status_page": link, **asdict(state)})
        return
    for label, value, small_print in status_sections.headlines(state).figures:
        console.say(f"{label}: {value} ({small_print})")
    if state.annotators:
        table = status_sections.annotator_table(state)
        console.say_table(list(table.columns), table.shown_rows())
    console.say(f"Status page: {link}" if link else "The campaign is not running.")


@app.command()
def export(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(help="The marks, in any format.")] = None,
    pay: Annotated[
        Path | None, typer.Option(help="A table of each annotator's work, time and pay.")
    ] = None,
    pseudonyms: Annotated[
        bool, typer.Option("--pseudonyms", help="Replace names, the same way every time.")
    ] = False,
    all_marks: Annotated[
        bool, typer.Option("--all-marks", help="Keep the marks of those who are left out.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Write the marks collected so far, or the table of pay. The server need not be running."""
    from plugin.campaign.export import exported_marks, write_pay

    if out == pay:
        raise InputError("give --out for the marks, --pay for the pay, or a different file to each")
    written: dict[str, object] = {}
    with _opened(folder) as campaign:
        if out:
            corpus = exported_marks(campaign, pseudonyms=pseudonyms, all_marks=all_marks)
            focus.write(corpus, out)
            written = {"sentences": len(corpus), "votes": len(corpus.votes)}
            votes = counted(len(corpus.votes), "vote")
            console.note(f"Wrote {counted(len(corpus), 'sentence')} with {votes} to {out}")
        if pay:
            write_pay(campaign, pay, pseudonyms=pseudonyms)
            console.note(f"Wrote the work and pay to {pay}")
    if json:
        console.say_json(written)


@app.command()
def exclude(folder: Folder, names: Names) -> None:
    """Give these annotators no more work, and leave their marks out."""
    from plugin.campaign import people

    with _opened(folder) as campaign:
        people.exclude(campaign, names)
    console.say(f"Excluded {listed(names)}. Their work so far is still paid.")


@app.command()
def reinstate(folder: Folder, names: Names) -> None:
    """Let these annotators work and their marks count, whatever their score."""
    from plugin.campaign import people

    with _opened(folder) as campaign:
        people.reinstate(campaign, names)
    console.say(f"Reinstated {listed(names)}.")


@app.command()
def remove(
    folder: Folder,
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase one person's name, marks and account for good. Pay them first."""
    from plugin.campaign import people
    from plugin.campaign.runner import is_running

    with _opened(folder) as campaign:
        campaign.ledger.annotators.check_known(people.clean_name(name))
        if not yes:
            typer.confirm(f"Erase {quoted(name)}, their marks and their pay?", abort=True, err=True)
        people.remove(campaign, name)
        when = "in a moment" if is_running(campaign) else "at the next `campaign run`"
    console.say(f"Erased from the ledger now, and from the server {when}. Exports are untouched.")


def _show_invitations(
    campaign: "Campaign", invitations: "list[Invitation]", json: bool, **more: object
) -> None:
    _note_on_links(campaign)
    if json:
        console.say_json({"invitations": invitations, **more})
        return
    for invitation in invitations:
        console.say("\t".join(filter(None, asdict(invitation).values())))


def _note_on_links(campaign: "Campaign") -> None:
    from plugin.campaign.runner import is_running

    server = campaign.settings.server
    if not (server.public_url or server.join):
        console.note("For annotators on other machines, set server.public_url and invite again.")
    if not is_running(campaign):
        console.note(f"Links work while this runs: focuscrowd campaign run {campaign.folder}")
