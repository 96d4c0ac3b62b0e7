"""What the scenarios share: a real stack, and people who use it over HTTP."""
