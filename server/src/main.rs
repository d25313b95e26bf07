//! The `queuewright` program.

fn main() -> std::process::ExitCode {
    queuewright::cli::main()
}
