"""The surface form of a German or English question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from focus.text.pipelines import NEUTRAL, language_code

FORMS = (
    *("who", "when", "where", "which", "what", "how", "why"),
    *("yes_no", "alternative", "other"),
)

_ABBREVIATION = re.compile(r"\b(\w|\d+|dr|prof|mrs?|ms|st|nr|bzw|ca|etc|usw|vgl|ggf|vs)\.")
_SENTENCE = re.compile(r"[^.!?]+[.!?]?")


@dataclass(frozen=True)
class _Grammar:
    """One language's question words, as patterns over lower-case words and single spaces."""

    # In order: "aus welchem Grund" must be tried before "welchem".
    wh_phrases: tuple[tuple[str, str], ...]
    # Conjunctions, particles and prepositions that may stand before the question word.
    lead_in: str
    # The start of a yes/no question.
    verb_first: str
    # Openings that only wrap the real question, as in "Do you know why ...".
    wrapper: str
    # A question word that opens a subordinate clause instead, as in "When it rains, ...".
    subordinate: str
    # What may follow a question word in the middle of a clause, for it to be one.
    in_place: str
    either_or: str
    common_words: str


_ENGLISH_VERBS = (
    "(?:am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|shall|should|may|might"
    "|must)(?:n't)?|can't|cannot|won't"
)
_GERMAN_LEAD_IN = (
    "und|aber|also|oder|ab|an|auf|aus|außer|bei|bis|durch|für|fuer|gegen|hinter|in|laut|mit|nach"
    "|neben|ohne|seit|statt|trotz|über|ueber|um|unter|von|vor|während|wegen|zu|zwischen"
)
_GRAMMARS = {
    "de": _Grammar(
        wh_phrases=(
            ("why", r"warum|wieso|weshalb|weswegen|wozu|wie kommt es"),
            ("why", r"aus (?:welche[mn]|was für (?:einem )?) ?(?:grund|gründen|gruenden|anlass)"),
            ("why", r"zu welchem zweck"),
            ("when", r"wann|wie (?:spät|spaet)|wie ?viel uhr"),
            ("where", r"wo|wohin|woher"),
            ("who", r"wer|wen|wem|wessen"),
            ("which", r"welche?[mnrs]?|was (?:für|fuer)|was (?:\w+ ){1,3}(?:für|fuer) ein\w*"),
            ("how", r"wie|wieviel\w*|wielange|inwiefern|inwieweit"),
            ("what", r"was|wo(?:bei|durch|für|fuer|gegen|mit|nach|von|vor)"),
            ("what", r"wor(?:an|auf|aus|in|über|ueber|um|unter)"),
        ),
        lead_in=_GERMAN_LEAD_IN,
        # The endings of finite verbs, and the commonest forms without them.
        verb_first=rf"(?!(?:{_GERMAN_LEAD_IN}|den|einen|wen|wessen|welchen|inwieweit|wieviel\w+"
        r"|weswegen|wo(?:mit|gegen))\b)"
        r"(?:\w+(?:t|te|en)|sind|war|kann|will|soll|muss|darf|mag|wird|wurde|gab|ging|kam|weiß)",
        wrapper=r"(?:weißt du|wissen sie|kannst du|können sie|erklären sie|sagen sie)",
        subordinate=r"wie im text",
        in_place=r"(?: \w+)?$",
        either_or=r"\w oder (?!nicht$)\w",
        common_words="der die das den dem ein eine ist sind hat und nicht mit von für sie er es",
    ),
    "en": _Grammar(
        wh_phrases=(
            ("why", r"why|how come|what for$|for (?:what|which) (?:reason|purpose)s?"),
            ("when", r"when|what time"),
            ("where", r"where"),
            ("who", r"who|whom|whose"),
            ("which", r"which"),
            ("how", r"how"),
            ("what", r"what"),
        ),
        lead_in="and|but|so|or|ok|okay|then|about|after|against|around|at|before|between|by|during"
        "|for|from|in|into|of|on|over|since|through|to|under|until|with",
        verb_first=_ENGLISH_VERBS,
        wrapper=r"(?:do you know|(?:can|could|would) you (?:please )?(?:tell|explain|describe))",
        subordinate=rf"(?:when|where) (?!(?:{_ENGLISH_VERBS})\b).+",
        in_place="",
        either_or=r"\w or (?!not$)\w",
        common_words="the a of to is are it he she they his her at there this that you",
    ),
}


@lru_cache(maxsize=2**16)
def question_form(question: str, language: str | None = None) -> str:
    """One of `FORMS`. Without a language, German and English question words are both used.

    >>> question_form("Mit wem spricht Anna?"), question_form("Is it red or blue?")
    ('who', 'alternative')
    """
    text = question.lower().replace("’", "'")
    sentences = _SENTENCE.findall(_ABBREVIATION.sub(r"\1 ", text))
    asked = [sentence for sentence in sentences if sentence.endswith("?")] or sentences
    grammars = _grammars_for(language_code(language), text)
    for sentence in asked:
        parts = (re.findall(r"[\w']+", part) for part in re.split(r"[,;:–—]", sentence))
        clauses = [" ".join(words) for words in parts if words]
        for grammar in grammars:
            if clauses and (form := _form(clauses, grammar, is_request=sentence[-1] in ".!")):
                return form
        if clauses and grammars and sentence.endswith("?"):
            return _polar_form(clauses, grammars[0])
    return "other"


def is_question_word(word: str, language: str | None) -> bool:
    """Whether a word in lower case is one, in German or English where the language is neither."""
    own = _GRAMMARS.get(language_code(language))
    return any(
        _any_phrase(one, "").fullmatch(word) for one in ([own] if own else _GRAMMARS.values())
    )


def in_usual_order(forms: Iterable[str]) -> list[str]:
    """The distinct forms: those of `FORMS` first, then users' own in alphabetical order."""
    present = set(forms)
    return [form for form in FORMS if form in present] + sorted(present.difference(FORMS))


def _grammars_for(code: str, text: str) -> list[_Grammar]:
    if code != NEUTRAL:
        return [_GRAMMARS[code]] if code in _GRAMMARS else []
    # "Was" opens a German what-question and an English yes/no question: try the likelier first.
    words = set(re.findall(r"\w+", text))

    def evidence(grammar: _Grammar) -> int:
        opens = _opening_form(" ".join(re.findall(r"\w+", text)), grammar) is not None
        either_or = re.search(grammar.either_or, text) is not None
        return 2 * len(words & set(grammar.common_words.split())) + opens + either_or

    return sorted(_GRAMMARS.values(), key=evidence, reverse=True)


def _form(clauses: list[str], grammar: _Grammar, *, is_request: bool) -> str | None:
    whole = " ".join(clauses)
    if re.match(rf"{grammar.wrapper}\b", whole) and (form := _first_form(whole, grammar, "")):
        return form
    # "Nennen Sie zwei Gründe." starts with its verb too.
    if not is_request and re.match(rf"(?:{grammar.verb_first})\b", whole):
        return _polar_form(clauses, grammar)
    for clause in clauses:
        if clause is not clauses[-1] and re.match(grammar.subordinate, clause):
            continue
        if form := _opening_form(clause, grammar):
            offers_choice = clause is not clauses[-1] and len(clauses[-1].split()) <= 7
            choice = offers_choice and re.search(grammar.either_or, clauses[-1])
            return "alternative" if choice else form
    return _first_form(clauses[-1], grammar, grammar.in_place)


def _polar_form(clauses: list[str], grammar: _Grammar) -> str:
    return "alternative" if re.search(grammar.either_or, " ".join(clauses)) else "yes_no"


def _opening_form(clause: str, grammar: _Grammar) -> str | None:
    """The form of the question word that opens the clause, after at most three small words."""
    for form, phrase in grammar.wh_phrases:
        if re.match(rf"(?:(?:{grammar.lead_in}) ){{0,3}}(?:{phrase})\b", clause):
            return form
    return None


def _first_form(clause: str, grammar: _Grammar, followed_by: str) -> str | None:
    """The form of the first question word anywhere in the clause."""
    found = _any_phrase(grammar, followed_by).search(clause)
    return grammar.wh_phrases[found.lastindex - 1][0] if found and found.lastindex else None


@cache
def _any_phrase(grammar: _Grammar, followed_by: str) -> re.Pattern[str]:
    phrases = "|".join(f"({phrase})" for _, phrase in grammar.wh_phrases)
    return re.compile(rf"\b(?:{phrases})\b{followed_by}")
