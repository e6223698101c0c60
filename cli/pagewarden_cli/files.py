"""Files named on the command line."""

import sys
from pathlib import Path
from typing import BinaryIO

from pagewarden.errors import InvalidInputError


def open_input(name: str, option: str) -> BinaryIO:
    try:
        return sys.stdin.buffer if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise InvalidInputError(str(error), option) from error
