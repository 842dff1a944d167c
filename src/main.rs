fn main() -> std::process::ExitCode {
    polywalk::main()
}
