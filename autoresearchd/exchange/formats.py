"""The formats that `export` writes."""

from enum import StrEnum


class Format(StrEnum):
    TSV = "tsv"
    JSONL = "jsonl"
