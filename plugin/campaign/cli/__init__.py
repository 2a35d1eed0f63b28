"""`focuscrowd campaign ...`."""

import typer

from plugin.campaign.cli.exporting import export
from plugin.campaign.cli.inviting import adjudicate, invite
from plugin.campaign.cli.ruling import exclude, reinstate, remove
from plugin.campaign.cli.running import init, run, status

app = typer.Typer(no_args_is_help=True, help="A managed collection, with routing and a gate.")
for command in (init, run, invite, adjudicate, status, export, exclude, reinstate, remove):
    app.command()(command)
