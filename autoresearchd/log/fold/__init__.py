"""The fold over the log: everything the program knows of the past, in a size that does not grow with it.

`history.py` holds all projects, and `past.py` one. `effects/` says how each type of row changes a `Past`.
The other files are the parts of a `Past`. Every field is saved in the checkpoint: see `_FOLD_VERSION` in `log.py`.
"""
