//! Puts the terminal back on the ways out that the line editor does not see.

#![allow(unsafe_code)]

static SAVED: std::sync::OnceLock<libc::termios> = std::sync::OnceLock::new();

/// Runs `edit`, during which a signal to end the process takes effect at once.
pub(crate) fn while_editing<T>(edit: impl FnOnce() -> T) -> T {
    // SAFETY: the settings are plain data, and the handler calls only what a handler may.
    unsafe {
        let mut settings = std::mem::zeroed();
        if libc::tcgetattr(0, &mut settings) != 0 {
            return edit();
        }
        SAVED.get_or_init(|| settings);
        let handler = die_of as *const () as libc::sighandler_t;
        let before = [libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT].map(|signal| (signal, libc::signal(signal, handler)));
        (edit(), before.map(|(signal, handler)| libc::signal(signal, handler))).0
    }
}

pub(super) fn restore() {
    // SAFETY: this only reads the settings.
    SAVED.get().inspect(|&settings| _ = unsafe { libc::tcsetattr(0, libc::TCSANOW, settings) });
}

/// Takes the signal's default action, so that the parent sees what happened.
pub(super) extern "C" fn die_of(signal: libc::c_int) {
    restore();
    // SAFETY: neither call touches memory.
    _ = unsafe { (libc::signal(signal, libc::SIG_DFL), libc::raise(signal)) };
}
