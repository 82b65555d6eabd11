-- One row is a user and an item that they liked: they rated it at or above their own mean.

with one_rating_a_pair as (
    select who, what, avg(rating) as rating
    from ratings
    group by all
)

select who, what
from one_rating_a_pair
qualify rating >= avg(rating) over (partition by who) - 1e-9
order by all
