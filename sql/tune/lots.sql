-- One row is an id with two independent lots from 0 to 1, which depend on the id and the seed alone.

with digests as (select md5_number_lower({{ (seed ~ ":") | literal }} || id) as digest from ids)

select (digest >> 32) / 2 ** 32 as split, (digest & 4294967295) / 2 ** 32 as sample
from digests
