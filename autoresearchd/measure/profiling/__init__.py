"""Profiles: where the measured commands spend their time, in terms of the project's own code."""
