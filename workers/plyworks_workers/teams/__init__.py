"""Workers that search one tree together: their shared table, and the exchange between hosts."""
