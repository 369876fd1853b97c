"""Opening an untrusted picture."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps

from dejacheck.errors import InputError
from dejacheck.formats.media_files import NEEDS_EXTRA, has_media_extra

Source = Path | bytes
BYTE_LIMIT = 20_000_000
PIXEL_LIMIT = 40_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_STARTS = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*\0", b"MM\0*")
_LIGHT = 190  # The grey level from which ink is hard to see on white.
_LIGHT_SHARE = 0.1  # The share of such ink for which white paper will not do.
_GREY_PAPER = "#666"
_BOX_HEADER = 8
_HEIF = {b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1"}


def opened(source: Source) -> io.BytesIO | io.BufferedReader:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not Path(source).is_file():
        raise InputError(f"there is no file {source}: check the path")
    return Path(source).open("rb")


def size_of(source: Source) -> int:
    with opened(source) as stream:
        return stream.seek(0, io.SEEK_END)


def _head(source: Source) -> bytes:
    with opened(source) as stream:
        return stream.read(12)


def is_picture(source: Source) -> bool:
    """By its content, since an upload has no name to trust."""
    head = _head(source)
    return head.startswith(_STARTS) or head[8:] in {b"WEBP", b"avif", b"avis", *_HEIF}


def is_pdf(source: Source) -> bool:
    return _head(source).startswith(b"%PDF-")


def open_picture(source: Source, longest: int) -> Image.Image:
    """The picture upright, in RGB and over white."""
    return on_paper(decoded(source, longest))


def decoded(source: Source, longest: int) -> Image.Image:
    """The picture upright, in RGB or RGBA. Raises `InputError` if too large or unreadable.

    A JPEG may be decoded smaller, down to `longest` pixels on its longest side.
    """
    name = "the image" if isinstance(source, bytes) else f"the image {source}"
    too_large = InputError(
        f"{name} is past the limit of {BYTE_LIMIT // 10**6} MB or {PIXEL_LIMIT // 10**6} "
        "million pixels: scale it down"
    )
    if size_of(source) > BYTE_LIMIT:
        raise too_large
    formats: tuple[str, ...] = _FORMATS
    if has_media_extra():
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats += ("HEIF",)
    elif _head(source)[8:] in _HEIF:
        raise InputError(NEEDS_EXTRA)
    try:
        if _head(source)[8:] in _HEIF and _is_cut_short(source):
            raise EOFError
        with (
            warnings.catch_warnings(action="ignore"),
            opened(source) as stream,
            Image.open(stream, formats=formats) as picture,
        ):
            if picture.width * picture.height > PIXEL_LIMIT:
                raise Image.DecompressionBombError
            share = min(1, longest / max(picture.size))
            picture.draft("RGB", (max(1, int(share * picture.width)), 1))
            return _plain(ImageOps.exif_transpose(picture))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is unreadable: use a whole {', '.join(formats)} file") from error


def _is_cut_short(source: Source) -> bool:
    """libheif fills in the tiles that a broken download lacks. Each box starts with its size."""
    with opened(source) as stream:
        data, at = stream.read(), 0
    while at + _BOX_HEADER <= len(data):
        size = int.from_bytes(data[at : at + 4])
        if size == 1:  # The size follows the box's type, in eight bytes.
            size = int.from_bytes(data[at + 8 : at + 16])
        if data[at + 4 : at + 8] == b"mdat":  # The box with the tiles. With size 0 it is the last.
            return at + size > len(data)
        at += max(size, _BOX_HEADER)
    return False


def _plain(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):  # Converting it would clip nearly all to white.
        picture = picture.convert("I").point(lambda level: level / 256)
    return picture.convert("RGBA" if picture.has_transparency_data else "RGB")


def on_paper(picture: Image.Image, colour: str = "white") -> Image.Image:
    if picture.mode != "RGBA":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, colour), picture).convert("RGB")


def legible(picture: Image.Image) -> Image.Image:
    """In RGB. Light letters on a transparent ground get a grey one, which black ones allow too."""
    if picture.mode != "RGBA":
        return picture
    tones = picture.convert("L").histogram(picture.getchannel("A"))
    has_light_ink = sum(tones[_LIGHT:]) > _LIGHT_SHARE * sum(tones)
    return on_paper(picture, _GREY_PAPER if has_light_ink else "white")


def within(picture: Image.Image, longest: int) -> Image.Image:
    share = longest / max(picture.size)
    return scaled(picture, share) if share < 1 else picture


def scaled(picture: Image.Image, share: float) -> Image.Image:
    size = max(1, round(share * picture.width)), max(1, round(share * picture.height))
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
