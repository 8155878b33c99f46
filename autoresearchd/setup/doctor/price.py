"""`doctor`'s check that Codex's tokens have a price."""

from autoresearchd.agents import prices
from autoresearchd.config import codex_home
from autoresearchd.config.schema import Agent
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level


def check_price(codex: Agent) -> list[Diagnosis]:
    """If no model is named, only a run can tell which one Codex takes."""
    model = str(codex.model or codex_home.settings().get("model", ""))
    if codex.rates or not model:
        return []
    price = prices.find(None, model)
    if price is None:
        return [Diagnosis("price", Level.WARNING, prices.why_unknown(model))]
    text = f"{model} lists at ${price.input:g} for a million tokens of input, and ${price.output:g} for output"
    return [Diagnosis("price", Level.OK, text)]
