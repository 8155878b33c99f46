"""Word statistics for articles."""


def words(text):
    """The text's words, in lower case."""
    found = []
    word = ""
    for char in text + " ":
        if char.isalpha():
            word += char.lower()
        elif word:
            found.append(word)
            word = ""
    return found


def frequencies(all_words):
    """How often each word occurs, in the order of first use."""
    return {word: all_words.count(word) for word in dict.fromkeys(all_words)}


def commonest(counts, limit):
    """Ties go to the word that is first in the alphabet."""
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return ranked[:limit]


def keywords(title, body, limit):
    """An article's commonest words. Those of its title count twice."""
    all_words = words(title) + words(title) + words(body)
    return commonest(frequencies(all_words), limit)
