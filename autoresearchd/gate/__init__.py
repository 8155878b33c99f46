"""May an experiment start now?"""
