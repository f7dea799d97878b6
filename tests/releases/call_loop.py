"""Makes one `hitpoint call` for each line of its input, since a process for each would take minutes in all.

Its argument is the command's entry point.
"""

import contextlib
import io
import json
import pkgutil
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    main = pkgutil.resolve_name(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "arguments.json")
        for line in sys.stdin:
            tool, arguments = json.loads(line)
            file.write_text(json.dumps(arguments))
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                status = main(["call", tool, str(file)])
            print(json.dumps([status, printed.getvalue()]), flush=True)
