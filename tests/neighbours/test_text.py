"""What counts as a word, and the options of text, tags, numbers and rules, with answers worked by hand."""

import math
import random

import duckdb
import pyarrow as pa
import pytest
from pytest import approx

import nearkin
from nearkin.tasks.neighbours.attributes.markup import without_markup
from nearkin.tasks.neighbours.attributes.tokens import trigrams, words


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("C++/C#, C. F# c++17", "none", "c++ c# c f# c++ 17"),
        ("5+ salt+pepper item#12 #sale S9+", "none", "5 salt pepper item 12 sale s9+"),
        ("C#開発 C#을 C♯ Nike™", "none", "c# 開発 開 発 c# 을 c# nike"),
        ("_snake_case_ hy\u00adphen", "none", "snake_case hyphen"),
        ("ISPARTA İZMİR", "turkish", "ısparta izmir"),
        ("İZMİR Straße", "english", "izmir strasse"),
        ("ΟΔΟΣ οδός", "none", "οδοσ οδοσ"),
        ("ISPARTA,", "turkish", "ısparta"),
        ("nAthair", "irish", "n athair"),
        ("纯牛奶500ml", "none", "纯牛 牛奶 纯 牛 奶 500ml"),
        ("スイカー", "none", "スイ イカ カー"),
        ("ມັກປາ", "none", "ມັກ ກປ ປາ"),
        ("हिन्दी भाषा", "none", "हिन्दी भाषा"),
    ],
)
def test_words(text, language, expected):
    assert words(pa.array([text]), language).to_pylist() == [expected.split()]


@pytest.mark.parametrize("tokens", [words, trigrams])
def test_plain_text_is_split_as_any_other(tokens):
    draw = random.Random(0)
    texts = ["".join(draw.choices("aB3aB3aB3.,;:!?()[]/-*'\"_+#", k=draw.randrange(9))) for _ in range(3000)]
    # A dash that is not ASCII is no word, and sends a text the long way.
    assert tokens(pa.array(texts), "none") == tokens(pa.array([f"— {text}" for text in texts]), "none")


def test_trigrams_ignore_accents_and_joiners_inside_a_word():
    found = trigrams(pa.array(["Café a", "(Ab)", "-", "PS-LX3.5/0 Łódź.", "pslx350 lodz"]), "none").to_pylist()
    assert found[:3] == [[" ca", "caf", "afe", "fe ", " a "], [" ab", "ab "], []]
    assert found[3] == found[4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<div class="x"><b>W</b>ool</div><p>hat&nbsp;&amp; cap</p><style>p {}</style><!-- old -->', "Wool hat & cap"),
        ("<tr><td>Size</td><td>Large</td></tr>", "Size Large"),
        ("<![CDATA[<p>Warm</p> hat]]>", "Warm hat"),
        ("one<br>two", "one two"),
        ('![hat](img/a.png) [more](b.html "Title") [us](mailto:a@example.com)', "![hat] [more] [us]"),
        ("&lt;p&gt;caf&eacute;&lt;/p&gt;", "café"),
        ("[b]bold[/b] [HD] [shop](https://example.com/a)", "bold [HD] [shop]"),
        ("vector<int> a<b and c>d <ann@example.com> R&D", "vector<int> a<b and c>d <ann@example.com> R&D"),
    ],
)
def test_markup_is_not_words(text, expected):
    plain, blank, visible = without_markup(pa.array(["plain", None, text])).to_pylist()
    assert (plain, blank, visible.split()) == ("plain", None, expected.split())


def test_several_columns_of_any_type_are_one_text(rank):
    source = pa.table({"id": ["s"], "all": ["1999 red wool"]})
    target = pa.table({"id": ["a", "b", "c"], "year": [1999.0, None, None], "tags": [["wool", "red"], ["red"], None]})
    text = {"type": "text", "measure": "jaccard", "source": "all", "target": ["year", "tags"], "missing": "skip"}
    assert rank(source, target, attributes={"x": text}) == [("s", "a", 1, 0), ("s", "b", 2, approx(2 / 3))]


def test_the_logarithm_of_counts(distances):
    thrice = 1 + math.log(3)
    expected = 1 - (thrice + 1) / math.hypot(thrice, 1) / math.sqrt(2)
    assert distances("a a a b", ["a b"], type="text", weighting="log_tfidf") == approx([expected])


@pytest.mark.parametrize(("measure", "expected"), [("cosine", 0.5), ("jaccard", 2 / 3)])
def test_long_texts_in_the_ranking_and_in_a_plain_client(tmp_path, measure, expected):
    texts = [" ".join(f"w{i}" for i in range(start, start + 200)) for start in (0, 100)]
    text = {"type": "text", "weighting": "count", "measure": measure}
    job = {"source": pa.table({"id": ["a", "b"], "x": texts}), "attributes": {"x": text}}
    with nearkin.run(job, out=tmp_path / "long.duckdb") as result:
        assert result.neighbours["distance"].to_pylist() == approx([expected] * 2)
    with duckdb.connect(tmp_path / "long.duckdb", read_only=True) as db:
        assert [d for (d,) in db.sql("select distance from contributions").fetchall()] == approx([expected] * 2)


def test_tags_in_braces(distances):
    flats = ['{Lift,"Hot tub",Oven}', "{Oven}", "{}"]
    found = distances('{Oven,"Hot tub",Lift}', flats, type="tags", separator=",", missing="skip")
    assert found == [0, approx(2 / 3), None]


def test_tags_that_are_paths_count_with_their_ancestors(distances):
    shelves = ["Offers, Wear>Tops", "Wear > Shoes", "Home > Tops"]
    assert distances("Wear > Tops, Offers", shelves, type="tags", separator=",", path_separator=">") == [0, 0.75, 1]


def test_with_one_table_a_list_of_columns_serves_for_both_sides(rank):
    table = pa.table({"id": ["a", "b"], "brand": ["Sony", None], "name": ["Bravia", "Sony Bravia"]})
    assert [row[3] for row in rank(table, attributes={"x": {"type": "text", "source": ["brand", "name"]}})] == [0, 0]
