"""An annotator's queue: their next task, their progress, and what they may still change."""

import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from rest_framework.request import Request
from tasks.models import Annotation, Task, TaskLock
from tasks.serializers import NextTaskSerializer

from plugin.server.models import Seat


def waiting_tasks(seat: Seat) -> QuerySet:
    return Task.objects.filter(project=seat.project_id, annotations=None).order_by("pk")


def next_task(request: HttpRequest, seat: Seat) -> HttpResponse:
    """Label Studio's own route is made for shared projects, and takes twice as long."""
    with transaction.atomic():
        Seat.objects.filter(pk=seat.pk).update(seen_at=time.time())
        task = None if seat.has_ended else waiting_tasks(seat).first()
        if task is None:
            return JsonResponse({"detail": "There are no more tasks."}, status=404)
        if not task.locks.filter(user=seat.user_id).exists():  # the lock marks it as on screen
            until = timezone.now() + timedelta(seconds=settings.TASK_LOCK_TTL)
            TaskLock.objects.bulk_create(
                [TaskLock(task=task, user_id=seat.user_id, expire_at=until)]
            )
    api_request = Request(request)
    api_request.user = request.user
    shown = NextTaskSerializer(task, context={"request": api_request}).data
    return JsonResponse({**shown, "queue": "Sequence queue", "progress": _progress(seat)})


def may_skip(seat: Seat) -> bool:
    return _progress(seat)["skips_left"] != 0


def is_on_screen(seat: Seat, task: int) -> bool:
    return bool(waiting_tasks(seat).filter(pk=task, locks__user=seat.user_id).exists())


def _progress(seat: Seat) -> dict[str, int | None]:
    own = Annotation.objects.filter(project=seat.project_id, completed_by=seat.user_id)
    counts = own.aggregate(
        done=Count("task", distinct=True, filter=Q(was_cancelled=False)),
        skipped=Count("task", distinct=True, filter=Q(was_cancelled=True)),
    )
    left = None if seat.max_skips is None else max(seat.max_skips - counts["skipped"], 0)
    return {"done": counts["done"], "total": seat.total, "skips_left": left}
