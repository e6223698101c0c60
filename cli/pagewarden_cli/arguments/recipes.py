"""The grammar of `recipe`."""

from pagewarden_cli.arguments.common import Commands, family, team_command

_ROLLBACK_EXAMPLES = """\
  pagewarden recipe rollback shop.example
  pagewarden recipe rollback shop.example~3f9a 2
"""


def add_to(commands: Commands) -> None:
    recipes = family(commands, "recipe", "see what has been learned of each site, and undo a repair")
    listing = team_command(recipes, "list", "recipes:list_recipes", "list the team's recipes and the shared ones")
    listing.add_argument("site", nargs="?", default="", metavar="SITE", help="only sites whose name holds this")
    show = team_command(recipes, "show", "recipes:show", "show a recipe's versions")
    diff = team_command(recipes, "diff", "recipes:diff", "show what the newest version changed, or compare two")
    summary = "go back to an earlier version, for as long as it passes verification"
    rollback = team_command(recipes, "rollback", "recipes:rollback", summary, _ROLLBACK_EXAMPLES)
    for parser in (show, diff, rollback):
        parser.add_argument("recipe", metavar="RECIPE", help="its id, or as much of the start as tells it apart")
    diff.add_argument("old", nargs="?", type=int, metavar="OLD", help="a version's number")
    diff.add_argument("new", nargs="?", type=int, metavar="NEW", help="default: the newest")
    rollback.add_argument("version", nargs="?", type=int, metavar="VERSION", help="default: the one before")
