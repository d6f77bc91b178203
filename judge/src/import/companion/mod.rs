//! Receives problems from the Competitive Companion browser extension.

mod batch;
mod http;
mod name;
mod payload;
mod save;
mod server;

pub use batch::Batches;
pub use payload::Payload;
pub use save::{Saved, save};
pub use server::{Arrival, Server};
