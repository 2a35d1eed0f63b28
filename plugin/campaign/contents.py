"""A corpus into the ledger, and out again with all that has been collected."""

import json
from collections import defaultdict

import msgspec

from focus.crowdwt.routing import draw_pilot
from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.formats.records.marks_file import sentence_from_record, sentence_record
from plugin.campaign.ledger import Ledger
from plugin.campaign.records import FROM_FILE, Role, State, restored, stored
from plugin.interface import Judgement

# What a consensus file says would be stale after the first new vote.
_CONSENSUS_KEYS = ("focus", "probability", "cost", "votes", "not_answered", "expected_agreement")

Judgements = dict[Role, dict[str, Judgement]]


def store_corpus(ledger: Ledger, corpus: Corpus) -> None:
    with ledger.transaction():
        for name in corpus.votes.annotators:
            ledger.add_annotator(name)
        for sentence in corpus:
            record = sentence_record(sentence)
            for key in ("marks", *_CONSENSUS_KEYS):
                record.pop(key, None)
            line = json.dumps(record, ensure_ascii=False)
            ledger.run("INSERT INTO sentences (id, record) VALUES (?, ?)", sentence.id, line)
            for name, marks in sentence.marks.items():
                ledger.assign(
                    sentence.id,
                    name,
                    Role.CROWD,
                    reason=FROM_FILE,
                    price=0,
                    state=State.SUBMITTED,
                    judgement=stored(Judgement(marks)),
                )


def store_pilot(ledger: Ledger, share: float, seed: int) -> None:
    """Draw the pilot, unless the sentences came with one or it was drawn with these settings."""
    terms = f"{share} {seed}"
    if ledger.fact("pilot") == terms:
        return
    corpus = Corpus(map(_as_given, ledger.column("SELECT record FROM sentences")))
    drawn = set() if any(sentence.pilot for sentence in corpus) else draw_pilot(corpus, share, seed)
    with ledger.transaction():
        chosen = json.dumps(sorted(drawn))
        ledger.run("UPDATE sentences SET pilot = id IN (SELECT value FROM json_each(?))", chosen)
        ledger.set_fact("pilot", terms)


def given_sentence(ledger: Ledger, sentence: str) -> Sentence:
    """A sentence without its votes."""
    return _as_given(ledger.value("SELECT record FROM sentences WHERE id = ?", sentence))


def judgements_on(ledger: Ledger, sentence: str, role: Role) -> dict[str, Judgement]:
    rows = ledger.rows(
        "SELECT annotator, judgement FROM assignments INDEXED BY by_sentence "
        "WHERE sentence = ? AND role = ? AND state = 'submitted' ORDER BY annotator",
        sentence,
        role,
    )
    return {name: restored(judgement) for name, judgement in rows}


def collected_corpus(ledger: Ledger) -> Corpus:
    """Every sentence, with everybody's votes and what the experts have decided."""
    with ledger.transaction(write=False):
        sentences = ledger.rows("SELECT id, record, pilot, sample FROM sentences ORDER BY position")
        submitted = ledger.rows(
            "SELECT sentence, role, annotator, judgement FROM assignments "
            "WHERE state = 'submitted' AND (role = 'crowd' OR annotator NOT IN "
            "(SELECT name FROM annotators WHERE ruling = 'excluded')) ORDER BY rowid"
        )
    judgements: dict[str, Judgements] = defaultdict(lambda: defaultdict(dict))
    for sentence, role, name, judgement in submitted:
        judgements[sentence][role][name] = restored(judgement)
    return Corpus(
        _with_judgements(_as_given(record), judgements[sentence], bool(pilot), sample)
        for sentence, record, pilot, sample in sentences
    )


def _as_given(record: str) -> Sentence:
    return sentence_from_record(json.loads(record))


def _with_judgements(
    sentence: Sentence, by_role: Judgements, pilot: bool, sample: str | None
) -> Sentence:
    changes: dict[str, object] = {
        "marks": {name: vote.marks for name, vote in by_role[Role.CROWD].items()},
        "pilot": pilot or sentence.pilot,
    }
    for decision in by_role[Role.ADJUDICATOR].values():
        changes |= {"adjudicated": decision.marks, **_scheme(decision)}
    if blind := by_role[Role.BLIND]:
        changes["experts"] = sentence.experts | {name: own.marks for name, own in blind.items()}
    if gold := _gold(list(blind.values()), list(by_role[Role.THIRD].values())):
        changes |= {"gold": gold.marks, "test": sample == "test", **_scheme(gold)}
    return msgspec.structs.replace(sentence, **changes)


def _scheme(decision: Judgement) -> dict[str, str]:
    chosen = {"question_form": decision.question_form, "answer_type": decision.answer_type}
    return {key: value for key, value in chosen.items() if value}


def _gold(blind: list[Judgement], third: list[Judgement]) -> Judgement | None:
    """What the two experts agree on, or else what the third has decided."""
    if len(blind) < 2:
        return None
    return blind[0] if blind[0] == blind[1] else next(iter(third), None)
