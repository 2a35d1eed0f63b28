"""Label Studio's own settings, plus the guard and a database that bears many annotators."""

import hashlib
import importlib
import os
from typing import Any

# In this order, and adopted one by one: the second reads our settings while it is being imported.
for _module in ("core.settings.base", "label_studio.core.settings.label_studio"):
    _stock: dict[str, Any] = vars(importlib.import_module(_module))
    globals().update({name: value for name, value in _stock.items() if name.isupper()})

_public_url = os.environ["FOCUSCROWD_PUBLIC_URL"].rstrip("/")
_analytics = "core.middleware.ContextLogMiddleware"

INSTALLED_APPS = [*_stock["INSTALLED_APPS"], "plugin.server.apps.GuardApp"]
MIDDLEWARE = [name for name in _stock["MIDDLEWARE"] if name != _analytics]
MIDDLEWARE.append("plugin.server.guard.Guard")
ROOT_URLCONF = "plugin.server.urls"

DISABLE_SIGNUP_WITHOUT_LINK = True
CORS_ALLOW_ALL_ORIGINS = False
CSRF_TRUSTED_ORIGINS = [_public_url]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public_url.startswith("https://")
# Cookies ignore ports, so two servers on one machine would sign each other's users out.
SESSION_COOKIE_NAME = "session-" + hashlib.sha256(_public_url.encode()).hexdigest()[:8]

_database = _stock["DATABASES"]["default"]
if _database["ENGINE"].endswith("sqlite3"):
    _database["CONN_MAX_AGE"] = None  # opening a connection parses a large schema
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }

# Requests that wait for a thread are normal in a rush.
_stock["LOGGING"]["loggers"]["waitress.queue"] = {"level": "ERROR"}
_stock["LOGGING"]["loggers"]["django"] = {"level": "ERROR"}
