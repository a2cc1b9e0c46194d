"""SpecDescent's lobby, where two or three players meet at a table and play on a clock."""
