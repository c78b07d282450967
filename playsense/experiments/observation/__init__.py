"""The experiment of Floyd, Turner and Aha (2017), beside our learner. Start with `stages`."""
