//! The same command, under the name by which kubectl and oc find a plugin.

fn main() -> std::process::ExitCode {
    statusguard_cli::main()
}
