"""The distance of each attribute type, for the brute-force reference."""

import math
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from datetime import date, datetime, time
from functools import cache
from itertools import groupby, pairwise

import numpy as np
import Stemmer
from support.models import word_vectors

EARTH_KM = 6371.0088


def fold(value):
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFKC", str(value)).casefold().strip()


def is_blank(value):
    return value is None or value != value or fold(value) == ""


class Type:
    uninformative = None
    """The value that leaves the attribute out where both sides have it."""

    def __init__(self, options):
        self.options = options

    def read(self, cell):
        """A cell as a hashable value, or None where it turns out to be blank."""
        return fold(cell)

    def fit(self, targets):
        """Learns from every target row's value, with None for a blank."""


class Numeric(Type):
    def read(self, cell):
        return None if cell in ("NA", "N/A") else float(cell)

    def fit(self, targets):
        self.known = sorted(t for t in targets if t is not None)
        values = [self.read(end) for end in self.options.get("range", [])] or self.known
        self.low, self.high = self.scaled(min(values, default=0)), self.scaled(max(values, default=0))

    def scaled(self, x):
        if self.options.get("scale") == "log":
            return math.copysign(math.log1p(abs(x)), x)
        if self.options.get("scale") != "rank" or not self.known:
            return x
        known = self.known
        x = min(max(x, known[0]), known[-1])
        first, end = bisect_left(known, x), bisect_right(known, x)
        if first < end:
            return (first + end - 1) / 2 / max(len(known) - 1, 1)
        below, above = known[first - 1], known[first]
        return self.scaled(below) + (self.scaled(above) - self.scaled(below)) * (x - below) / (above - below)

    def distance(self, s, t):
        goal, hardness = self.options.get("match", "equal_soft").split("_")
        if {"equal": t == s, "min": t >= s, "max": t <= s}[goal]:
            return 0
        if hardness == "hard" or self.options.get("required") is True:
            return 1
        s, t = self.scaled(s), self.scaled(t)
        width = max(self.high, s) - min(self.low, s)
        return abs(s - t) / width if width else float(s != t)


class Date(Numeric):
    def read(self, cell):
        return (datetime.fromisoformat(str(cell)) - datetime(1970, 1, 1)).total_seconds() / 86_400


class Ordinal(Numeric):
    def __init__(self, options):
        super().__init__(options)
        levels = options["levels"]
        places = levels.items() if isinstance(levels, dict) else ((level, i) for i, level in enumerate(levels))
        self.places = {fold(level): place for level, place in places}

    def read(self, cell):
        return self.places[fold(cell)]

    def fit(self, targets):
        self.low, self.high = min(self.places.values()), max(self.places.values())


class Boolean(Numeric):
    def read(self, cell):
        return int(fold(cell) in ("true", "yes", "y", "t", "1"))

    def fit(self, targets):
        self.low, self.high = 0, 1
        self.uninformative = 0 if self.options.get("asymmetric") else None


class Categorical(Type):
    def fit(self, targets):
        self.pairs = {frozenset((fold(a), fold(b))): d for a, b, d in self.options.get("pairs", [])}
        self.uninformative = fold(self.options["prevalent"]) if "prevalent" in self.options else None

    def distance(self, s, t):
        return 0 if s == t else self.pairs.get(frozenset((s, t)), 1)


def edges(a, b):
    shared = 0
    while shared < min(len(a), len(b)) and a[shared] == b[shared]:
        shared += 1
    return len(a) + len(b) - 2 * shared


class Hierarchy(Type):
    """A node is the tuple of names from the top down to it."""

    def __init__(self, options):
        super().__init__(options)
        tree = options.get("tree", {"data": []})
        links = [(row[tree.get("child", "child")], row[tree.get("parent", "parent")]) for row in tree["data"]]
        self.parents = {fold(child): None if is_blank(parent) else fold(parent) for child, parent in links}

    def read(self, cell):
        if not self.parents:
            return tuple(fold(part) for part in cell.split(self.options.get("separator", ">")))
        parent = self.parents.get(fold(cell))
        return (*(self.read(parent) if parent else ()), fold(cell))

    def fit(self, targets):
        paths = {self.read(child) for child in self.parents} or set(targets) - {None}
        nodes = {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
        # In any tree, a longest way starts at a deepest node.
        deepest = max(nodes, key=len, default=())
        self.longest = max((edges(deepest, node) for node in nodes), default=0) or 1

    def distance(self, s, t):
        return 0 if self.options.get("match") == "under" and t[: len(s)] == s else edges(s, t) / self.longest


class Tags(Type):
    def read(self, cell):
        tags = cell if isinstance(cell, list) else cell.split(self.options.get("separator", "|"))
        return frozenset(fold(tag) for tag in tags if not is_blank(tag)) or None

    def distance(self, s, t):
        shared = len(s & t)
        similarity = {
            "jaccard": shared / len(s | t),
            "dice": 2 * shared / (len(s) + len(t)),
            "cosine": shared / math.sqrt(len(s) * len(t)),
            "coverage": shared / len(t if self.options.get("coverage_of") == "target" else s),
            "avoid": 0 if shared else 1,
        }
        return 1 - similarity[self.options.get("measure", "jaccard")]


def runs(text):
    """Each run of letters, and whether it is Chinese. Of signs, this knows only those of `c++`."""

    def script(letter):
        in_word = letter.isalnum() or letter in "_+" or unicodedata.category(letter).startswith("M")
        return in_word and ("han" if unicodedata.name(letter).startswith("CJK") else "spaced")

    found = [("".join(letters), kind == "han") for kind, letters in groupby(text, script) if kind]
    return [(part, han) for run, han in found for part in run.replace("++", "++ ").split()]


def words(text):
    found = []
    for run, han in runs(fold(text)):
        found += [*run, *(a + b for a, b in pairwise(run))] if han else [run]
    return found


def trigrams(text):
    bare = fold(text).replace("é", "e").replace("ï", "i").replace("+-", "+ ").replace("-", "")
    return [f" {run} "[i : i + 3] for run, _ in runs(bare) for i in range(len(run))]


class Text(Type):
    def __init__(self, options):
        super().__init__(options)
        language = options.get("language", "english")
        self.stem = list if language == "none" else Stemmer.Stemmer(language).stemWords
        self.vector = cache(self.vector)

    def combine(self, cells):
        return " ".join(cell for cell in cells if cell is not None)

    def read(self, cell):
        tokens = trigrams(cell) if self.options.get("tokens") == "characters" else self.stem(words(cell))
        return tuple(sorted(tokens)) or None

    def fit(self, targets):
        self.rows = len(targets)
        self.df = Counter(stem for stems in targets for stem in set(stems or ()))

    def vector(self, stems):
        counts, weighting = Counter(stems), self.options.get("weighting")
        if self.options.get("measure") == "jaccard":
            return dict.fromkeys(stems, 1)
        if weighting == "count":
            return counts
        if weighting == "log_tfidf":
            counts = {stem: 1 + math.log(n) for stem, n in counts.items()}
        return {stem: n * (math.log((1 + self.rows) / (1 + self.df[stem])) + 1) for stem, n in counts.items()}

    def distance(self, s, t):
        x, y = self.vector(s), self.vector(t)
        xy, xx, yy = (sum(a[stem] * b.get(stem, 0) for stem in a) for a, b in ((x, y), (x, x), (y, y)))
        is_cosine = self.options.get("measure", "cosine") == "cosine"
        return 1 - xy / (math.sqrt(xx * yy) if is_cosine else xx + yy - xy)


def dot(a, b):
    return math.fsum(x * y for x, y in zip(a, b, strict=True))


class Vector(Type):
    def read(self, cell):
        return tuple(cell) if any(cell) else None

    def distance(self, s, t):
        return (1 - dot(s, t) / math.sqrt(dot(s, s) * dot(t, t))) / 2


class Spelling(Type):
    def distance(self, s, t):
        row = list(range(len(t) + 1))
        for i, a in enumerate(s, 1):
            above, row = row, [i]
            for j, b in enumerate(t):
                row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (a != b)))
        return row[-1] / max(len(s), len(t))


class Location(Type):
    """A place is a point on the unit sphere."""

    def read(self, cell):
        lat, lon = (math.radians(float(degrees)) for degrees in cell)
        return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)

    def fit(self, targets):
        axes = zip(*(t for t in targets if t), strict=True)
        diagonal = min(2, math.hypot(*(max(axis) - min(axis) for axis in axes)))
        self.max_km = self.options.get("max_km") or 2 * EARTH_KM * math.asin(diagonal / 2) or 1

    def distance(self, s, t):
        angle = 2 * math.atan2(math.dist(s, t), math.dist(s, [-x for x in t]))
        return EARTH_KM * angle / self.max_km


class Interval(Type):
    """An interval is its two ends, in days or hours, with an infinite one where it is open."""

    day = 0

    def combine(self, cells):
        return None if cells == [None, None] else tuple(cells)

    def number(self, end):
        if isinstance(end, str):
            end = date.fromisoformat(end) if "-" in end[1:] else float(end)
        if isinstance(end, time):
            self.day = 24
            return end.hour + end.minute / 60
        return end.toordinal() if isinstance(end, date) else end

    def read(self, cell):
        start = -math.inf if cell[0] is None else self.number(cell[0])
        end = math.inf if cell[1] is None else self.number(cell[1])
        return start, end + 24 * (end < start)

    def fit(self, targets):
        self.ends = [end for t in targets if t for end in t if math.isfinite(end)] or [0]
        self.ends = [min(self.ends), max(self.ends)]

    def distance(self, s, t):
        measure = self.options.get("measure", "gap")
        if measure != "gap":
            known = [*self.ends, *filter(math.isfinite, s)]
            s, t = ((max(start, min(known)), min(end, max(known))) for start, end in (s, t))
            s, t = ((start, min(end, start + (self.day or math.inf))) for start, end in (s, t))
        elif self.day:
            s, t = ((max(start, 0), 24 if end == math.inf else end) for start, end in (s, t))
        shared = [min(s[1], t[1] + shift) - max(s[0], t[0] + shift) for shift in {-self.day, 0, self.day}]
        gap, overlap = max(0, -max(shared)), sum(length for length in shared if length > 0)
        if measure == "gap":
            return gap and gap / ((self.ends[1] - self.ends[0]) or gap)
        own, other = s[1] - s[0], t[1] - t[0]
        whole = own + other - overlap if measure == "jaccard" else other if "coverage_of" in self.options else own
        return 1 - overlap / whole if whole > 0 else float(gap > 0)


class Meaning(Type):
    """On the tiny model, whose vectors are kept in single precision."""

    combine = Text.combine

    def read(self, cell):
        vectors = word_vectors()
        tokens = [vectors.get(word, vectors["[UNK]"]) for word in ["[CLS]", *cell.split(), "[SEP]"]]
        mean = np.array(tokens, np.float32).mean(axis=0).astype(float)
        return tuple((mean / np.linalg.norm(mean)).astype(np.float32).tolist()) if cell.split() else None

    def distance(self, s, t):
        return 1 - max(0, dot(s, t) / math.sqrt(dot(s, s) * dot(t, t)))


_TYPES = Numeric, Date, Ordinal, Boolean, Categorical, Hierarchy, Tags, Text, Meaning, Vector, Spelling, Location
TYPES = {kind.__name__.lower(): kind for kind in [*_TYPES, Interval]}
