"""What `emberwatch trainer` does. The web process imports none of it."""
