"""Vector code, threads and bit sets: how the steps of a round run fast. Nothing here chooses a direction or a step."""
