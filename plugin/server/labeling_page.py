"""Additions to the labeling page as an annotator gets it."""

from functools import cache

from django.http import HttpResponse
from django.template.loader import render_to_string

from plugin.interface import page_additions
from plugin.interface.wording import wording
from plugin.server import protocol


def adapt(response: HttpResponse, language: str) -> None:
    page = response.content.replace(b"</head>", _additions(language) + b"</head>", 1)
    # A tab that is left open would ask for the project's counts every 20 seconds.
    response.content = page.replace(b"polling: true,", b"polling: false,", 1)
    response["Content-Length"] = len(response.content)


@cache
def _additions(language: str) -> bytes:
    context = {"words": wording(language), "work_path": protocol.WORK_PATH}
    own = render_to_string("focuscrowd/labeling.html", context)
    return f"{own}{page_additions(language)}".encode()
