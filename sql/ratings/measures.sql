-- Each measure, from the sums over the n ratings x and y that a pair shares: absolute = Σ|x − y|,
-- squared = Σ(x − y)², xy = Σxy, and so on. A pair with no distance gets null.

{% include "distances/rounding.sql" %}

{% include "distances/similarity.sql" %}

create or replace macro manhattan_distance(absolute) as absolute;
create or replace macro euclidean_distance(squared) as sqrt(squared);
create or replace macro mean_distance(n, total) as total / n;

-- n² times the variance. What is no larger than the sums' own rounding error is a constant side.
create or replace macro variation(n, x, xx) as
    case when n * xx - x * x > 1e-15 * n * n * xx then n * xx - x * x end;

create or replace macro pearson_similarity(n, xy, x, y, xx, yy) as
    cosine_similarity(n * xy - x * y, variation(n, x, xx), variation(n, y, yy));

create or replace macro shrunk_distance(similarity, n, shrinkage) as 1 - similarity * (n / (n + shrinkage));
