-- Where nearkin itself ranks, long sparse vectors are merged by Python functions, five times as fast as in bags.sql.

create or replace macro merged_product(s, t) as sparse_dot(s.terms, t.terms, s.weights, t.weights);

create or replace macro merged_overlap(s, t) as sparse_overlap(s.terms, t.terms);
