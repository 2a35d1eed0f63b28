"""The middleware that keeps an annotator to their own project, tasks and annotations."""

import io
import json
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.urls import is_valid_path
from jwt_auth.auth import TokenAuthenticationPhaseout
from rest_framework.exceptions import AuthenticationFailed
from tasks.models import Annotation, AnnotationDraft, Task

from plugin.server import allowlist, labeling_page, protocol, task_queue
from plugin.server.allowlist import Rule
from plugin.server.models import Seat, stamp

LARGEST_BODY = 256 * 1024
# A worker's threads share one core, so more would only fight over the database and starve the
# dispatcher.
_ANNOTATORS_AT_ONCE = threading.Semaphore(2)


class Guard:
    """Comes last among the middleware, when sessions and access tokens have been resolved."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        path = request.path_info.removesuffix("/")
        public = allowlist.is_public(request.method, path)
        try:
            user = None if public else _caller(request)
        except AuthenticationFailed as failure:
            return _refusal(401, str(failure.detail))
        if user is not None and user.is_superuser:
            return self._as_owner(request, path)
        if _body_size(request) > LARGEST_BODY:
            return _refusal(413, "The request is too large.")
        if user is None:
            return self.get_response(request)
        if not user.is_authenticated:
            return _turn_away(request, 401)
        seat = Seat.objects.filter(user=user).first()
        if seat is None or seat.project_id is None:
            return _turn_away(request, 403)
        for rule in allowlist.RULES:
            ids = rule.match(request.method, path, request.GET)
            if ids is not None and _owns(seat, ids, request.GET):
                request.user = user
                return self._as_annotator(request, seat, rule, ids)
        return _turn_away(request, 403)

    def _as_owner(self, request: HttpRequest, path: str) -> HttpResponse:
        """What the owner does to an annotation is an update for the dispatcher too."""
        edited = None
        if request.method != "GET" and path.startswith("/api/annotations/"):
            number = path.split("/")[3]
            found = Annotation.objects.filter(pk=int(number) if number.isdecimal() else None)
            edited = found.values_list("project_id", flat=True).first()
        response = self.get_response(request)
        if edited is not None:
            stamp(Seat.objects.filter(project_id=edited), "changed_at")
        return response

    def _as_annotator(
        self, request: HttpRequest, seat: Seat, rule: Rule, ids: dict[str, int]
    ) -> HttpResponse:
        if rule.answer is not None:
            return JsonResponse(rule.answer, safe=False)
        if seat.has_ended and rule is allowlist.LABELING_PAGE:
            return redirect(protocol.WORK_PATH)
        _keep_query(request, {**rule.query, "project": seat.project_id})
        if not _keep_body(request, rule.body):
            return _refusal(400, "The request's body must be a JSON object.")
        if rule.body == allowlist.ANNOTATION and (cause := _objection(request, seat, rule, ids)):
            return _refusal(403, cause)
        if not is_valid_path(request.path_info):
            # Label Studio would add the slash only after rendering a page for the 404.
            request.path = request.path_info = f"{request.path_info}/"
        with _ANNOTATORS_AT_ONCE:
            if rule is allowlist.NEXT_TASK:
                return task_queue.next_task(request, seat)
            response = self.get_response(request)
            if rule.activity:
                changed = ["changed_at"] if rule.body == allowlist.ANNOTATION else []
                stamp(Seat.objects.filter(pk=seat.pk), "seen_at", *changed)
        if rule is allowlist.LABELING_PAGE:
            labeling_page.adapt(response, seat)
        return response


def _caller(request: HttpRequest) -> Any:
    """Who the view will take the caller for: there, a legacy token beats the session."""
    by_token = TokenAuthenticationPhaseout().authenticate(request)
    return by_token[0] if by_token else request.user


def _owns(seat: Seat, ids: dict[str, int], query: QueryDict) -> bool:
    project, user = seat.project_id, seat.user_id
    checks: dict[str, Callable[[int], bool]] = {
        "user": lambda pk: pk == user,
        "project": lambda pk: pk == project,
        "task": lambda pk: Task.objects.filter(pk=pk, project=project).exists(),
        "annotation": lambda pk: Annotation.objects.filter(
            pk=pk, project=project, completed_by=user
        ).exists(),
        "draft": lambda pk: AnnotationDraft.objects.filter(pk=pk, user=user).exists(),
    }
    named = all(asked == str(project) for asked in query.getlist("project"))
    return named and all(checks[kind](pk) for kind, pk in ids.items())


def _objection(request: HttpRequest, seat: Seat, rule: Rule, ids: dict[str, int]) -> str | None:
    """Why the annotator may not write this annotation, if there is a reason."""
    # The task that was on their screen when their part ended still counts.
    if seat.has_ended and not (
        rule is allowlist.SUBMIT and task_queue.is_on_screen(seat, ids["task"])
    ):
        return "Your part has ended, so your answers can no longer be changed."
    skips = "was_cancelled" in request.GET or json.loads(request.body).get("was_cancelled")
    return "You cannot skip any more tasks." if skips and not task_queue.may_skip(seat) else None


def _body_size(request: HttpRequest) -> int:
    length = request.META.get("CONTENT_LENGTH") or ""
    return int(length) if length.isdecimal() else 0


def _keep_query(request: HttpRequest, query: dict[str, object]) -> None:
    """Drop the filters, orderings and expansions by which a query reaches other rows."""
    if request.GET.get("was_cancelled") in ("1", "true"):
        query["was_cancelled"] = "true"
    request.META["QUERY_STRING"] = urlencode(query)
    request.GET = QueryDict(request.META["QUERY_STRING"])


def _keep_body(request: HttpRequest, keys: tuple[str, ...]) -> bool:
    try:
        sent = json.loads(request.body or b"{}")
    except (ValueError, RecursionError):
        return False
    if not isinstance(sent, dict):
        return False
    body = json.dumps({key: sent[key] for key in keys if key in sent}).encode()
    request._body, request._stream = body, io.BytesIO(body)
    request.META.update(CONTENT_TYPE="application/json", CONTENT_LENGTH=str(len(body)))
    return True


def _turn_away(request: HttpRequest, status: int) -> HttpResponse:
    """A person who has strayed is led back to their work; a program gets the status."""
    if request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate":
        return redirect(protocol.WORK_PATH)
    return _refusal(status, "This is not open to you. Please use the link that you were given.")


def _refusal(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
