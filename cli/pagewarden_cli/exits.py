"""Exit codes."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    INTERRUPTED = 130


EXPLAINED = """exit codes:
  0  done
  1  a page was not read, or the thing asked for does not exist
  2  the command line, a file, a watch or a setting is invalid
  3  the bus or the store is out of reach
"""
