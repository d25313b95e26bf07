//! The `queuewright` program.

/// Reading a large file makes millions of small allocations, on which the system's allocator spends a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    queuewright::cli::main()
}
