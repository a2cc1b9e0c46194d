"""What every feature's commands share: options, output, and the look of tables and boards.

Users' text is always printed as text, and never read as markup.
"""
