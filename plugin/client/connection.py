"""Sending requests: which are tried again, and how a failure is told."""

import logging
import time
from collections.abc import Iterator
from typing import Any

import httpx

from plugin.client.credentials import TokenAuth, bare_token, base_url, is_renewal
from plugin.client.errors import ServerError, Unavailable, error_detail, json_body

_LONGEST_DETAIL = 300
_RATE_LIMIT_SECONDS = 300  # how long one request waits out a rate limit
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 15

logger = logging.getLogger(__name__)


class Connection(httpx.Client):
    """An authenticated connection to Label Studio. Every failure is a `ServerError`.

    `token` is a legacy token or a personal access token. No request that may have taken effect
    is repeated, and no redirect is followed, since that would turn a POST into a GET. Once the
    server has answered, a request that is safe to repeat waits `outage_seconds` for it to be back.
    """

    def __init__(
        self, url: str, token: str, *, timeout: float = 60, outage_seconds: float = 0
    ) -> None:
        self._outage_seconds, self._has_answered = outage_seconds, False
        self.url, self._token = base_url(url), bare_token(token)
        super().__init__(
            auth=TokenAuth(self.url, self._token),
            timeout=timeout,
            trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "::1", "localhost"),
        )

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Every request passes here, the SDK's too."""
        limited, down = backoff(_RATE_LIMIT_SECONDS), backoff(self._outage_seconds)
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
                had_no_effect=isinstance(error, httpx.ConnectError) or is_renewal(error.request),
            ) from None
        if not response.is_success:
            raise self._refusal(response)
        if response.content and json_body(response) is None:
            raise self._not_label_studio()
        self._has_answered = True
        return response

    def _refusal(self, response: httpx.Response) -> ServerError:
        status, headers = response.status_code, response.headers
        detail = self._one_line(
            error_detail(json_body(response)) or httpx.codes.get_reason_phrase(status)
        )
        if status >= 500 or status in (408, 429):
            wait = headers.get("retry-after", "")
            return Unavailable(
                f"{self.url} failed with status {status}: {detail}",
                status,
                had_no_effect=is_renewal(response.request),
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


def backoff(seconds: float) -> Iterator[float]:
    """Exponential backoff, until `seconds` have passed since the first pause."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while time.monotonic() < deadline:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
