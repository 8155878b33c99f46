"""The schema's annotations, taken apart once for the reader, the JSON Schema and the manual."""

from enum import StrEnum
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import NODEFAULT, Struct, structs

from autoresearchd.config.schema.doc import Doc


class Key(Struct, frozen=True):
    name: str
    type: Any  # Of one value: `str`, an enum, a type of `values`, or a section.
    is_list: bool
    is_required: bool
    default: object  # None, unless the schema fixes one.
    doc: Doc

    @property
    def is_section(self) -> bool:
        """Whether it holds further keys."""
        return isinstance(self.type, type) and issubclass(self.type, Struct)

    @property
    def is_choice(self) -> bool:
        return isinstance(self.type, type) and issubclass(self.type, StrEnum)

    @property
    def tilde_is_home(self) -> bool:
        """Whether a bare `~` means the home folder. Elsewhere it is YAML's null, but `path` must have a value."""
        return self.name == "path"

    @property
    def default_in_words(self) -> str:
        """The default as the manual gives it, or nothing if there is none."""
        if words := self.doc.default or self.doc.no_limit:
            return words
        match self.default:
            case None:
                return ""
            case bool():
                return f"`{self.default}`".lower()
            case int() | float():
                return f"{self.default:g}"
            case _:
                return f"`{self.default}`"


@cache
def keys_of(section: type[Struct]) -> dict[str, Key]:
    """The keys of a section of the schema, by name and in their order."""
    return {field.name: _key(field) for field in structs.fields(section)}


def _key(field: structs.FieldInfo) -> Key:
    hint, doc = _split_off_doc(field.type)
    if get_origin(hint) in (Union, UnionType):
        hint = get_args(hint)[0]  # The other one is None.
    is_list = get_origin(hint) is list
    if is_list:
        hint = get_args(hint)[0]
    return Key(field.name, hint, is_list, field.required, _fixed_default(field), doc)


def _split_off_doc(annotated: Any) -> tuple[Any, Doc]:
    """Python flattens nested annotations, so the reader of a type of `values` comes just before the `Doc`."""
    match get_args(annotated):
        case (hint, Doc() as doc):
            return hint, doc
        case (hint, reader, Doc() as doc):
            return Annotated[hint, reader], doc
    raise TypeError(f"Every key of the config needs a Doc, and {annotated} has none.")


def _fixed_default(field: structs.FieldInfo) -> object:
    if field.default_factory is list:
        return []
    if field.default in (NODEFAULT, ""):
        return None
    return field.default
