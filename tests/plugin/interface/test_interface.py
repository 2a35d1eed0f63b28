import json
import re

import pytest
from defusedxml.ElementTree import fromstring
from hypothesis import given
from hypothesis import strategies as st

from focus import NOT_ANSWERED, InputError, Sentence
from focus.text.questions import FORMS
from plugin.interface import (
    Judgement,
    Screen,
    default_instructions,
    label_config,
    make_task,
    notice_task,
    read_result,
    write_result,
)
from plugin.interface.instructions import instructions_html
from plugin.interface.wording import wording

SENTENCE = Sentence(
    id="secret-id", tokens=["in", "Köln"], reading="Text", gold=[1, 1], test=True, marks={}
)


def choices(**chosen):
    return [{"from_name": name, "value": {"choices": value}} for name, value in chosen.items()]


@pytest.mark.parametrize("language", ["de", "en"])
@pytest.mark.parametrize("screen", Screen)
def test_tasks_have_every_variable_and_no_choice_is_left_to_get_a_hotkey(screen, language):
    xml = label_config(screen, language)
    votes = [] if screen == Screen.DECIDER else None
    for task in (make_task(SENTENCE, {}, votes=votes), notice_task("Done", {})):
        assert all(task["data"][name] is not None for name in re.findall(r"\$(\w+)", xml))
    root = fromstring(xml)
    buttons = [*make_task(SENTENCE, {})["data"]["tokens"], *root.iter("Choice")]
    assert {button.get("hotkey") for button in buttons} == {"∅"}
    # Label Studio would escape these, which breaks the rule that they are in.
    assert not set("<>&") & set(root.find("Style").text)


def test_both_languages_store_the_same_scheme():
    german, english = wording("de-AT"), wording("fr")
    assert (german["question"], english["question"]) == ("Frage", "Question")
    assert german["forms"].keys() == english["forms"].keys() == set(FORMS)
    assert german["answer_types"].keys() == english["answer_types"].keys()


def test_a_task_tells_nothing_that_is_not_on_the_screen():
    task = make_task(SENTENCE, {"assignment": "k"})
    assert task == make_task(Sentence(id="other", tokens=SENTENCE.tokens), {"assignment": "k"})
    assert make_task(SENTENCE, {}, reading=True)["data"]["reading"] == "Text"


def test_equal_votes_share_a_row_and_the_commonest_comes_first():
    votes = [Judgement([1, 1]), Judgement([0, 1]), Judgement([0, 1])]
    table = fromstring(make_task(SENTENCE, {}, votes=votes)["data"]["votes"])
    rows = [(row[0].text, len(row.findall(".//mark"))) for row in table]
    assert rows == [("People", 0), ("2 of 3", 1), ("1 of 3", 2)]


@given(st.lists(st.integers(0, 1), min_size=1), st.sampled_from([None, *FORMS]))
def test_a_result_reads_back(marks, form):
    for judgement in (Judgement(marks, form, "reason"), Judgement(NOT_ANSWERED, form)):
        assert read_result(write_result(judgement), len(marks)) == judgement


@pytest.mark.parametrize(
    ("result", "marks"),
    [
        (choices(focus=["t3", "t1"], range=["between"]), [0, 1, 1, 1, 0]),
        (choices(range=["between"]), [0] * 5),
        (choices(focus=["t1"], status=["not_answered"], answer_type=["reason"]), NOT_ANSWERED),
    ],
)
def test_what_the_boxes_do_to_the_words(result, marks):
    assert read_result(result, 5) == Judgement(marks)


@pytest.mark.parametrize(
    "result",
    [None, 7, "t0", {}, [None], [{}], choices(focus=["t2"]), choices(focus=[0]), choices(x=1)],
)
def test_garbage_is_refused(result):
    with pytest.raises(InputError):
        read_result(result, 2)


def test_instructions_show_brackets_as_marks_and_tags_as_typed():
    page = instructions_html("It is [$5 <b>] here.\r\nSee [this](https://example.org).")
    assert "<mark>$5 &lt;b&gt;</mark>" in page
    assert '<a href="https://example.org">this</a>' in page


@pytest.mark.parametrize("language", ["de", "en"])
def test_instructions_use_the_words_on_the_screen(language):
    words, text = wording(language), default_instructions(language, Screen.EXPERT)
    for label in (
        words["between"],
        words["not_answered"],
        words["question_ignored"],
        words["answer_type"],
    ):
        assert label in text


def test_config_needs_no_server(cli, monkeypatch):
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)
    root = fromstring(cli("studio", "config", "--language", "de", "--experts").out)
    assert "answer_type" in {control.get("name") for control in root.iter("Choices")}
    assert json.loads(cli("studio", "config", "--json").out) == {
        "config": label_config(Screen.ANNOTATOR, "en"),
        "instructions": default_instructions("en"),
    }
