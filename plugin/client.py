"""The connection to a Label Studio server. Whatever goes wrong becomes one line with its cause."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, Self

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


class Server:
    """A Label Studio server, as the owner of a token sees it. No request is ever repeated."""

    def __init__(self, url: str, token: str, *, timeout: float) -> None:
        self.url = _base_url(url)
        self._token = _bare_token(token)
        self._timeout = timeout
        from label_studio_sdk import LabelStudio  # takes seconds

        # A redirect would turn a POST into a GET, which then succeeds without doing anything.
        self._http = httpx.Client(
            timeout=timeout,
            follow_redirects=False,
            trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "::1", "localhost"),
        )
        with self.explaining():
            self.sdk = LabelStudio(  # type: ignore[no-untyped-call]
                base_url=f"{self.url}/",  # or the SDK renews tokens outside a sub-path
                api_key=self._token,
                timeout=timeout,
                max_retries=0,
                httpx_client=self._http,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def check(self) -> dict[str, Any]:
        """The token's user. Tells a wrong address from a wrong token."""
        try:
            user = self.request("GET", "/api/current-user/whoami")
        except ServerError as error:
            if error.status not in (404, 405):
                raise
            user = None
        if not isinstance(user, dict) or "id" not in user:
            raise self._not_label_studio()
        return user

    def request(
        self, method: str, path: str, *, params: Mapping[str, Any] | None = None, json: Any = None
    ) -> Any:
        """The JSON that a route answers with, or None if it has no body."""
        with self.explaining():
            headers = self.sdk._client_wrapper.get_headers()  # renews a personal access token
            response = self._http.request(
                method, self.url + path, params=params, json=json, headers=headers
            )
            if not response.is_success:
                raise self._refusal(response.status_code, _body(response), response.headers)
            return response.json() if response.content else None

    def tasks(self, project: int, **params: Any) -> Iterator[dict[str, Any]]:
        """A project's tasks as they are stored, with their annotations and predictions."""
        query = {"project": project, "fields": "all", "resolve_uri": False, **params}
        seen = total = 0
        for number in count(1):
            paging = {"page": number, "page_size": _PAGE_SIZE}
            page = self.request("GET", "/api/tasks/", params=query | paging)
            if page["total"] < total:  # the later tasks moved up, so one may have been missed
                raise Unavailable(f"tasks were deleted while project {project} was read; try again")
            total = page["total"]
            yield from page["tasks"]
            seen += len(page["tasks"])
            if not page["tasks"] or seen >= total:
                return

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the SDK's and the network's errors, which may hold the token, into ours."""
        from label_studio_sdk.core.api_error import ApiError

        try:
            yield
        except ApiError as error:
            raise self._refusal(error.status_code or 0, error.body, error.headers or {}) from None
        except httpx.TimeoutException:
            raise Unavailable(f"{self.url} did not answer within {self._timeout:g} s") from None
        except httpx.RequestError as error:
            cause = self._one_line(str(error) or type(error).__name__)
            raise Unavailable(
                f"{self.url} cannot be reached ({cause}); is Label Studio running there?"
            ) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise self._not_label_studio() from None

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


def connect(url: str, token: str, *, timeout: float = 60) -> Server:
    """`token` is a legacy token or a personal access token. Nothing is sent yet."""
    return Server(url, token, timeout=timeout)


def connect_from_environment(*, timeout: float = 60) -> Server:
    meanings = {
        URL_VARIABLE: "Label Studio's address, such as http://localhost:8080",
        TOKEN_VARIABLE: "your token, from Account & Settings in Label Studio",
    }
    for variable, meaning in meanings.items():
        if not os.environ.get(variable, "").strip():
            raise ServerError(f"set the environment variable {variable} to {meaning}")
    return connect(os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE], timeout=timeout)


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
