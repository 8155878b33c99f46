import unittest

import wordstats


class WordStats(unittest.TestCase):
    def test_words(self):
        self.assertEqual(wordstats.words("The Cat, the 2 hats!"), ["the", "cat", "the", "hats"])

    def test_frequencies(self):
        self.assertEqual(wordstats.frequencies(["fig", "plum", "fig"]), {"fig": 2, "plum": 1})

    def test_ties_go_by_the_alphabet(self):
        self.assertEqual(wordstats.commonest({"pear": 1, "fig": 1, "plum": 2}, 2), ["plum", "fig"])

    def test_the_title_counts_twice(self):
        self.assertEqual(wordstats.keywords("Plum", "fig pear", 1), ["plum"])
