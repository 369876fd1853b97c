"""What an import is to do with one record. Nothing here writes."""

import json
from dataclasses import dataclass
from typing import Any

from dejacheck.errors import ConflictError
from dejacheck.records import FIELDS, FactCheck
from dejacheck.store import identity
from dejacheck.store.fact_checks import Stored, dump, load
from dejacheck.store.history import latest_of_each_claim
from dejacheck.store.sqlite import Connection


@dataclass(frozen=True)
class Incoming:
    """A record as it would be stored. `columns` are those of its file, or None for all fields."""

    id: str
    source: int
    data: str
    columns: frozenset[str] | None

    def over(self, earlier: str) -> str:
        """The record with the earlier one's values wherever its file has no column."""
        if self.columns is None:
            return self.data
        new, old = json.loads(self.data), json.loads(earlier)
        lacking = {name: old[name] for name in old.keys() - self.columns - {"id"}}
        extra: dict[str, Any] = old.get("extra", {})
        extra = {
            name: value for name, value in extra.items() if f"extra.{name}" not in self.columns
        }
        return dump(FactCheck.from_dict(new | lacking | {"extra": extra | new.get("extra", {})}))


@dataclass(frozen=True)
class Decision:
    """`count` names a field of `Changes`. A `new` version may take the place of an `old` row."""

    count: str
    new: Stored | None = None
    old: int | None = None
    reason: str | None = None
    note: str | None = None
    is_given: bool = True


def conflict(id: str) -> ConflictError:
    return ConflictError(
        f"the id {id} already belongs to a fact-check of another claim: "
        "keep both with --id-prefix, or overwrite it with --replace"
    )


def may_overwrite(stored: FactCheck, incoming: FactCheck, same_source: bool) -> bool:
    """A source may give one of its own ids to another claim, unless the link differs too."""
    return same_source and stored.url == incoming.url


def decide(connection: Connection, incoming: Incoming, overwrite: bool) -> Decision:
    id, source = incoming.id, incoming.source
    claims = latest_of_each_claim(connection, id)
    present = claims[0] if claims and not claims[0].reason else None
    if present and present.data == incoming.data and not present.edits:
        return Decision("unchanged")
    fresh = Stored(0, id, len(claims), source, incoming.data, None, None)
    is_given = "SELECT 1 FROM given WHERE id = ? AND source = ?"
    own = bool(present and connection.execute(is_given, (id, source)).fetchone())
    earlier = None
    if claims:
        record = load(incoming.data)
        same_source = {c: own if c is present else c.source == source for c in claims}
        earlier = next((c for c in claims if identity.continues(c, record, same_source[c])), None)
    if present and earlier is present:
        return _updated(present, incoming, overwrite)
    if not overwrite and _was_removed(connection, id, earlier):
        note = "left out, since you removed it; --replace brings it back"
        return Decision("kept", note=note, is_given=False)
    new = _on_top_of(earlier, incoming, overwrite) if earlier else fresh
    if not present:
        return Decision("added", new, note=_kept_edits(new))
    if not (overwrite or may_overwrite(load(present.data), record, own)):
        raise conflict(id)
    note = "it now has another claim; `dejacheck restore` brings the old one back"
    return Decision("updated", new, present.row, "overwritten", note)


def _was_removed(connection: Connection, id: str, earlier: Stored | None) -> bool:
    if earlier:
        return earlier.reason == "removed"
    return bool(connection.execute("SELECT 1 FROM removed WHERE id = ?", (id,)).fetchone())


def _on_top_of(stored: Stored, incoming: Incoming, overwrite: bool) -> Stored:
    if overwrite or not stored.edits:
        data = incoming.over(stored.data)
        return stored._replace(source=incoming.source, data=data, edits=None, imported=None)
    imported = incoming.over(stored.imported or stored.data)
    data = dump(FactCheck.from_dict(json.loads(imported) | json.loads(stored.edits)))
    return stored._replace(source=incoming.source, data=data, imported=imported)


def _kept_edits(new: Stored) -> str | None:
    if not new.imported:
        return None
    ours, theirs = json.loads(new.data), json.loads(new.imported)
    fields = [name for name in FIELDS if ours.get(name) != theirs.get(name)]
    return f"kept the {', '.join(fields)} that you edited" if fields else None


def _updated(present: Stored, incoming: Incoming, overwrite: bool) -> Decision:
    new = _on_top_of(present, incoming, overwrite)
    note = _kept_edits(new)
    if json.loads(new.data) != json.loads(present.data):
        return Decision("updated", new, present.row, "updated", note)
    if new.edits != present.edits:
        return Decision("unchanged", new, present.row, "updated")
    return Decision("kept" if note else "unchanged", note=note)
