"""A study's questions: burden, associations with the sample sheet, survival and co-occurrence."""
