"""Woubie et al. (2019), *Do Autonomous Agents Benefit from Hearing?* Start with `conditions`."""
