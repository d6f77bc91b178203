//! Tests of the shipped solutions and of the programs beside their cases.

mod antichess;
mod battlecry;
mod march;
mod march_bound;
mod march_checker;
mod support;
