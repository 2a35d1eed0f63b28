import pytest

from plugin.campaign import people
from plugin.campaign.status import work_records
from plugin.scripted import ScriptedAnnotator
from tests.plugin.campaign.builders import RIGHT, Stepper, houses, new_campaign, votes

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::focus.FocusWarning")]


@pytest.fixture
def study(joined, tmp_path):
    stepper = Stepper(new_campaign(tmp_path / "campaign", houses(20), joined))
    stepper.link = people.open_link(stepper.campaign, capacity=2, sentences=3)
    stepper.step()
    return stepper


def visitor(study, participant):
    annotator = ScriptedAnnotator(f"{study.link}&PROLIFIC_PID={participant}")
    annotator.enter()
    return annotator


def consent(study, annotator):
    reply = annotator.http.post(annotator.link)
    study.step()
    annotator.follow(reply)
    return annotator


def test_consent_comes_first_and_the_cap_holds(study):
    visitors = [visitor(study, name) for name in ("007", "p2", "p3")]
    study.step()
    assert [one.notice for one in visitors] == ["consent"] * 3
    assert study.campaign.ledger.annotators.names() == []
    visitors[0].http.post(visitors[0].link)  # the first half of a double click
    assert [consent(study, one).notice for one in visitors] == [None, None, "full"]
    assert study.campaign.ledger.annotators.names() == ["007", "p2"]
    study.answer(visitors[0], RIGHT, times=3)
    assert (visitors[0].next_task(), visitors[0].notice) == (None, "finished")


def test_knowing_an_id_opens_no_session(study):
    invited = study.invite("anna")
    own = consent(study, visitor(study, "p1"))
    other = visitor(study, "p2")
    other.link = own.link
    other.enter()
    assert other.notice == "taken"
    assert consent(study, other).notice == "taken"
    assert other.http.get(f"/api/projects/{own.project}").status_code == 401

    project = own.project
    own.enter()
    assert own.project == project
    assert consent(study, visitor(study, "anna")).project != invited.project
    assert study.campaign.ledger.annotators.names() == ["anna", "p1", "anna (open link)"]


@pytest.mark.parametrize("participant", ["", "{{%25PROLIFIC_PID%25}}", "a%00b", "x" * 201])
def test_a_link_without_a_usable_id_says_so(study, participant):
    assert visitor(study, participant).notice == "no_id"


def test_a_removed_participant_leaves_no_trace(study, joined):
    campaign = study.campaign
    gone, kept = (consent(study, visitor(study, name)) for name in ("leave-me-out", "p2"))
    study.answer(gone, RIGHT, times=2)
    study.answer(kept, RIGHT)
    people.remove(campaign, "leave-me-out")
    study.restart()
    study.step()
    assert [name for _, name in votes(campaign)] == ["p2"]
    assert [work.annotator for work in work_records(campaign, {})] == ["p2"]
    assert campaign.ledger.spent() == 3  # the budget does not grow back
    assert gone.http.get("/api/current-user/whoami").status_code == 401
    assert len(list(study.dispatcher.host.listed_projects())) == 1
    files = [*campaign.folder.glob("ledger*"), *joined.folder.glob("label_studio.sqlite3*")]
    assert [path.name for path in files if b"leave-me-out" in path.read_bytes()] == []
