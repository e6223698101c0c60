"""The grammar of `read`."""

from pagewarden_cli.arguments.common import Commands, add_page_options, team_command

_EXAMPLES = """\
  pagewarden read https://shop.example/p/kettle
  pagewarden read https://shop.example/p/kettle --html saved.html --debug
  pagewarden read https://shop.example/p/kettle --field delivery:text --example "delivery=2 to 3 days"
  pagewarden read --batch requests.jsonl > envelopes.jsonl
"""


def add_to(commands: Commands) -> None:
    parser = team_command(commands, "read", "read:run", "read one page, or a batch, with no server", _EXAMPLES)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("url", nargs="?", metavar="URL", help="the page's address")
    source.add_argument("--batch", metavar="FILE", help="JSON Lines of read requests; - is standard input")
    parser.add_argument("--html", metavar="FILE", help="take this file as the page at URL, and fetch nothing")
    add_page_options(parser)
    parser.add_argument("--debug", action="store_true", help="show confidences, witnesses and why rivals lost")
