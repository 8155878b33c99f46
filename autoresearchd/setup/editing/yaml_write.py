"""Writing new lines of YAML, in the style of the example configs."""

import io
import json
import sys

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString


def render(value: object) -> str:
    """Write block YAML, with each list of words on one line."""
    writer = YAML()
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = sys.maxsize
    output = io.StringIO()
    writer.dump(_styled(value), output)
    return output.getvalue()


def inline(value: object) -> str:
    """Write a value on one line. JSON is also YAML, and suits a config that is written in either."""
    return json.dumps(value, ensure_ascii=False)


def _styled(value: object) -> object:
    if isinstance(value, dict):
        return {key: _styled(each) for key, each in value.items()}
    if not isinstance(value, list):
        return value
    if all(isinstance(item, str) for item in value):
        return _words_on_one_line(value)
    return [_styled(item) for item in value]


def _words_on_one_line(words: list[str]) -> CommentedSeq:
    sequence = CommentedSeq(DoubleQuotedScalarString(word) for word in words)
    sequence.fa.set_flow_style()
    return sequence
