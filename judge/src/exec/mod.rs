//! Runs a program under limits and measures it.
//!
//! Programs are started by wardens: tiny processes forked before the judge has done anything. A child
//! inherits its parent's peak memory, so only a small parent gives true figures. A warden also outlives
//! the judge just long enough to kill what it was running, even after SIGKILL.

mod cancel;
mod dialogue;
mod runner;
mod scratch;
mod stderr;
mod warden;

pub use cancel::{Cancel, Cancelled, defer_interrupts, handle_interrupts};
pub use dialogue::{Dialogue, Party, converse};
pub use runner::{Job, Program, Runner, Running};
pub use scratch::{ScratchFile, remove_tree};
pub use warden::start_nursery;
