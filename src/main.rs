fn main() {
    fanjet::run_command_line()
}
