"""The `kind` of a backup's pack. It stands alone, because the command line starts without the models."""

BACKUP_KIND = "home"
