"""One process of the load: `python hog.py cpu|memory PARENT_ID`. It ends by itself once that parent is gone."""

import os
import sys

MEGABYTE = 1 << 20


def use_cpu():
    sorted(str(number * number) for number in range(50_000))


def use_memory():
    block = bytearray(b"x") * (48 * MEGABYTE)
    block.copy()


def main():
    work = {"cpu": use_cpu, "memory": use_memory}[sys.argv[1]]
    parent = int(sys.argv[2])
    while os.getppid() == parent:
        work()


if __name__ == "__main__":
    main()
