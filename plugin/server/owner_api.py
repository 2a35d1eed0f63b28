"""The routes that the dispatcher uses. The guard lets only the owner reach them."""

import json
import time
from collections import defaultdict

import msgspec
from django.db import connection, transaction
from django.db.models import Q
from django.db.models.fields.json import KT
from django.db.models.functions import Greatest
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from projects.models import Project
from tasks.models import Annotation, Task

from plugin.server import protocol
from plugin.server.models import Door, Seat, Wording, create_seat


def _reply(value: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(value), content_type="application/json")


@require_GET
def updates(request: HttpRequest, campaign: str) -> HttpResponse:
    """The campaign's seats at which something has happened since a given time."""
    now, since = time.time(), float(request.GET.get("since", 0))
    seats = Seat.objects.filter(Q(seen_at__gte=since) | Q(changed_at__gte=since), campaign=campaign)
    return _reply(protocol.Updates(now=now, seats=[_update_of(seat) for seat in seats]))


def _update_of(seat: Seat) -> protocol.SeatUpdate:
    row = model_to_dict(seat) | {"project": seat.project_id}
    return msgspec.convert(row | {"order": row}, protocol.SeatUpdate)


@require_http_methods(["PUT"])
def open_link(request: HttpRequest, campaign: str) -> HttpResponse:
    order = msgspec.json.decode(request.body, type=protocol.OpenLinkOrder)
    new = msgspec.to_builtins(order)
    changed = new | {"admitted": Greatest("admitted", order.admitted)}
    Door.objects.update_or_create(campaign=campaign, defaults=changed, create_defaults=new)
    return _reply({})


@require_http_methods(["PUT"])
def wording(request: HttpRequest, campaign: str) -> HttpResponse:
    words = msgspec.json.decode(request.body, type=dict[str, str | dict[str, str]])
    Wording.objects.update_or_create(campaign=campaign, defaults={"words": words})
    return _reply({})


@require_http_methods(["PUT", "DELETE"])
def seat(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "DELETE":
        _erase(key)
        return _reply({})
    fields = msgspec.to_builtins(msgspec.json.decode(request.body, type=protocol.SeatOrder))
    fields["project_id"] = fields.pop("project")
    with transaction.atomic():
        if not Seat.objects.filter(key=key).update(**fields):
            create_seat(key=key, **fields)
    return _reply(_update_of(Seat.objects.get(key=key)))


def _erase(key: str) -> None:
    for found in Seat.objects.filter(key=key):
        Project.objects.filter(pk=found.project_id).delete()
        found.user.delete()
    if connection.vendor == "sqlite":  # the write-ahead log still holds the old rows
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


@require_GET
def tasks(request: HttpRequest, project: int) -> HttpResponse:
    """A project's tasks and annotations, at a small share of what Label Studio's route costs."""
    found = Task.objects.filter(project=get_object_or_404(Project.objects.only("pk"), pk=project))
    if since := request.GET.get("since"):
        # An annotation is stored before its task is touched.
        annotated = Annotation.objects.filter(project=project, updated_at__gte=since).values("task")
        found = found.filter(Q(updated_at__gte=since) | Q(pk__in=annotated))
    rows = list(found.values("id", "updated_at", assignment=KT(f"data__{protocol.ASSIGNMENT_KEY}")))
    annotations = defaultdict(list)
    fields = protocol.Annotation.__struct_fields__
    for annotation in Annotation.objects.filter(task__in=found).values("task_id", *fields):
        annotations[annotation.pop("task_id")].append(annotation)
    listed = [
        {**row, "assignment": str(row["assignment"]), "annotations": annotations[row["id"]]}
        for row in rows
    ]
    return _reply(listed)


@require_POST
def withdraw(request: HttpRequest, project: int) -> HttpResponse:
    """Delete those of the given tasks that nobody has opened, with no gap for a submission.

    With `on_screen` in the query, those that are open but unanswered go too.
    """
    asked = Task.objects.filter(project=project, pk__in=json.loads(request.body))
    with transaction.atomic():
        held = list(asked.select_for_update().values_list("pk", flat=True))
        blank = Task.objects.filter(pk__in=held, annotations=None)
        (blank if "on_screen" in request.GET else blank.filter(locks=None)).delete()
        kept = list(asked.values_list("pk", flat=True))
    return _reply(kept)
