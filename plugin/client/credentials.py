"""A server's address and token as people copy them, and the renewal of access tokens."""

import re
from collections.abc import Generator

import httpx

from plugin.client.errors import ServerError, json_body

_RENEWAL_PATH = "/api/token/refresh/"
# What the address bar shows after the server's own address, for those who copy all of it.
_PAGE_PATH = re.compile(r"/(?:projects(?:/\d+(?:/.*)?)?|user/(?:account|login).*|api)?/?$")


class TokenAuth(httpx.Auth):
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
        if isinstance(tokens := json_body(reply), dict) and "access" in tokens:
            request.headers["Authorization"] = self._header = f"Bearer {tokens['access']}"
            yield request
        elif reply.is_success:
            raise ServerError(f"{self._renewal_url} gave no access token; check the address")


def is_renewal(request: httpx.Request) -> bool:
    return request.url.path.endswith(_RENEWAL_PATH)


def base_url(typed: str) -> str:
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


def bare_token(typed: str) -> str:
    token = re.sub(r"^(?:Token|Bearer) +", "", typed.strip().strip("\"'"))
    if not re.fullmatch(r"[!-~]+", token):
        raise ServerError("the token is empty or holds spaces or special letters; copy it again")
    return token
