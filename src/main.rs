fn main() -> std::process::ExitCode {
    dream::cli::main()
}
