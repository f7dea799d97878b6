import json

from hitpoint.schema.flat_schema import flat_schema
from hitpoint.schema.tools import TOOLS


def test_no_tools_schema_refers_to_a_definition_that_it_has_dropped():
    assert [name for name, tool in TOOLS.items() if '"$ref"' in json.dumps(flat_schema(tool.request, set()))] == []
