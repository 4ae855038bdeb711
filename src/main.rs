// The unwinder is linked in, because loading it as a shared library slows start-up.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
#[allow(unsafe_code)]
unsafe extern "C" {}

fn main() {
    fanjet::run_command_line()
}
