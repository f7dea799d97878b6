"""Parse either of Final Cut's XML formats, without expanding entities."""

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from ..cut import Cut
from .common import UTF16_BOMS, decoded, refusal
from .fcp7 import read_fcp7
from .fcpxml import read_fcpxml


def read_xml(data: bytes) -> Cut:
    try:
        # A file saved again as UTF-16 still declares UTF-8. The parser ignores that in text.
        root = fromstring((decoded(data) if data.startswith(UTF16_BOMS) else data).lstrip())
    except DefusedXmlException:
        raise refusal("It declares XML entities, which are not expanded.") from None
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise refusal(f"Line {error.position[0]}: it is not well-formed XML ({cause}).") from None
    if root.tag not in ("xmeml", "fcpxml"):
        raise refusal("It is XML, but neither Final Cut Pro 7 XML nor FCPXML.")
    return read_fcp7(root) if root.tag == "xmeml" else read_fcpxml(root)
