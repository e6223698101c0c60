"""Kinds of page. A kind is a list of field definitions; `catalogue` holds the table of them."""

from pagewarden.request import FieldType, ReadRequest


def field_types(request: ReadRequest) -> dict[str, FieldType]:
    """The fields that a request will yield; without a kind, those of any kind."""
    # The definitions import the witnesses, which import this package.
    from pagewarden.kinds.catalogue import KINDS

    kinds = [kind for name, kind in KINDS.items() if request.kind in (None, name)]
    own = {field.name: field.type for kind in kinds for field in kind.fields}
    return own | {name: spec.type for name, spec in request.fields.items() if request.kind is None or name not in own}
