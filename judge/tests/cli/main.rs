//! Drives the real binary, with real programs and real files.

mod support;
