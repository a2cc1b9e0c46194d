"""The games of OpenSpiel, as a thin layer on pyspiel."""
