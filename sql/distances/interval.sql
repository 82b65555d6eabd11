-- Intervals s and t, each from `low` to `high`. An open end is infinite. The target's finite ends lie from `first` to
-- `last`. `day` is the length of a day for times of day, where an interval may also meet yesterday's or tomorrow's.

create or replace macro gap(s, t, shift) as greatest(0e0, s.low - (t.high + shift), (t.low + shift) - s.high);
create or replace macro daily_gap(s, t, day) as least(gap(s, t, -day), gap(s, t, 0e0), gap(s, t, day));

create or replace macro gap_distance(gap, width) as case when gap = 0 then 0e0 else least(1e0, gap / width) end;

create or replace macro overlap(s, t, shift) as greatest(0e0, least(s.high, t.high + shift) - greatest(s.low, t.low + shift));
create or replace macro daily_overlap(s, t, day) as overlap(s, t, -day) + overlap(s, t, 0e0) + overlap(s, t, day);

-- The interval x, with an open end stopped at the furthest end of the targets and of the source s, or after a day.
create or replace macro closed(x, s, first, last, day) as {
    'low': greatest(x.low, least(first, s.high, nullif(s.low, '-inf'::double))),
    'high': least(
        x.high,
        greatest(last, s.low, nullif(s.high, 'inf'::double)),
        case when day > 0 and isinf(x.high) then x.low + day end
    )
};

create or replace macro extent(x) as x.high - x.low;

-- A whole of no length is a point, which is either covered or not.
create or replace macro uncovered(overlap, whole, gap) as
    case when whole > 0 then greatest(0e0, 1e0 - overlap / whole) else (gap > 0)::double end;
