"""The kinds of screen, and the fixed words on them in German and English."""

from dataclasses import dataclass
from enum import StrEnum

from focus.text.pipelines import language_code


class Screen(StrEnum):
    ANNOTATOR = "annotator"
    EXPERT = "expert"  # marks blind, with the focus paper's whole scheme
    DECIDER = "decider"  # an expert who sees others' marks and a proposal


@dataclass(frozen=True, kw_only=True)
class Wording:
    reading: str
    question: str
    prompt: str
    expert_prompt: str
    between: str
    not_answered: str
    question_ignored: str
    nothing_marked: str
    votes: str
    question_form: str
    answer_type: str
    choose: str
    drag: str
    instructions: str
    forms: dict[str, str]
    answer_types: dict[str, str]


_ENGLISH = Wording(
    reading="Text",
    question="Question",
    prompt="Mark the words that give the information asked for",
    expert_prompt="Focus",
    between="Also mark all words between my first and last",
    not_answered="Question not answered",
    question_ignored="Question ignored",
    nothing_marked="Mark at least one word, or tick",
    votes="Marks so far",
    question_form="Question form",
    answer_type="Answer type",
    choose="Please choose",
    drag="Click a word, or drag across several.",
    instructions="Instructions",
    forms={
        "who": "who",
        "what": "what",
        "which": "which",
        "when": "when",
        "where": "where",
        "why": "why",
        "how": "how",
        "yes_no": "yes/no",
        "alternative": "alternative",
        "other": "other",
    },
    answer_types={
        "time_date": "time/date",
        "location": "location",
        "person": "person",
        "entity": "entity",
        "action": "action",
        "reason": "reason",
        "manner": "manner",
        "property": "property",
        "quantity": "quantity",
        "polarity": "yes/no",
        "other": "other",
    },
)
_GERMAN = Wording(
    reading="Text",
    question="Frage",
    prompt="Markieren Sie die Wörter, die die erfragte Information enthalten",
    expert_prompt="Fokus",
    between="Auch alle Wörter zwischen dem ersten und dem letzten markieren",
    not_answered="Frage nicht beantwortet",
    question_ignored="Frage ignoriert",
    nothing_marked="Markieren Sie mindestens ein Wort, oder wählen Sie",
    votes="Bisherige Markierungen",
    question_form="Frageform",
    answer_type="Antworttyp",
    choose="Bitte wählen Sie",
    drag="Klicken Sie auf ein Wort, oder ziehen Sie über mehrere.",
    instructions="Anleitung",
    forms={
        "who": "wer",
        "what": "was",
        "which": "welche",
        "when": "wann",
        "where": "wo",
        "why": "warum",
        "how": "wie",
        "yes_no": "ja/nein",
        "alternative": "Alternative",
        "other": "andere",
    },
    answer_types={
        "time_date": "Zeit/Datum",
        "location": "Ort",
        "person": "Person",
        "entity": "Sache",
        "action": "Handlung",
        "reason": "Grund",
        "manner": "Art und Weise",
        "property": "Eigenschaft",
        "quantity": "Menge",
        "polarity": "ja/nein",
        "other": "anderer",
    },
)


def screen_language(language: str | None) -> str:
    """German for German, and English for every other language."""
    return "de" if language_code(language) == "de" else "en"


def wording(language: str | None) -> Wording:
    return _GERMAN if screen_language(language) == "de" else _ENGLISH
