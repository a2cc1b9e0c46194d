"""What a person sees. Users' text is always printed as text, and never read as markup."""
