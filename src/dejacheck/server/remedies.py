"""Remedies in the words of HTTP and the page, whose users have no flags and no commands."""

from dataclasses import replace

from dejacheck.errors import Message, Remedy
from dejacheck.records import Result

_OPERATOR = "whoever runs the server"
WORDS = {
    Remedy.NAME_CLAIM_COLUMN: ": choose its column",
    Remedy.NAME_TEXT_COLUMN: ": choose its column, or the row of its header",
    Remedy.CHOOSE_COLUMN: ": choose one",
    Remedy.CHECK_COLUMN: "; choose another if that is wrong",
    Remedy.CHECK_HEADER_ROW: "; choose the header's row if that is wrong",
    Remedy.CHECK_COLUMN_AND_HEADER_ROW: (
        "; if that is wrong, choose the column or the header's row (0 for no header)"
    ),
    Remedy.CHOOSE_DATE_ORDER: ": choose the order of dates",
    Remedy.NAME_ENCODING: ": choose its encoding",
    Remedy.CONVERT_OR_NAME_ENCODING: ": save it as UTF-8, or choose its encoding",
    Remedy.CHECK_ENCODING: "; choose another encoding if it looks wrong",
    Remedy.EXPORT_AGAIN: ": export the file again",
    Remedy.ADD_LINK: ": add the link as a source to get them all",
    Remedy.SETTLE_CONFLICT: ": choose to keep the stored one, to keep both, or to overwrite it",
    Remedy.UNDO_REMOVAL: "; choosing to undo your removals brings it back",
    Remedy.CONFIRM_SYNC: f": if that is right, {_OPERATOR} can import it and overwrite",
    Remedy.RESTORE: "; the old one stays in its history",
    Remedy.FIND_ID: "",
    Remedy.LIST_VERSIONS: "",
    Remedy.SCAN_DOCUMENT: ": shorten it, or scan it as a transcript",
    Remedy.SCAN_RECORDING: ": cut it, or scan it as a transcript",
    Remedy.EMBED: " until the rest is done.",
    Remedy.CREATE_ARCHIVE: f": {_OPERATOR} must put it back",
    Remedy.CHECK_ARCHIVE: f": {_OPERATOR} must check the archive, or restore a backup",
    Remedy.UPGRADE_PACKAGE: f": {_OPERATOR} must install a newer version",
    Remedy.REACH_MODEL: f": {_OPERATOR} must check its name and the connection",
    Remedy.RESTORE_MODEL: f": {_OPERATOR} must put the old one back, or upgrade the archive",
    Remedy.CHOOSE_ENCODER: f"; or {_OPERATOR} can choose another model",
    Remedy.TRAIN: f": {_OPERATOR} must train it",
    Remedy.USE_VERIFIER: f": {_OPERATOR} must move the archive to one that has",
    Remedy.INSTALL_EXTRA: f": {_OPERATOR} must install it",
    Remedy.ALLOW_PRIVATE_SOURCES: f" only if {_OPERATOR} allows private sources",
    Remedy.ADD_USER: f": {_OPERATOR} must make one",
    Remedy.CHECK_PLUGIN: f": {_OPERATOR} must check it",
    Remedy.SET_TOKEN: Remedy.SET_TOKEN.value,
}


def describe(text: str) -> str:
    """A message's cause and remedy, without the name of its field."""
    message = Message(text)
    value = f"{message.value}: " if message.value else ""
    advice = WORDS[message.remedy] if message.remedy else ""
    return f"{value}{message.cause}{advice}"


def describe_with_field(text: str) -> str:
    field = Message(text).field
    return f"{field}: {describe(text)}" if field else describe(text)


def with_own_remedies(result: Result) -> Result:
    """The result with its notes and its error in the server's words."""
    error = result.error and describe(result.error)
    return replace(result, notes=tuple(map(describe, result.notes)), error=error)
