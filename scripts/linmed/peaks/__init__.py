"""Focal peaks: where changes recur more often than passengers would."""
