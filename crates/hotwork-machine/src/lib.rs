//! Internal to hotwork, with no stable API: links, joints and kinematics.
