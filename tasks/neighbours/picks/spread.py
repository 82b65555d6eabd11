from nearkin.tasks.neighbours.target_distance import TargetDistance as Spread  # noqa: F401
