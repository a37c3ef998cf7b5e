//! Internal to hotwork, with no stable API: the scene file, its model, and the step that moves it.
