import pytest

from focus import Corpus
from focus._util.errors import InputError
from plugin.campaign import experts, people
from plugin.campaign.export import exported_marks
from plugin.interface import Judgement
from plugin.scripted import Reader
from tests.plugin.campaign.builders import RIGHT, WRONG, Stepper, houses, new_campaign, sentence

NARROW = [0, 0, 0, 1, 0]


@pytest.mark.live
def test_two_experts_mark_blind_and_a_third_decides_where_they_differ(joined, tmp_path):
    corpus = Corpus(sentence(number, marks={"crowd": WRONG}) for number in range(8))
    campaign, read = new_campaign(tmp_path / "campaign", corpus, joined), Reader(corpus)
    invitations = experts.make_gold(campaign, ["ada", "bo", "cy"], count=3, tests=2)
    stepper = Stepper(campaign)
    ada, bo, cy = map(stepper.arrive, invitations)
    assert cy.notice == "waiting"
    assert "votes" not in ada.next_task()["data"] and not ada.next_task()["predictions"]
    disputed = read(ada.next_task()).id

    stepper.answer(ada, Judgement(RIGHT, "where", "location"), times=3)
    assert not exported_marks(campaign, all_marks=True).has_gold.any()
    stepper.answer(bo, Judgement(NARROW, "where", "location"))
    stepper.answer(bo, Judgement(RIGHT, "where", "location"), times=2)
    assert exported_marks(campaign, all_marks=True).has_gold.sum() == 2

    assert read(cy.next_task()).id == disputed
    stepper.answer(cy, Judgement("not_answered", "where"))
    assert (cy.next_task(), cy.notice) == (None, "finished")
    gold = {s.id: s for s in exported_marks(campaign, all_marks=True) if s.gold}
    assert gold[disputed].gold == "not_answered"
    assert gold.pop(disputed).experts == {"ada": RIGHT, "bo": NARROW}
    assert [(s.gold, s.answer_type) for s in gold.values()] == [(RIGHT, "location")] * 2
    assert exported_marks(campaign, all_marks=True).is_test.sum() == 2


def test_only_unsettled_sentences_go_to_experts_and_only_once(tmp_path):
    near = [0, 0, 1, 0, 0]
    corpus = Corpus(
        [
            sentence(0, marks={"a": RIGHT, "b": RIGHT, "c": RIGHT}),
            sentence(1, marks={"a": RIGHT, "b": near, "c": NARROW}),
            sentence(2, marks={"a": RIGHT, "b": WRONG, "c": RIGHT}),
            sentence(3, marks={"a": RIGHT, "b": WRONG, "c": RIGHT}, adjudicated=RIGHT),
            sentence(4),
        ]
    )
    campaign = new_campaign(tmp_path / "campaign", corpus, max_votes=3)
    given = [experts.adjudicate(campaign, [name], count=1)[1] for name in ("ada", "bo", "cy")]
    assert given == [1, 1, 0]
    query = "SELECT sentence, annotator FROM assignments WHERE role = 'adjudicator' ORDER BY rowid"
    assert campaign.ledger.database.run(query) == [("s2", "ada"), ("s1", "bo")]


def test_a_panel_that_cannot_work_is_refused_with_nothing_recorded(tmp_path):
    campaign = new_campaign(tmp_path / "campaign", houses(5))
    people.invite(campaign, ["anna"])
    for names, count, cause in (
        (["ada", "ada ", "bo"], 2, "three experts"),
        (["ada", "bo", "cy"], 6, "from the 5 sentences"),
        (["ada", "bo", "anna"], 2, "both an expert and in the crowd"),
    ):
        with pytest.raises(InputError, match=cause):
            experts.make_gold(campaign, names, count=count, tests=1)
    assert campaign.ledger.annotators.names() == ["anna"]
