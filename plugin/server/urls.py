"""Our routes, ahead of Label Studio's."""

from core.urls import urlpatterns as stock_patterns
from django.http import JsonResponse
from django.urls import path, re_path

from plugin.server import entrance, owner_api, protocol

_API = protocol.API.lstrip("/")

urlpatterns = [
    # Label Studio repeats a request with a closing slash whenever the answer is a 404.
    path(protocol.WORK_PATH.lstrip("/"), entrance.work),
    re_path(f"^{protocol.ENTER_PATH[1:]}/?$", entrance.enter),
    re_path(f"^{protocol.JOIN_PATH[1:]}/?$", entrance.join),
    path(f"{_API}/campaigns/<slug:campaign>/news", owner_api.updates),
    path(f"{_API}/campaigns/<slug:campaign>/door", owner_api.open_link),
    path(f"{_API}/campaigns/<slug:campaign>/wording", owner_api.wording),
    path(f"{_API}/seats/<slug:key>", owner_api.seat),
    path(f"{_API}/projects/<int:project>/tasks", owner_api.tasks),
    path(f"{_API}/projects/<int:project>/withdraw", owner_api.withdraw),
    path("heidi-tips/", lambda request: JsonResponse({})),  # the stock route fetches from GitHub
    *stock_patterns,
]
