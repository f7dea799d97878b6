"""Parse either of Final Cut's XML formats, without expanding entities."""

import re
from collections.abc import Sequence

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from ...schema.decoding import ENCODINGS
from ..cut import Cut
from .common import refusal
from .fcp7 import read_fcp7
from .fcpxml import read_fcpxml

_DECLARATION = re.compile(rb"\s*<\?xml[^>]{0,100}encoding *= *[\"'](?!utf)([\w.-]{1,40})", re.IGNORECASE)


def declared_encodings(data: bytes) -> Sequence[str]:
    """What a file may be written in. One that declares UTF-8 may have been saved again as anything."""
    declared = _DECLARATION.match(data)
    return ("utf_8", declared[1].decode()) if declared else ENCODINGS


def read_xml(text: str) -> Cut:
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise refusal("It declares XML entities, which are not expanded.") from None
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise refusal(f"Line {error.position[0]}: it is not well-formed XML ({cause}).") from None
    if root.tag not in ("xmeml", "fcpxml"):
        raise refusal("It is XML, but neither Final Cut Pro 7 XML nor FCPXML.")
    return read_fcp7(root) if root.tag == "xmeml" else read_fcpxml(root)
