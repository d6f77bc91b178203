//! Shows events and results: in the terminal, and as JSON, JUnit XML or a web page.

pub mod console;
mod detail;
pub mod html;
pub mod json;
pub mod junit;
mod summary;
mod terminal;

pub use terminal::Terminal;
