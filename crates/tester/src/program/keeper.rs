//! A process between karri and the program, which sees to it that nothing outlives the run.
//!
//! On Linux it adopts every orphan below it, so not even a daemon gets away, and it hears of
//! karri's death, so this holds after SIGKILL too. Elsewhere it ends the program's process group.
//! It leads a session, so the terminal's Ctrl-C reaches only karri.
//!
//! It is a fork that never calls `exec`, of a process with threads. So it only makes system calls,
//! and allocates nothing.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;

use libc::{c_int, pid_t, sigset_t};

/// Dropping it kills the program and all that it has started, and waits for that.
pub struct Keeper {
    /// Its streams are the program's.
    pub process: Child,
    /// It gets the program's status.
    pub report: PipeReader,
}

impl Keeper {
    /// The calling thread must outlive the program.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (report, writer) = io::pipe()?;
        let (karri, line) = (std::process::id() as pid_t, writer.as_raw_fd());
        // SAFETY: `split` only makes system calls, and allocates nothing.
        let process = unsafe { command.pre_exec(move || split(karri, line)) }.spawn()?;
        Ok(Keeper { process, report })
    }

    /// Once the report can be read. If the keeper was killed, that has killed the program.
    pub fn status(&mut self) -> ExitStatus {
        let mut bytes = [0; size_of::<c_int>()];
        let status = self.report.read_exact(&mut bytes).map(|()| c_int::from_ne_bytes(bytes));
        ExitStatus::from_raw(status.unwrap_or(libc::SIGKILL))
    }

    pub fn kill(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            // SAFETY: the keeper has not been waited for, so the id is still its own.
            unsafe { libc::kill(self.process.id() as pid_t, libc::SIGTERM) };
            let _ = self.process.wait();
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Returns only in the process that is to become the program.
fn split(karri: pid_t, report: RawFd) -> io::Result<()> {
    // SAFETY: these calls take only numbers and sets of this frame, and are safe after a fork.
    unsafe {
        let [mut all, mut before]: [sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut before);
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
        signal_at_death_of(karri, libc::SIGTERM);
        // If karri inherited that it is ignored, no status could be had.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let keeper = libc::getpid();
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                signal_at_death_of(keeper, libc::SIGKILL);
                libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
                libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
                Ok(())
            }
            program => keep(program, report),
        }
    }
}

#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn signal_at_death_of(parent: pid_t, signal: c_int) {
    // SAFETY: these calls take only numbers.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong);
        if libc::getppid() != parent {
            libc::_exit(1);
        }
    }
}

fn keep(program: pid_t, report: RawFd) -> ! {
    // SAFETY: each pointer is to a variable of this frame, or to a constant.
    unsafe {
        // Under karri's name, it would die with karri at a kill by name.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"test-keeper".as_ptr());
        libc::dup2(report, 0);
        close_all_but_the_first();
        let mut awaited: sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut awaited);
        libc::sigaddset(&mut awaited, libc::SIGCHLD);
        libc::sigaddset(&mut awaited, libc::SIGTERM);
        let (mut signal, mut status) = (0, 0);
        while signal != libc::SIGTERM {
            match libc::waitpid(-1, &mut status, libc::WNOHANG) {
                -1 => break,
                0 => drop(libc::sigwait(&awaited, &mut signal)),
                ended if ended == program => {
                    libc::write(0, (&raw const status).cast(), size_of::<c_int>());
                }
                _ => {}
            }
        }
        // The children of each that dies become ours.
        while kill_children(program) && libc::waitpid(-1, null_mut(), 0) != -1 {
            while libc::waitpid(-1, null_mut(), libc::WNOHANG) > 0 {}
        }
        libc::_exit(0)
    }
}

fn close_all_but_the_first() {
    // SAFETY: this process uses no other file.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) == 0 {
            return;
        }
        for file in 1..libc::sysconf(libc::_SC_OPEN_MAX).clamp(1 << 10, 1 << 16) as c_int {
            libc::close(file);
        }
    }
}

/// Whether there is one to wait for. Without a list of them, it kills the program's group.
fn kill_children(program: pid_t) -> bool {
    let mut list = [0u8; 4096];
    // SAFETY: the buffer has that length. A child that was not waited for keeps its id.
    unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        let Ok(length) = usize::try_from(length) else {
            libc::kill(-program, libc::SIGKILL);
            return false;
        };
        // A blank follows each whole number.
        let whole = list[..length].split_inclusive(|&byte| byte == b' ');
        let ids = whole.filter_map(|id| str::from_utf8(id.strip_suffix(b" ")?).ok()?.parse().ok());
        ids.filter(|&id: &pid_t| id > 0 && libc::kill(id, libc::SIGKILL) == 0).count() > 0
    }
}
