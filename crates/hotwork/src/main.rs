//! The `hotwork` program.

mod cli;

fn main() -> std::process::ExitCode {
    quieten_mesa();
    #[cfg(unix)]
    survive_file_size_limit();
    cli::main()
}

/// A write past `ulimit -f` then fails as on a full disk, and is reported, where it would end the program.
#[cfg(unix)]
#[allow(unsafe_code)]
fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Mesa's device-selection layer looks for a Wayland display, and prints errors where there is no
/// login session, as on a server. hotwork chooses its own adapter, so it turns that layer off there.
#[allow(unsafe_code)]
fn quieten_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
