"""Sound in a floor plan. Arrays go in and samples come out; nothing here knows ViZDoom.

`scene` is the front. Behind it, `walls`, `corners` and `paths` find the way that sound takes,
`propagation` says what that way does to it, and `head`, `binaural` and `limiter` render it.

Lengths are in map units. Angles are in degrees, anticlockwise: a positive bearing is to the left.
"""
