-- Tags and text, as sparse vectors s and t: their dot products, for the measures in similarity.sql.

-- For short vectors, it is quickest to look up each term of s among all those of t.
create or replace macro scanned_product(s, t) as list_inner_product(
    s.weights,
    list_transform(s.terms, lambda term: coalesce(list_extract(t.weights, list_position(t.terms, term)), 0e0))
);

-- For long ones, the terms of both are sorted together, so that a shared term comes twice in a row.
create or replace macro sum_of_twins(terms, weights, places) as list_sum(list_transform(
    places,
    lambda place, i: case when terms[place] = terms[places[i + 1]] then weights[place] * weights[places[i + 1]] else 0e0 end
));

create or replace macro merged_product(s, t) as list_transform(
    [{'terms': s.terms || t.terms, 'weights': s.weights || t.weights, 'places': list_grade_up(s.terms || t.terms)}],
    lambda two: sum_of_twins(two.terms, two.weights, two.places)
)[1];

create or replace macro merged_overlap(s, t) as len(list_intersect(s.terms, t.terms));

create or replace macro bag_product(s, t) as
    case when len(t.terms) <= 40 then scanned_product(s, t) else merged_product(s, t) end;

create or replace macro set_product(s, t) as case
    when len(t.terms) <= 80 then len(list_filter(s.terms, lambda term: list_contains(t.terms, term)))
    else merged_overlap(s, t)
end;

create or replace macro coverage_similarity(xy, xx, yy) as xy / xx;

create or replace macro unlike(similarity) as greatest(0e0, 1e0 - similarity);

create or replace macro any_shared(xy) as (xy > 0)::double;

create or replace macro avoid_distance(s, t) as any_shared(set_product(s, t));
