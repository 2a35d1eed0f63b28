"""What a seat's annotator is shown: their progress, and at the end why and where to go."""

from plugin.campaign.hosts.base import Display
from plugin.campaign.quality import LOW_SCORE
from plugin.campaign.queues import Queues
from plugin.campaign.store.records import Role, Seat, State


def display_for(seat: Seat, queues: Queues) -> Display:
    state, link = queues.state_of(seat), queues.link
    ending = _stop_ending(queues.barred[seat.annotator]) if state == "stopped" else ""
    if seat.role != Role.CROWD:
        total = queues.assignments.count(seat, State.SUBMITTED) + queues.pending(seat)
        return Display(state, ending, total=total)
    if not (seat.participant and link):
        return Display(state, ending, total=seat.quota)
    url = ""
    if state in ("finished", "stopped"):
        if queues.places.outcome(seat) == "complete":
            ending, url = "finished", link.completion_url
        elif state == "stopped":
            url = link.stopped_url
        else:
            ending, url = "no_work", link.no_work_url
    return Display(state, ending, url, seat.quota, link.max_skips)


def _stop_ending(reason: str) -> str:
    if reason == "excluded":
        return reason
    return "low_score" if reason.startswith(LOW_SCORE) else "habit"
