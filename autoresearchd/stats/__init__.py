"""Telling a gain from noise. It knows numbers, and no format or file."""
