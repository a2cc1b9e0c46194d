"""SpecDescent: a chess variant for two or three seats, with drops, trails and Supers."""
