"""Workers that search one tree together: their shared table, and how hosts keep in touch."""
