"""Keeps what has been learned of each transcript, so that only what is new is read."""
