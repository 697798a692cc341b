"""Damages valid texts a word or a line at a time, so that most stay nearly valid."""

import re

TOKEN = re.compile(r"[%@!#]?\w+|\s+|.", re.DOTALL)
NUMBERS = (0, 1, -1, 2, 3, 64, 1025, 2**20, 2**20 + 1, 2**31, -(2**63), 2**64, 10**400)
ODD = (*"()[]{},:;=-*\\\"'\t\r\ufeff\u00e9\x7f", "", "1.5", "1e999", "null", "[]", "{}")


class Mutator:
    def __init__(self, texts):
        self.texts = sorted(set(texts))
        assert self.texts
        self.tokens = sorted({t for text in self.texts for t in TOKEN.findall(text)})

    def change(self, tokens, random):
        at = random.randrange(len(tokens))
        end = at + random.randint(1, 8)
        numbers = [i for i, token in enumerate(tokens) if token.isdigit()]
        match random.randrange(9):
            case 0 | 1 if numbers:
                tokens[random.choice(numbers)] = str(random.choice(NUMBERS))
            case 2:
                tokens[at] = random.choice(self.tokens)
            case 3:
                tokens[at] = random.choice(ODD)
            case 4:
                tokens[at:end] = [""]
            case 5:
                tokens[at:end] *= random.choice((2, 2, 12, 300))
            case 6:
                other = TOKEN.findall(random.choice(self.texts))
                tokens[at:at] = other[random.randrange(len(other)) :][:12]
            case 7 if "\n" in "".join(tokens):
                lines = "".join(tokens).splitlines(keepends=True)
                lines.insert(random.randrange(len(lines)), lines.pop())
                tokens[:] = TOKEN.findall("".join(lines))
            case _:
                word = tokens[at][:1]
                tokens[at] = random.choice([t for t in tokens if is_alike(t[:1], word)])

    def __call__(self, random):
        tokens = TOKEN.findall(random.choice(self.texts))
        for _ in range(random.choice((1, 1, 2, 4))):
            self.change(tokens, random)
        return "".join(tokens)


def is_alike(first, second):
    return first == second or (first.isalpha() and second.isalpha())
