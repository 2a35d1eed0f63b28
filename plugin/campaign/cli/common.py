"""What every campaign command takes: its folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from plugin.campaign.folder import Campaign

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The campaign's folder.")]


def opened(folder: Path) -> "Campaign":
    from plugin.campaign.folder import Campaign

    return Campaign(folder)
