-- Lists of numbers: 0 in the same direction, 1 in the opposite one.

create or replace macro vector_distance(s, t) as (1e0 - list_cosine_similarity(s::double[], t::double[])) / 2;

-- The vectors of two texts: 0 in the same direction, 1 at a right angle or beyond, where they have nothing in common.
create or replace macro meaning_distance(s, t) as least(1e0, 2 * vector_distance(s, t));
