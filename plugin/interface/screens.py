"""The labeling XML, and the project settings that go with it."""

from importlib.resources import files
from typing import Any

import jinja2

from focus._util.errors import listed, warn
from focus.data.corpus import Corpus
from plugin.interface.instructions import default_instructions, instructions_html
from plugin.interface.tasks import PROPOSAL_VERSION
from plugin.interface.wording import Screen, wording

# A choice with no hotkey is given one (1, 2, q ...), so each gets a key that no keyboard has.
_NO_HOTKEY = "∅"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FunctionLoader(lambda name: (files(__package__) / name).read_text("utf-8")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def label_config(screen: Screen, language: str | None) -> str:
    return _TEMPLATES.get_template("screen.xml").render(
        words=wording(language),
        expert=screen != Screen.ANNOTATOR,
        decider=screen == Screen.DECIDER,
        no_hotkey=_NO_HOTKEY,
    )


def project_settings(
    screen: Screen, language: str | None, instructions: str | None = None
) -> dict[str, Any]:
    """All that a new project needs but its title. `instructions` are Markdown."""
    if instructions is None:
        instructions = default_instructions(language, screen)
    settings = {
        "label_config": label_config(screen, language),
        "expert_instruction": instructions_html(instructions),
        "show_instruction": False,  # it would cover the sentence each time the page loads
        "show_skip_button": True,
        "show_collab_predictions": screen == Screen.DECIDER,
    }
    return settings | ({"model_version": PROPOSAL_VERSION} if screen == Screen.DECIDER else {})


def warn_of_labels(corpus: Corpus) -> None:
    if set(corpus.labels) - {"Focus"}:
        warn(
            f"the marks have labels ({listed(corpus.labels)}), but the screen has one: "
            "annotators say only which words are marked"
        )


def page_additions(language: str | None) -> str:
    """HTML for the head of the labeling page, on a server that lets us add some."""
    return _TEMPLATES.get_template("additions.html").render(words=wording(language))
