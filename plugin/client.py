"""The connection to a Label Studio server. Whatever goes wrong becomes one line with its cause."""

import os
import re
from collections.abc import Generator, Iterator, Mapping
from functools import cached_property
from typing import Any

import httpx

from focus._util.errors import InputError

URL_VARIABLE = "LABEL_STUDIO_URL"
TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
_PAGE_SIZE = 100
_LONGEST_DETAIL = 300
# What the address bar shows after the server's own address, for those who copy all of it.
_PAGE_PATH = re.compile(r"/(?:projects(?:/\d+(?:/.*)?)?|user/(?:account|login).*|api)?/?$")


class ServerError(InputError):
    """The server refused a request, or is not the one that was meant. Retrying will not help."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(ServerError):
    """The server is down, slow or overloaded. The request may have taken effect even so."""


class _TokenAuth(httpx.Auth):
    """The SDK renews tokens only for its own requests, so both it and our routes use this."""

    def __init__(self, url: str, token: str) -> None:
        self._renewal_url, self._token = f"{url}/api/token/refresh/", token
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
    is repeated, and no redirect is followed, since that would turn a POST into a GET.
    """

    def __init__(self, url: str, token: str, *, timeout: float = 60) -> None:
        self.url, self._token = _base_url(url), _bare_token(token)
        super().__init__(
            auth=_TokenAuth(self.url, self._token),
            timeout=timeout,
            trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "::1", "localhost"),
        )

    @cached_property
    def sdk(self) -> Any:
        """label-studio-sdk's client. Its types describe the Enterprise edition, so none is used."""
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
        self.sdk.projects.import_tasks(project, request=tasks)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Every request passes here, the SDK's too. Their own errors may hold the token."""
        try:
            response = super().send(request, **options)
        except httpx.TimeoutException:
            raise Unavailable(f"{self.url} did not answer within {self.timeout.read:g} s") from None
        except httpx.RequestError as error:
            cause = self._one_line(str(error) or type(error).__name__)
            raise Unavailable(
                f"{self.url} cannot be reached ({cause}); is Label Studio running there?"
            ) from None
        if not response.is_success:
            raise self._refusal(response.status_code, _body(response), response.headers)
        if response.content and _body(response) is None:
            raise self._not_label_studio()
        return response

    def _refusal(self, status: int, body: Any, headers: Mapping[str, str]) -> ServerError:
        detail = self._one_line(_detail(body) or httpx.codes.get_reason_phrase(status))
        if status >= 500 or status in (408, 429):
            return Unavailable(f"{self.url} failed with status {status}: {detail}", status)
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
    return Server(os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE], timeout=timeout)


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
