//! Internal to hotwork, with no stable API: a recording as HTML, JSON and CSV.
