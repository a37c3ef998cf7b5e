//! Internal to hotwork, with no stable API: a body of steel and the heat that flows in it.
