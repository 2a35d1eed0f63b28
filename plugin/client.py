"""The connection to a Label Studio server. Whatever goes wrong becomes one line with its cause."""

import logging
import os
import re
import time
from collections.abc import Generator, Iterator
from functools import cached_property
from typing import Any

import httpx

from focus._util.errors import InputError, counted

URL_VARIABLE = "LABEL_STUDIO_URL"
TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
_PAGE_SIZE = 100
_LONGEST_DETAIL = 300
_RATE_LIMIT_SECONDS = 300  # how long one request waits out a rate limit
_IMPORT_SECONDS = 1800
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 15
_RENEWAL_PATH = "/api/token/refresh/"
# What the address bar shows after the server's own address, for those who copy all of it.
_PAGE_PATH = re.compile(r"/(?:projects(?:/\d+(?:/.*)?)?|user/(?:account|login).*|api)?/?$")

logger = logging.getLogger(__name__)


class ServerError(InputError):
    """The server refused a request, or is not the one that was meant. Retrying will not help."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(ServerError):
    """The server is down, slow or overloaded. The request may have taken effect even so."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        *,
        had_no_effect: bool = False,
        retry_after: float = 0,
    ) -> None:
        super().__init__(message, status)
        self.had_no_effect, self.retry_after = had_no_effect, retry_after


class _TokenAuth(httpx.Auth):
    """Renews an access token when the server refuses it, and sends the request again.

    The SDK's own renewal goes by the local clock, and so loses a request that is under way
    at the moment of expiry.
    """

    def __init__(self, url: str, token: str) -> None:
        self._renewal_url, self._token = url + _RENEWAL_PATH, token
        self._is_personal = token.count(".") == 2  # a JWT, which is exchanged for access tokens
        self._header = "" if self._is_personal else f"Token {token}"

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if self._header:
            request.headers["Authorization"] = self._header
            if (yield request).status_code != 401 or not self._is_personal:
                return
        body = {"refresh": self._token}
        reply = yield httpx.Request(
            "POST", self._renewal_url, json=body, extensions=request.extensions
        )
        reply.read()
        if isinstance(tokens := _body(reply), dict) and "access" in tokens:
            request.headers["Authorization"] = self._header = f"Bearer {tokens['access']}"
            yield request
        elif reply.is_success:
            raise ServerError(f"{self._renewal_url} gave no access token; check the address")


class Server(httpx.Client):
    """A Label Studio server, as the owner of a token sees it. Every failure is a `ServerError`.

    `token` is a legacy token or a personal access token. No request that may have taken effect
    is repeated, and no redirect is followed, since that would turn a POST into a GET. Once the
    server has answered, a request that is safe to repeat waits `outage_seconds` for it to be back.
    """

    def __init__(
        self, url: str, token: str, *, timeout: float = 60, outage_seconds: float = 0
    ) -> None:
        self._outage_seconds, self._has_answered = outage_seconds, False
        self.url, self._token = _base_url(url), _bare_token(token)
        super().__init__(
            auth=_TokenAuth(self.url, self._token),
            timeout=timeout,
            trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "::1", "localhost"),
        )

    @cached_property
    def sdk(self) -> Any:
        """label-studio-sdk's client. Its types describe the Enterprise edition, so none is used.

        Read its lists with `iter_pages`, and stop at the last: a page past the end is an error.
        """
        from label_studio_sdk import LabelStudio  # takes seconds

        return LabelStudio(  # type: ignore[no-untyped-call]
            base_url=self.url,
            api_key="replaced by _TokenAuth",
            timeout=self.timeout.read,
            max_retries=0,
            httpx_client=self,
        )

    def check(self) -> None:
        """Tell a wrong address from a wrong token, without the SDK's 5 s of imports."""
        try:
            user = self.call("GET", "/api/current-user/whoami")
        except ServerError as error:
            raise self._not_label_studio() if error.status in (404, 405) else error from None
        if not isinstance(user, dict) or "id" not in user:
            raise self._not_label_studio()

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The JSON from a route that the SDK does not know. `options` are those of httpx."""
        return _body(self.request(method, self.url + path, **options))

    def tasks(self, project: int, query: str | None = None) -> Iterator[dict[str, Any]]:
        """A project's tasks as they are stored, with their annotations and predictions."""
        seen = total = 0
        for page in self.sdk.tasks.list(
            project=project, query=query, resolve_uri=False, page_size=_PAGE_SIZE
        ).iter_pages():
            if page.response.total < total:  # the later tasks moved up, so one may have been missed
                raise Unavailable(f"tasks were deleted while project {project} was read; try again")
            yield from map(as_json, page.items)
            seen, total = seen + len(page.items), page.response.total
            if seen >= total:  # a page past the end is a 404
                return

    def import_tasks(self, project: int, tasks: list[dict[str, Any]]) -> None:
        """Return once the tasks exist. Outside Community, the server imports in the background."""
        reply = self.sdk.projects.import_tasks(project, request=tasks)
        if job := reply.import_:
            reply = self._finished_import(project, job)
        if reply.task_count != len(tasks):
            sent = counted(len(tasks), "task")
            raise ServerError(f"{self.url} imported {reply.task_count or 0} of {sent}", 400)

    def _finished_import(self, project: int, job: int) -> Any:
        for pause in _pauses(_IMPORT_SECONDS):
            state = self.sdk.tasks.create_many_status(project, job)
            if state.status == "completed":
                return state
            if state.status == "failed":
                cause = self._one_line(state.error or "it gives no reason")
                raise ServerError(f"{self.url} could not import the tasks: {cause}", 400)
            time.sleep(pause)
        raise Unavailable(f"{self.url} has not finished an import after {_IMPORT_SECONDS} s")

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Every request passes here, the SDK's too."""
        limited, down = _pauses(_RATE_LIMIT_SECONDS), _pauses(self._outage_seconds)
        while True:
            try:
                return self._send_once(request, **options)
            except Unavailable as error:
                repeatable = request.method in ("GET", "PUT", "PATCH") or error.had_no_effect
                if error.status == 429:
                    pause = next(limited, None)
                else:
                    pause = next(down, None) if repeatable and self._has_answered else None
                if pause is None:
                    raise
                if (pause := max(pause, error.retry_after)) > 2:
                    logger.info("%s; trying again in %.0f s", error, pause)
                time.sleep(pause)

    def _send_once(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """The errors of httpx are replaced, since they may hold the token."""
        try:
            response = super().send(request, **options)
        except httpx.TimeoutException:
            raise Unavailable(f"{self.url} did not answer within {self.timeout.read:g} s") from None
        except httpx.RequestError as error:
            cause = self._one_line(str(error) or type(error).__name__)
            raise Unavailable(
                f"{self.url} cannot be reached ({cause}); is Label Studio running there?",
                had_no_effect=isinstance(error, httpx.ConnectError) or _is_renewal(error.request),
            ) from None
        if not response.is_success:
            raise self._refusal(response)
        if response.content and _body(response) is None:
            raise self._not_label_studio()
        self._has_answered = True
        return response

    def _refusal(self, response: httpx.Response) -> ServerError:
        status, headers = response.status_code, response.headers
        detail = self._one_line(_detail(_body(response)) or httpx.codes.get_reason_phrase(status))
        if status >= 500 or status in (408, 429):
            wait = headers.get("retry-after", "")
            return Unavailable(
                f"{self.url} failed with status {status}: {detail}",
                status,
                had_no_effect=_is_renewal(response.request),
                retry_after=min(int(wait), _RATE_LIMIT_SECONDS) if wait.isdecimal() else 0,
            )
        if status == 401:
            return ServerError(
                f"{self.url} does not accept the token ({detail}); "
                "copy a current one from Account & Settings in Label Studio",
                status,
            )
        if 300 <= status < 400:
            target = self._one_line(headers.get("location", "another address").partition("?")[0])
            return ServerError(
                f"{self.url} redirects to {target}; give Label Studio's own address", status
            )
        return ServerError(f"{self.url} answered with status {status}: {detail}", status)

    def _not_label_studio(self) -> ServerError:
        return ServerError(f"{self.url} answers, but not as Label Studio does; check the address")

    def _one_line(self, text: str) -> str:
        return " ".join(text.replace(self._token, "…").split())[:_LONGEST_DETAIL].rstrip(".")


def as_json(model: Any) -> dict[str, Any]:
    """An object of the SDK as the server sent it."""
    return dict(model.model_dump(mode="json", exclude_unset=True, warnings=False))


def connect_from_environment(*, timeout: float = 60) -> Server:
    meanings = {
        URL_VARIABLE: "Label Studio's address, such as http://localhost:8080",
        TOKEN_VARIABLE: "your token, from Account & Settings in Label Studio",
    }
    for variable, meaning in meanings.items():
        if not os.environ.get(variable, "").strip():
            raise ServerError(f"set the environment variable {variable} to {meaning}")
    return Server(
        os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE], timeout=timeout, outage_seconds=120
    )


def _pauses(seconds: float) -> Iterator[float]:
    """Exponential backoff, until `seconds` have passed since the first pause."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while time.monotonic() < deadline:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _is_renewal(request: httpx.Request) -> bool:
    return request.url.path.endswith(_RENEWAL_PATH)


def _base_url(typed: str) -> str:
    # The messages do not quote it: it may hold a password, or be the token by mistake.
    try:
        url = httpx.URL(typed.strip().strip("\"'"))
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ServerError(
            "Label Studio's address must look like http://localhost:8080 or https://host.example"
        )
    if url.userinfo:
        raise ServerError("Label Studio's address must not hold a user name or a password")
    return _PAGE_PATH.sub("", str(url.copy_with(query=None, fragment=None)), count=1)


def _bare_token(typed: str) -> str:
    token = re.sub(r"^(?:Token|Bearer) +", "", typed.strip().strip("\"'"))
    if not re.fullmatch(r"[!-~]+", token):
        raise ServerError("the token is empty or holds spaces or special letters; copy it again")
    return token


def _body(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _detail(body: Any) -> str:
    """What Label Studio says in an error's body. Other servers' pages say nothing of use."""
    if isinstance(body, dict):
        return _words(body.get("validation_errors") or body.get("detail") or body)
    return _words(body) if isinstance(body, list) else ""


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_words(item)}" for key, item in value.items())
    return "; ".join(map(_words, value)) if isinstance(value, list) else str(value)
