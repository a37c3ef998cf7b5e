//! Internal to hotwork, with no stable API: grades, and what happens at one point of steel.
