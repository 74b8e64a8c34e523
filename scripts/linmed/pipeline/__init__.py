"""From settings to files and back: what the rules, the command line and `read_cohort` share."""
