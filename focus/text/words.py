"""What is known about a word without its context."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from focus.text.lemmas import lemma
from focus.text.pipelines import NEUTRAL
from focus.text.tokens import is_punctuation

_NEGATION = re.compile(
    r"no|not|\w*n't|nt|never|nothing|none|nobody|nowhere|neither|nor|cannot|without"
    r"|(?:do|does|did|is|was|are|were|ca|wo|could|would|should|has|have|had)nt"
    r"|nein|nicht|nichts|kein(?:e[mnrs]?|s|esfalls|eswegs)?|nie|niemals|niemand(?:e[mn])?"
    r"|nirgend(?:s|wo)|ohne|weder"
)
# "Louder" and "softer" share all but their direction, which is what a question asks for.
_UP = re.compile(
    r"more|most|many|up|increas\w+|(?:high|bigg?|large?|long|fast|great|heav[iy]|tight|hard|strong"
    r"|hott?|warm)(?:er|est)?|mehr|meisten|viele?|steig\w+|(?:hoch|hoh|höh|groß|größ|lang|läng"
    r"|schnell|schwer|stark|stärk|heiß|warm|wärm)(?:er|s?t)?(?:e[mnrs]?)?"
)
_DOWN = re.compile(
    r"less|least|down|decreas\w+|(?:few|low|small|short|slow|light|loose?|soft|weak|cold|cool)"
    r"(?:er|est)?|sink\w+|(?:wenig|niedrig|klein|kurz|kürz|langsam|leicht|schwach|schwäch|kalt"
    r"|kält)(?:er|e?st)?(?:e[mnrs]?)?"
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"(-?)(\d*)[.,](\d+)")
_DECIMAL_MARKS = {"en": ".", "de": ","}
_UMLAUT = re.compile("[äöü]|[aou]e")
_NUMERALS = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve",
    "de": "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
}
_DIGITS = {
    numeral: str(value)
    for numerals in _NUMERALS.values()
    for value, numeral in enumerate(numerals.split())
}


@dataclass(frozen=True, slots=True)
class Word:
    lower: str
    form: str  # case-folded
    plain: str  # without umlauts, however they are typed
    lemma: str
    is_punctuation: bool
    is_number: bool
    is_negation: bool
    direction: int  # on a scale: 1 for up, -1 for down, else 0

    @property
    def spelling(self) -> str:
        """The form, but with one spelling for a number in digits."""
        return self.lemma if self.is_number and not self.form.isalpha() else self.form


@lru_cache(maxsize=2**17)
def word(token: str, language: str) -> Word:
    lower = token.lower().replace("’", "'")
    form = lower.casefold()
    digits = _DIGITS.get(lower) if language in (*_NUMERALS, NEUTRAL) else None
    is_number = digits is not None or any(character.isdigit() for character in token)
    return Word(
        lower=lower,
        form=form,
        plain=_UMLAUT.sub(_vowel, form) if language in ("de", NEUTRAL) else form,
        lemma=digits
        or (_number(form, language) if is_number else lemma(token, language).casefold()),
        is_punctuation=is_punctuation(token),
        is_number=is_number,
        is_negation=_NEGATION.fullmatch(lower) is not None,
        direction=bool(_UP.fullmatch(lower)) - bool(_DOWN.fullmatch(lower)),
    )


def _number(form: str, language: str) -> str:
    """One spelling for each value. German's tokenizer leaves a final stop on a number.

    >>> [_number(typed, "de") for typed in ("1945.", "0,75", ".750", "1.000", "1,000", "1.2.3")]
    ['1945', '0.75', '0.75', '1000', '1', '1.2.3']
    """
    typed = form.removesuffix(".").replace("−", "-")
    grouped = _GROUPED.fullmatch(typed)
    # "1,000" is a thousand in English and one in German. In other languages it is a thousand.
    if grouped and (grouped[2] or grouped[3] or grouped[1] != _DECIMAL_MARKS.get(language)):
        typed = typed.replace(grouped[1], "")
    if not (decimal := _DECIMAL.fullmatch(typed)):
        return typed
    sign, whole, fraction = decimal.groups()
    return f"{sign}{whole or 0}.{fraction}".rstrip("0").removesuffix(".")


def _vowel(umlaut: re.Match[str]) -> str:
    return unicodedata.normalize("NFD", umlaut[0])[0]


@lru_cache(maxsize=2**17)
def letter_runs(form: str) -> frozenset[int]:
    """A number for each run of three to five letters in the word, its two ends included."""
    padded = f" {form} "
    return frozenset(
        crc32(padded[start : start + size].encode(errors="replace"))
        for size in (3, 4, 5)
        for start in range(len(padded) - size + 1)
    )
