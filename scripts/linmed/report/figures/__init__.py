"""The figures for a journal, drawn with matplotlib."""
