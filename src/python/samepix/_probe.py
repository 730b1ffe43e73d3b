"""samepix.probe."""

from typing import NamedTuple

from samepix import _core
from samepix._errors import Error, blame, error_of
from samepix._sources import BF16, COLORS, DTYPES, Source, data_of


class Header(NamedTuple):
    """An image as it is stored, before any turning by its orientation."""

    width: int
    height: int
    channels: int
    dtype: str
    format: str
    """Such as "jpeg", whatever the file's name says, or "array" for pixels in memory."""
    color: str
    """"gray", "gray-alpha", "rgb", "rgba", "bilevel", "palette", "cmyk", or "channels" for any other."""
    orientation: int | None
    """The EXIF tag, from 1 to 8."""
    images: int
    """More than 1 in an array with a batch axis."""
    has_profile: bool


def probe(source: Source) -> Header:
    """Reads the size, format and colour of an image from its header, and decodes no pixels."""
    try:
        fields = _core.probe([(data_of(source), None)])
    except _core.Failure as failure:
        raise blame(error_of(*failure.args[:2]), source) from None
    except Error as error:
        raise blame(error, source) from None
    format, width, height, channels, kind, color, orientation, images, has_profile = fields
    dtype = "bfloat16" if kind == BF16 else DTYPES[kind].name
    return Header(
        width, height, channels, dtype, format, COLORS[color], orientation or None, images, has_profile
    )
