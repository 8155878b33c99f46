import mistune

ROUNDS = 100
PAGE = """
# Release {number}

Some *emphasis*, some **strong words**, `code` and [a link](https://example.com/{number} "Title").

- One item
- Another, with _more_ in it
  1. Nested
  2. And again

> A quotation
> of two lines.

```python
print({number})
```
"""

for number in range(ROUNDS):
    mistune.html(PAGE.format(number=number))
