//! The values of arguments that several commands have.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Junit,
    Github,
    Sarif,
}
