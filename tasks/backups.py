"""Writes a backup of the home, and restores one."""

from pathlib import Path

from ..schema.backups import BackedUp, BackUp, Restored
from ..schema.upkeep import DamagedTake
from ..store.backups import making, restoring
from .kinds import step


@step("Copying the database")
def write_backup(asked: BackUp, damaged_takes: list[DamagedTake]) -> BackedUp:
    return making.back_up(asked, damaged_takes)


@step("Opening the backup")
def restore_backup(path: Path) -> Restored:
    return restoring.restore(path)
