"""`agent.kind: sweep`: `improve` without a model. It tunes parameters until no neighbouring setting is better."""
