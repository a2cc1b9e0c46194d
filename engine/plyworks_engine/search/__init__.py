"""The compiled searches, which serve every game through the functions in `hooks`."""
