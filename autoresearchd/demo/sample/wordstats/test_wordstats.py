import unittest

import wordstats


class WordStats(unittest.TestCase):
    def test_words(self):
        self.assertEqual(wordstats.words("The Cat, and the hat!"), ["cat", "hat"])

    def test_vocabulary_keeps_the_order(self):
        self.assertEqual(wordstats.vocabulary(["b", "a", "b", "c"]), ["b", "a", "c"])

    def test_most_common_breaks_ties(self):
        self.assertEqual(wordstats.most_common("pear fig plum plum", 2), [("plum", 2), ("fig", 1)])

    def test_richness(self):
        self.assertEqual(wordstats.richness("fig fig plum plum"), 0.5)
