"""All that an annotator may ask of the server. What is not listed here is denied."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from plugin.server import protocol

# Open to anyone: the program's files, the owner's sign-in and the invitation links.
_PUBLIC = {
    "GET": rf"/(static|react-app)/[\w@/.-]+|/health|/favicon\.ico|/sw\.js|/sw-fallback\.js|/logout"
    rf"|/user/login|{protocol.WORK_PATH.rstrip('/')}|{protocol.ENTER_PATH}|{protocol.JOIN_PATH}",
    "POST": rf"/user/login|/api/token/refresh|{protocol.JOIN_PATH}",
}

# Label Studio would also let a body set the task, the project and the author.
ANNOTATION = ("result", "lead_time", "was_cancelled", "draft_id")
_DRAFT = ("result", "lead_time")
_ID = r"[0-9]{1,9}"


@dataclass(frozen=True)
class Rule:
    """A request that is let through, if every id in its path is the annotator's own."""

    methods: str
    path: str
    body: tuple[str, ...] = ()  # the keys that are kept; all others are dropped
    query: Mapping[str, str] = field(default_factory=dict)  # required, and all that is kept
    answer: object = None  # given in the server's stead, where the page only needs some reply
    activity: bool = False  # shows that the annotator is there, as background polling does not

    def match(self, method: str, path: str, query: Mapping[str, str]) -> dict[str, int] | None:
        """The ids in the path, by kind, or None if this is another request."""
        found = re.fullmatch(re.sub(r"<(\w+)>", rf"(?P<\1>{_ID})", self.path), path)
        asked = method in self.methods.split() and all(
            query.get(name) == value for name, value in self.query.items()
        )
        if not (found and asked):
            return None
        return {kind: int(number) for kind, number in found.groupdict().items()}


LABELING_PAGE = Rule("GET", "/projects/<project>/data", query={"labeling": "1"})
NEXT_TASK = Rule("POST", "/api/dm/actions", query={"id": "next_task"})
SUBMIT = Rule("POST", "/api/tasks/<task>/annotations", ANNOTATION, activity=True)

RULES = (
    LABELING_PAGE,
    NEXT_TASK,
    Rule("GET", "/api/current-user/whoami"),
    Rule("GET", "/api/users/<user>"),
    Rule("GET", "/api/projects/<project>"),
    Rule("GET", "/api/projects/<project>/label-stream-history"),
    Rule("GET", "/api/dm/columns"),
    Rule("GET", "/api/dm/project"),
    Rule("GET", "/api/tasks/<task>"),
    SUBMIT,
    Rule("GET", "/api/annotations/<annotation>"),
    Rule("PATCH DELETE", "/api/annotations/<annotation>", ANNOTATION, activity=True),
    Rule("POST", "/api/tasks/<task>/drafts", _DRAFT, activity=True),
    Rule("POST", "/api/tasks/<task>/annotations/<annotation>/drafts", _DRAFT, activity=True),
    Rule("PATCH DELETE", "/api/drafts/<draft>", _DRAFT, activity=True),
    Rule("GET", "/api/current-user/hotkeys", answer={"custom_hotkeys": {}}),
    Rule("GET", "/api/current-user/product-tour", answer={"state": "completed", "steps": []}),
    Rule("GET", "/api/dm/views", answer=[]),
    Rule("POST", "/api/dm/views", answer={"id": 1, "data": {}}),
    Rule("GET", "/api/dm/actions", answer=[]),
    Rule("GET", "/api/label_links", answer={"count": 0, "results": []}),
    Rule("GET", "/api/tasks", answer={"total": 0, "tasks": []}),
    Rule("GET", "/api/users", answer=[]),
    Rule("GET", "/api/ml", answer=[]),
    Rule("GET", "/api/version"),
    Rule("GET", "/heidi-tips", answer={}),
)


def is_public(method: str, path: str) -> bool:
    return method in _PUBLIC and ".." not in path and bool(re.fullmatch(_PUBLIC[method], path))
