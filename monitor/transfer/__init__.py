"""The ways a file arrives: whole, resumably, or as one of a card."""
