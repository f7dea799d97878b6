"""Parse either of Final Cut's XML formats, without expanding entities."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from ...schema.decoding import ENCODINGS
from .common import refusal

_DECLARATION = re.compile(rb"\s*<\?xml[^>]{0,100}encoding *= *[\"'](?!utf)([\w.-]{1,40})", re.IGNORECASE)


def declared_encodings(data: bytes) -> Sequence[str]:
    """What a file may be written in. One that declares UTF-8 may have been saved again as anything."""
    declared = _DECLARATION.match(data)
    return ("utf_8", declared[1].decode()) if declared else ENCODINGS


def opens_with(tag: str, head: str) -> bool:
    return head.startswith("<") and bool(re.search(rf"<{tag}[\s>]", head))


def parsed(text: str, tag: str) -> Element:
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise refusal("It declares XML entities, which are not expanded.") from None
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise refusal(f"Line {error.position[0]}: it is not well-formed XML ({cause}).") from None
    if root.tag != tag:
        raise refusal("It is XML, but neither Final Cut Pro 7 XML nor FCPXML.")
    return root
