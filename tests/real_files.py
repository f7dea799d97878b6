"""A pytest plugin: with REQUIRE_REAL_FILES set and `../shared` there, a test on real files fails if it skips.

The report itself is changed, in the process that made it, so this holds under xdist too.
"""

import os
import re

import pytest

NAMES_REAL_FILES = re.compile(r"""\b(SHARED|REAL_[A-Z]+|needs_real_\w+)\b|\.\./shared|/ ["']shared\b""")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return fail_if_skipped((yield), item)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector)


def fail_if_skipped(report, node):
    """Any skip in a file that names real files counts, whatever its reason, and so does an empty `parametrize`."""
    required = os.environ.get("REQUIRE_REAL_FILES") and (node.config.rootpath.parent / "shared").is_dir()
    if not required or not report.skipped or hasattr(report, "wasxfail"):
        return report
    reason = report.longrepr[2]
    source = node.path.read_text("utf-8") if node.path.is_file() else ""
    if re.search("shared|empty parameter set", reason) or NAMES_REAL_FILES.search(source):
        report.outcome = "failed"
        report.longrepr = f"../shared is there, so a test on real files must run. {reason}"
    return report
