"""CrowdFlower reports and MTurk batches."""

import pytest

import focus
from focus import InputError
from tests.focus.formats.examples import TEXT, entities, example, marked, read, save, table, words

REPORT = ["_unit_id", "_id", "_golden", "_tainted", "_worker_id", "picked", "body", "picked_gold"]
BATCH = [
    "HITId",
    "WorkerId",
    "AssignmentStatus",
    "SubmitTime",
    "Reject",
    "Input.a",
    "Answer.taskAnswers",
]


def test_tainted_rows_are_left_out_and_test_questions_kept(tmp_path):
    rows = [
        [1, 1, "true", "false", "007", "in\nKöln", TEXT, "Köln"],
        [1, 2, "true", "true", "8", "Sie", TEXT, "Köln"],
        [2, 3, "false", "false", "007", "Sie [wohnt] in Köln .", TEXT, ""],
        [2, 4, "false", "false", "9", "Bonn", TEXT, ""],
    ]
    corpus, said = read(save(tmp_path / "f.csv", table(REPORT, *rows)))
    assert marked(corpus) == [{"007": "in Köln"}, {"007": "wohnt"}]
    assert [(s.test, words(s, s.gold)) for s in corpus] == [(True, "Köln"), (False, None)]
    assert "1 tainted row, 1 vote that cannot be read (row 5" in said
    assert "the highlight 'Bonn' is not in the text" in said


@pytest.mark.parametrize(
    ("highlights", "expected", "ambiguous"),
    [
        ('["die"]', [0, 0, 1, 0, 0, 0], "1 highlight"),
        ('["die", "die"]', [0, 0, 1, 0, 1, 0], "2 highlights"),
        ('["die", "die Frau"]', [0, 0, 1, 1, 1, 0], "1 highlight"),
    ],
)
def test_a_highlight_takes_the_first_unused_whole_word(tmp_path, highlights, expected, ambiguous):
    row = [1, 1, "", "", "w", highlights, "Studien zeigen die Frau die lacht", ""]
    corpus, said = read(save(tmp_path / "f.csv", table(REPORT, row)))
    assert corpus[0].marks == {"w": expected}
    assert f"{ambiguous} fitting several places" in said


def test_two_texts_that_both_fit_need_a_flag(tmp_path):
    rows = [[*REPORT, "copy"], [1, 1, "", "", "w", '["Köln"]', TEXT, "", "Köln ist groß"]]
    path = save(tmp_path / "f.csv", table(*rows))
    with pytest.raises(InputError, match="several texts: 'body', 'copy'; pick one with columns="):
        focus.read(path)
    assert read(path, columns={"text": "copy"})[0][0].marks == {"w": [1, 0, 0]}


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.conll", "out.json"])
def test_addresses_and_places_reach_no_output(tmp_path, cli, name):
    outcome = cli("convert", example(tmp_path, "crowdflower.csv"), "--out", tmp_path / name)
    everything = (tmp_path / name).read_text() + outcome.out + outcome.err
    assert "Köln" in everything
    assert "192.0.2" not in everything
    assert "Kleinstadt" not in everything


def test_rejected_work_is_left_out_and_the_latest_counts(tmp_path):
    rows = [
        ["h1", "w1", "Approved", "Thu Feb 01 09:00:00 PST 2024", "", TEXT, entities((13, 17))],
        ["h1", "w1", "Approved", "Wed Jan 31 10:00:00 PST 2024", "", TEXT, entities((0, 3))],
        ["h1", "w2", "Rejected", "", "", TEXT, entities((0, 3), label="other")],
        ["h1", "w3", "Submitted", "", "Marked at random", TEXT, entities((0, 3))],
    ]
    corpus, said = read(save(tmp_path / "b.csv", table(BATCH, *rows)))
    assert marked(corpus) == [{"w1": "Köln"}]
    assert "2 rejected rows, 1 repeated vote" in said


def test_a_span_past_the_text_names_the_task_and_the_worker(tmp_path):
    row = ["h1", "w1", "Approved", "", "", TEXT, entities((13, 70))]
    with pytest.raises(InputError, match="row 2: task h1, annotator 'w1': the span from 13 to 70"):
        focus.read(save(tmp_path / "b.csv", table(BATCH, row)))
