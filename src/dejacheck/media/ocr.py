"""Which engine reads a picture."""

from PIL import Image

from dejacheck.formats.media_files import has_media_extra
from dejacheck.media.lines import has_unread, text_of
from dejacheck.media.pictures import legible
from dejacheck.media.tesseract import check_chosen_packs, read_with_tesseract


def read_words(picture: Image.Image) -> tuple[str, bool]:
    """The words, and whether lines or letters were seen that no engine could read."""
    if not has_media_extra():
        return read_with_tesseract(legible(picture)), False
    from dejacheck.media import other_scripts
    from dejacheck.media.rapid_ocr import lines_in

    check_chosen_packs()
    lines = lines_in(legible(picture))
    if language := other_scripts.lacks_letters(lines):
        if (again := other_scripts.read_again(lines, language)) is None:
            return text_of(lines), True
        lines = again
    elif any(line.is_long and line.may_lack_words for line in lines):
        lines = other_scripts.read_the_rest(lines)
    return text_of(lines), has_unread(lines)
