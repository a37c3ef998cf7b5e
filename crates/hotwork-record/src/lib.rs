//! Internal to hotwork, with no stable API: the recording, and the frame that it yields for any moment.
