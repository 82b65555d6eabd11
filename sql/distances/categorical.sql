-- Categories, as codes s and t.

create or replace macro category_distance(s, t) as (s <> t)::double;

-- `pairs` lists s * 2³² + t for each pair that has a distance of its own.
create or replace macro paired_distance(s, t, pairs, distances) as
    coalesce(list_extract(distances, list_position(pairs, s * 4294967296 + t)), category_distance(s, t));

-- For `differ`: 1 where both have the same value. A negative code is a blank, or a value that no target has.
create or replace macro same_category(s, t) as (s = t and s >= 0)::double;
