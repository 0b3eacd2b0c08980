// glibc's allocator grows its heaps a page at a time, which costs a preview a sixth of its time.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dream::cli::main()
}
