"""What the user says about a file where it is not obvious: its format, columns and labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from focus._util.errors import InputError, listed, quoted
from focus.formats.choices import Format
from focus.formats.layers import EXPERT, VOTE
from focus.formats.roles import ROLES, first_named, usual_keys
from focus.formats.sheets.tables import Table
from focus.text.pipelines import language_code


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    language: str | None = None
    format: str | None = None
    labels: Sequence[str] = ()
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    # A second file shares the flags of the main input, so it need not have what they name.
    second_file: bool = False

    def __post_init__(self) -> None:
        if self.language:
            # 'German' and 'de' must give one corpus, and so one signature.
            object.__setattr__(self, "language", language_code(self.language))
        if self.format is not None and self.format not in list(Format):
            raise InputError(
                f"{quoted(self.format)} is not one of the formats: {', '.join(Format)}"
            )
        for role in self.columns:
            if role not in ROLES:
                raise InputError(
                    f"--column takes ROLE=NAME, and {quoted(role)} is not one of the roles: "
                    + ", ".join(ROLES)
                )

    def is_format(self, format: Format, seems_so: bool) -> bool:
        return self.format == format if self.format else seems_so

    def given(self, role: str) -> Sequence[str]:
        names = self.columns.get(role, ())
        return [names] if isinstance(names, str) else names

    def named(self, role: str, names: Iterable[str]) -> str | None:
        """The column or field that the user named for this role."""
        present = list(names)
        name = first_named(self.given(role), present)
        if name is None and self.given(role) and not self.second_file:
            raise InputError(
                f"there is nothing named {listed(self.given(role))} for --column {role}; "
                f"the file has {listed(filter(None, present), most=20)}"
            )
        return name

    def field_for(self, role: str, names: Iterable[str]) -> str | None:
        """The one that the user named, or else one with a usual name that has no other role."""
        present = list(names)
        taken = {first_named(self.given(other), present) for other in self.columns}
        free = (
            name for name in present if name not in taken and not name.startswith((VOTE, EXPERT))
        )
        return self.named(role, present) or first_named(usual_keys(role), free)

    def column_for(self, role: str, table: Table) -> int | None:
        name = self.field_for(role, table.header)
        return None if name is None else table.find(name)


def ambiguous(what: str, found: Iterable[str], flag: str) -> InputError:
    return InputError(f"{what}: {listed(sorted(found), most=20)}; pick one with {flag}")
