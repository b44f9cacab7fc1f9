//! `check` on repositories as teams have them.

mod baseline;
mod control;
mod embedded;
mod fragments;
mod input;
mod strangers;
