//! Internal to hotwork, with no stable API: a simulator for hot-metal shops: the steel, the machines that handle it, and the air around them.
