"""How fast playsense is, beside its peers. `python -m benchmarks` runs every part."""
