-- Lists of numbers, by the cosine of their angle.

create or replace macro cosine_distance(cosine, stretch) as greatest(0e0, least(1e0, (1e0 - cosine) / 2 * stretch));

create or replace macro vector_cosine(s, t) as list_cosine_similarity(s::double[], t::double[]);

-- 0 in the same direction, 1 in the opposite one.
create or replace macro vector_distance(s, t) as cosine_distance(vector_cosine(s, t), 1);

-- The vectors of two texts: 0 in the same direction, 1 at a right angle or beyond, where they have nothing in common.
create or replace macro meaning_distance(s, t) as cosine_distance(vector_cosine(s, t), 2);
