"""`quire ui`: server-rendered pages that call the daemon and hold no logic of their own."""
