"""`focuscrowd plan`."""

from pathlib import Path
from typing import Annotated

import typer

import focus
from focus.cli import console
from focus.cli.flags import options
from focus.cli.flags.gold import GoldFlags
from focus.cli.flags.groups import with_flag_groups
from focus.cli.flags.publishing import Publishing
from focus.cli.flags.reading import Reading
from focus.crowdwt.routing.rules import Rules


@with_flag_groups
def plan(
    pilot: Annotated[
        Path, typer.Argument(metavar="PILOT", help="A pilot's marks, with or without gold.")
    ],
    sentences: Annotated[int, typer.Option(min=1, help="The size of the full study.")],
    publishing: Publishing,
    gold_flags: GoldFlags,
    reading: Reading,
    price: Annotated[float | None, typer.Option(help="The price of one vote.")] = None,
    wage: Annotated[
        float | None, typer.Option(help="The pay per hour, in place of a price.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="How long a task takes, for the wage.")
    ] = None,
    tasks_per_person: Annotated[int, typer.Option(min=1, help="Test items included.")] = 50,
    test_share: Annotated[
        float, typer.Option(help="The share of each person's work that is test items.")
    ] = Rules.test_share,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """From a pilot, estimate the votes, people, money and quality of a full study."""
    from focus.report.planning import TITLE, designs_table, explanation, plan_sections

    result = focus.plan_study(
        gold_flags.read(pilot, reading),
        sentences,
        price=price,
        wage=wage,
        seconds=seconds,
        tasks_per_person=tasks_per_person,
        test_share=test_share,
        seed=seed,
    )
    if json:
        console.say_json(result.to_dict())
    else:
        table = designs_table(result)
        console.say(f"{table.caption}\n")
        console.say_table(list(table.columns), table.shown_rows())
        console.say(f"\n{explanation(result)}\n\n{result.signature}")
    if publishing.is_wanted:
        publishing.write(
            TITLE, plan_sections(result), subtitle=pilot.name, signature=result.signature
        )
