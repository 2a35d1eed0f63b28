"""Talking to a Label Studio server. Whatever goes wrong becomes one line with its cause."""

from plugin.client.errors import ServerError, Unavailable
from plugin.client.server import TOKEN_VARIABLE, Server, as_json, connect_from_environment

__all__ = [
    "TOKEN_VARIABLE",
    "Server",
    "ServerError",
    "Unavailable",
    "as_json",
    "connect_from_environment",
]
