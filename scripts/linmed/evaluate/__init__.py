"""How far the calls of a cohort can be trusted."""
