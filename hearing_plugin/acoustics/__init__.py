"""Sound in a floor plan. Arrays go in and samples come out; nothing here knows ViZDoom.

`scene` is the front. Behind it, `walls`, `corners`, `view`, `sightlines` and `paths` find the way
that sound takes, `bends` and `propagation` say what that does to it, and `room` how long it rings.
`voices` plays `clips`, `binaural` passes them through `head`, and `reverb` and `limiter` finish.

Lengths are in map units. Angles are in degrees, anticlockwise: a positive bearing is to the left.
"""
