"""The people and programs that may use a server: accounts, sessions and tokens."""
