//! dream consolidates an AI agent's Markdown memory. `docs/architecture.md` is the map.
//!
//! The command line is the supported interface. This library exists for the binary and its tests.

mod archive;
pub mod calendar;
mod check;
pub mod cli;
mod config;
pub mod error;
mod evidence;
pub mod host;
mod lexicon;
mod markdown;
pub mod memory;
pub mod outcome;
mod passes;
pub mod plan;
mod report;
mod schedule;
mod search;
mod secrets;
pub mod store;
mod text;
