"""Prefect tasks: ids and digests in, small records out."""

import os

from ..schema.telemetry import TELEMETRY_OFF

for _name, _value in TELEMETRY_OFF.items():
    os.environ.setdefault(_name, _value)
