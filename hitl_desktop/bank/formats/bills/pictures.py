"""Opens photos and scans, and makes the pictures of pages that the window shows."""

from io import BytesIO

from PIL import Image, ImageOps

from hitl_desktop.bank.formats.bills.limits import MAX_PIXELS
from hitl_desktop.core.errors import Refusal

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP")
_WORKING_PX = 3200
SHOWN_PX = 1800
_MAX_FRAMES = 10

Image.MAX_IMAGE_PIXELS = None  # `_frame` has the limit, and a message of its own.


def open_pictures(data: bytes) -> list[Image.Image]:
    """One picture, or the pages of a TIFF file."""
    try:
        file = Image.open(BytesIO(data), formats=_FORMATS)
        count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        if count > _MAX_FRAMES:
            raise Refusal("file_too_large", f"The picture has more than {_MAX_FRAMES} pages.")
        return [_frame(file, number) for number in range(count)]
    except Refusal:
        raise
    except Exception:  # A damaged file can make Pillow raise nearly any type.
        raise Refusal("damaged_file", "The picture is damaged or cut off.") from None


def as_jpeg(picture: Image.Image) -> bytes:
    file, size = BytesIO(), min(SHOWN_PX, max(picture.size))
    shown = ImageOps.contain(picture, (size, size), Image.Resampling.BOX)
    shown.save(file, "JPEG", quality=70)
    return file.getvalue()


def _frame(file: Image.Image, number: int) -> Image.Image:
    file.seek(number)
    if file.width * file.height > MAX_PIXELS:  # So far, only the header has been read.
        message = f"The picture has {file.width:,} by {file.height:,} pixels"
        raise Refusal("file_too_large", f"{message}, over the limit of {MAX_PIXELS:,}.")
    file.draft("RGB", (_WORKING_PX // 2, _WORKING_PX // 2))
    picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda shade: shade / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((_WORKING_PX, _WORKING_PX))
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return paper
