"""Playing on a server: its sockets, and what is heard and said on them."""
