//! Internal to hotwork, with no stable API: quantities with units, diagnostics and text files.
