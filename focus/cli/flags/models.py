"""The flags of the commands that save or load a model."""

from pathlib import Path
from typing import Annotated

import typer

from focus._util.errors import InputError

_NOT_MODELS = (".xlsx", ".xls", ".csv", ".tsv", ".html")


def _model_file(path: Path) -> Path:
    # Under such a name it would open in no program, and might replace someone's grades.
    if path.suffix.lower() in _NOT_MODELS:
        raise InputError(f"{path}: `train` writes a model; give --out a name ending in .json")
    return path


ModelOut = Annotated[
    Path, typer.Option(metavar="MODEL", help="The model file to write.", callback=_model_file)
]
MovedPipeline = Annotated[
    str | None, typer.Option(help="Where the model's spaCy pipeline is, if it has moved.")
]
