//! The `statusguard` command.

fn main() -> std::process::ExitCode {
    statusguard_cli::main()
}
