"""A loopback server between a script and the model APIs, which rehearses or relays each call."""
