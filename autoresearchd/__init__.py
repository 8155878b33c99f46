"""Spends spare Claude budget on a person's repositories, and merges only measured gains."""
