-- One row is one of a user's highest ratings.
select
    user_id as owner,
    item_id as member,
    row_number() over (partition by user_id order by rating desc, item_id) as rank,
    rating
from result.ratings
qualify rank <= {{ most }}
