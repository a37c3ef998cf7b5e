//! Internal to hotwork, with no stable API: a frame as pixels.
