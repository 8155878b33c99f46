"""`init`: from a folder to a project in the config. `wizard.py` leads through the rest."""
