//! Tests through the real binary, each in an empty environment with a scratch home.
#![cfg(unix)]

mod check;
mod commands;
mod compaction;
mod concurrency;
mod evidence;
mod faults;
mod files;
mod formats;
mod history;
mod layouts;
mod locate;
mod nights;
mod privacy;
mod promises;
mod review;
mod sandbox;
mod schedule;
mod search;
