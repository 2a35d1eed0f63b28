"""A campaign's status as the parts of a page."""

from focus._util.errors import counted
from focus.report.blocks import COUNT, SHARE, Block, Caution, Headlines, Section, Table
from plugin.campaign.status import Status, Work

_MONEY = ",.2f"


def headlines(status: Status) -> Headlines:
    done = status.settled + status.adjudicated
    rest = (
        f"{status.open:,} open, {status.need_expert:,} for an expert, "
        f"{status.adjudicated:,} adjudicated"
    )
    budget = "no budget" if status.budget is None else f"budget {status.budget:{_MONEY}}"
    working = sum(work.state in ("working", "waiting") for work in status.annotators)
    stopped = sum(work.state == "stopped" for work in status.annotators)
    ordinary = status.sentences - status.test_items
    tests = counted(status.test_items, "test item")
    return Headlines(
        [
            ("Settled", f"{done:,}", f"of {ordinary:,}; {rest}"),
            ("Votes", f"{status.votes:,}", f"including those on {tests}"),
            ("Spent", f"{status.spent:{_MONEY}}", f"{status.reserved:{_MONEY}} reserved, {budget}"),
            ("Annotators", f"{len(status.annotators):,}", f"{working} here now, {stopped} stopped"),
        ]
    )


def annotator_table(status: Status) -> Table:
    columns = {"Annotator": "", "State": "", "Tasks": COUNT, "Tests": COUNT, "Score": SHARE}
    return Table(
        "work",
        "Tasks and pay include test items, and marks that are left out.",
        columns | {"Minutes": ".1f", "Pay": _MONEY},
        [
            (w.annotator, _state(w), w.tasks, w.tests, w.score, w.minutes, w.pay)
            for w in status.annotators
        ],
    )


def status_sections(status: Status) -> list[Section]:
    progress: list[Block] = [headlines(status)]
    if not status.test_items:
        progress.append(Caution("There are no test items, so careless work cannot be told."))
    work = annotator_table(status) if status.annotators else "Nobody has been invited yet."
    return [Section("Progress", progress), Section("Work and pay", [work])]


def _state(work: Work) -> str:
    if work.reason:
        return f"stopped: {work.reason}"
    if work.role == "expert":
        return f"expert, {work.state}"
    return work.state if work.counts else f"{work.state}, marks left out"
