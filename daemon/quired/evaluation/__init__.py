"""`quire evaluate`: recall, measured through the methods that clients call."""
