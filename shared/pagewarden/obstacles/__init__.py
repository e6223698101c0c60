"""Pages that stand in for the one asked for: blocks and challenges, and shells that only a script fills."""

from pagewarden.obstacles.blocks import find_block
from pagewarden.obstacles.shells import is_shell, may_render_more

__all__ = ["find_block", "is_shell", "may_render_more"]
