import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from assessment.align.matching import align_words, stable_matching
from assessment.align.synonyms import read_synonyms, senses
from assessment.choices import Filter
from assessment.features.comic import comic_features
from assessment.features.default import default_features
from focus import InputError
from tests.assessment.builders import case


def links(made):
    _, pair = made.closest(Filter.GIVEN)
    return [
        (pair.answer.forms[link.answer], pair.target.forms[link.target], link.kind.name.lower())
        for link in align_words(pair)
    ]


@pytest.mark.parametrize(
    ("language", "said", "wanted", "kind"),
    [
        ("en", "LEEDS", "Leeds", "identity"),
        ("de", "Strasse", "Straße", "identity"),
        ("de", "Ko\u0308ln", "Köln", "identity"),
        ("en", "mice", "mouse", "lemma"),
        ("de", "ging", "gehen", "lemma"),
        ("de", "zwei", "2", "lemma"),
        ("de", "Koln", "Köln", "spelling"),
        ("de", "Oel", "Öl", "spelling"),
        ("de", "Liepzig", "Leipzig", "spelling"),
        ("en", "evaporation", "evaporates", "spelling"),
        ("en", "10000", "1000", "type"),
        ("en", "%", "%", "identity"),
        ("de", "kein", "ein", None),
        ("de", "unmöglich", "möglich", None),
        ("en", "dog", "cat", None),
    ],
)
def test_kinds_of_link_without_a_download(language, said, wanted, kind):
    found = links(case(said, wanted, "?", language=language))
    assert [link[2] for link in found] == ([kind] if kind else [])


def test_a_word_is_linked_once_and_the_stronger_kind_wins():
    assert links(case("mice mouse mouse", "mouse")) == [("mouse", "mouse", "identity")]


@given(arrays(float, (4, 5), elements=st.sampled_from([0.0, 1.0, 2.0, 3.0])))
def test_the_matching_is_stable(preference):
    pairs = stable_matching(preference)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    row_has, column_has = np.zeros(4), np.zeros(5)
    for i, j in pairs:
        assert preference[i, j] > 0
        row_has[i] = column_has[j] = preference[i, j]
    assert not (preference > np.maximum.outer(row_has, column_has)).any()


def test_the_given_filter_drops_the_questions_words_in_any_inflection():
    found = links(case("Anna lived in Leeds", "Anna lives in Leeds"))
    assert [link[0] for link in found] == ["in", "leeds"]


def test_alternative_questions_are_exempt_from_the_given_filter():
    assert links(case("red", "red", "Is the car red or blue?")) == [("red", "red", "identity")]


def test_the_best_of_several_targets_is_used():
    made = case("with her aunt", targets=["In Leeds.", " ", "At her aunt's."])
    assert made.closest(Filter.GIVEN)[0].id == "q/target3"


def test_the_thirteen_features():
    made = case("Anna lives near big mice", "Anna lives near a mouse farm")
    assert comic_features(made, Filter.GIVEN) == {
        "keywords": 2 / 3,
        "target_tokens": 2 / 4,
        "answer_tokens": 2 / 3,
        **dict.fromkeys(["target_chunks", "answer_chunks", "target_triples", "answer_triples"], 0),
        "identity": 0.5,
        "similarity": 0,
        "type": 0,
        "lemma": 0.5,
        "synonym": 0,
        "variety": 2,
    }


@given(st.text(min_size=1).filter(str.strip), st.text(min_size=1).filter(str.strip), st.text())
def test_any_text_gives_finite_features(said, wanted, question):
    made = case(said, wanted, question)
    for features in (comic_features, default_features):
        assert np.isfinite(list(features(made, Filter.GIVEN).values())).all()


def test_a_pipeline_adds_types_and_similarity(pipelines):
    parse = {"pipeline": pipelines["en"], "question": "What?"}
    assert links(case("on Monday", "in April", **parse)) == [("monday", "april", "type")]
    assert links(case("huge", "enormous", **parse)) == [("huge", "enormous", "similarity")]


@pytest.mark.parametrize(
    ("language", "wanted", "swapped"),
    [
        ("en", "The dog chased the cat.", "The cat chased the dog."),
        ("de", "Der Hund jagt den Kater.", "Der Kater jagt den Hund."),
    ],
)
def test_triples_tell_who_did_it_where_chunks_do_not(pipelines, language, wanted, swapped):
    same, other = (
        comic_features(
            case(text, wanted, "?", pipeline=pipelines[language], language=language), Filter.GIVEN
        )
        for text in (wanted, swapped)
    )
    assert same["target_chunks"] == other["target_chunks"] == same["target_triples"] == 1
    assert other["target_triples"] <= 0.5


def test_synonyms_in_openthesaurus_form(tmp_path):
    path = tmp_path / "words.txt"
    text = (
        "# a;comment\r\nAuto; Wagen (ugs.);fahrbarer Untersatz;Kfz...\r\n\r\n(sich) freuen;jubeln"
    )
    path.write_text(text, encoding="utf-8-sig", newline="")
    sets = read_synonyms(path)
    assert sets == [["auto", "wagen"], ["freuen", "jubeln"]]
    made = case("Autos", "Wagen", "?", language="de", senses=senses(sets))
    assert links(made) == [("autos", "wagen", "synonym")]


def test_synonyms_in_wordnet_form(tmp_path):
    (tmp_path / "data.adj").write_text(
        "  1 A licence; with a semicolon\n"
        "00000010 00 s 03 Tiny(a) 0 wee 1 very_small 0 000 | not big; little\n"
    )
    assert read_synonyms(tmp_path) == read_synonyms(tmp_path / "data.adj") == [["tiny", "wee"]]


def test_a_file_without_synonyms_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("just some prose\n")
    with pytest.raises(InputError, match=r"words\.txt: no synonyms found"):
        read_synonyms(tmp_path / "words.txt")
