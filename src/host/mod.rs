//! What each host does with memory: where it lives, and how much of it loads.

pub mod budget;
pub mod claude;
pub mod detect;
pub mod environment;
pub mod layout;
pub mod locate;
pub mod managed;
pub mod openclaw;
pub mod transcripts;
