"""Deep Q-learning from pixels and waveforms. Start with `training`."""
