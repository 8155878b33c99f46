"""Word statistics for a text."""

STOP_WORDS = ["a", "an", "and", "in", "is", "it", "of", "or", "the", "to"]


def words(text):
    """The text's words in lower case, without the stop words."""
    found, word = [], ""
    for char in text + " ":
        if char.isalpha():
            word += char.lower()
        elif word:
            found.append(word)
            word = ""
    return [word for word in found if word not in STOP_WORDS]


def vocabulary(all_words):
    """Each word once, in the order of first use."""
    seen = []
    for word in all_words:
        if word not in seen:
            seen.append(word)
    return seen


def frequencies(all_words):
    """How often each word occurs."""
    return {word: all_words.count(word) for word in vocabulary(all_words)}


def most_common(text, limit):
    """The commonest words with their counts. Ties go to the word that is first in the alphabet."""
    counts = frequencies(words(text))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit]


def richness(text):
    """Different words for each word used."""
    all_words = words(text)
    return len(vocabulary(all_words)) / max(len(all_words), 1)
