//! Internal to hotwork, with no stable API: the graphics device, shader assembly and read-back.
