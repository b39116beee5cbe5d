"""Several releases of the same people, judged for someone who holds them all."""
