"""The exact index: throws out the pairs that cannot be among a source's k nearest, and leaves the rest to SQL.

It knows no attribute types, only the general forms of forms.py and sets.py, which import no Numba. docs/index.md has
the design and its words.

index.py is the way in. build.py lays the targets out (layout.py) and sorts them into a tree (split.py, widen.py,
fill.py). probes.py turns the sources into rows of numbers. walk.py searches the tree for each, in the order of
frontier.py and with the bounds of total.py. Those rest on bounds.py, products.py and edits.py, and on what dense.py
and all_edits.py work out ahead. prefix_index.py takes the place of index.py for short texts.
"""
