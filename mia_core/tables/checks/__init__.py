"""What the tables show before any attack: drift, shared people, released identifiers."""
