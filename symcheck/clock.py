"""The clock of every limit on a search: processor time, so that load changes no verdict."""

from time import process_time as now

__all__ = ["now"]
