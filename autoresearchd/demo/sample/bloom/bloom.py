"""A Bloom filter: a set that is small, and now and then claims an item that it was never given."""

import zlib

HASHES = 1
CHECKSUM = "adler32"


class Bloom:
    def __init__(self, bits):
        self.bits = bytearray(bits)

    def add(self, item):
        for place in self._places(item):
            self.bits[place] = 1

    def __contains__(self, item):
        return all(self.bits[place] for place in self._places(item))

    def _places(self, item):
        first, step = divmod(getattr(zlib, CHECKSUM)(item), len(self.bits))
        return ((first + number * step) % len(self.bits) for number in range(1, HASHES + 1))
