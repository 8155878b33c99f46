"""How many tokens each model's context holds, as Claude Code has told its status line or an agent of ours."""

from autoresearchd.base import live

_NAME = "context-windows"  # Of the live file.


def note(model: object, tokens: object) -> None:
    """Remember the size of a model's context window.

    The values are as Claude Code gave them, and nonsense is dropped.
    """
    if not isinstance(model, str) or not _is_size(tokens):
        return
    name = model.partition("[")[0]  # A transcript leaves out a suffix such as `[1m]`.
    known = _known()
    if known.get(name) != tokens:
        live.write(_NAME, models=known | {name: tokens})


def of(model: str) -> float | None:
    return _known().get(model)


def _known() -> dict[str, float]:
    models = live.read(_NAME).get("models")
    if not isinstance(models, dict):
        return {}
    return {name: tokens for name, tokens in models.items() if _is_size(tokens)}


def _is_size(tokens: object) -> bool:
    return isinstance(tokens, int | float) and tokens > 0
