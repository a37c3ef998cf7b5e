//! `hotwork info` and `hotwork convert` on volumes.
