fn main() -> std::process::ExitCode {
    sayso::run()
}
