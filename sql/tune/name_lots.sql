-- One row is a row of `texts`, with a lot from 0 to 1 that a like text in another table is likely to draw too.
-- It is a MinHash: the lot depends only on the two words with the smallest hashes. A blank text draws none.

with hashed as (
    select list_sort(list_transform(string_split(lower(text), ' '), lambda word: hash(word))) as hashes
    from texts
)

select case when hashes is not null then hash(hashes[1], hashes[2]) / 2 ** 64 end as lot
from hashed
