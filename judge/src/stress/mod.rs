//! Finds an input on which a solution fails, and makes it as small as it can be.

mod cut;
mod probe;
mod search;
mod shrink;
pub mod skeleton;

pub use probe::{Failure, Lab, Reading};
pub use search::{Budget, Round, search};
pub use shrink::{Ending, Shrunk, shrink};
