//! Runs a program, and measures its wall time and peak memory.
//!
//! Linux starts a child's peak at the size of its parent. So this process stays small: it never
//! holds a graph or a long trace, and leaves the making of graphs to a child.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Runs of a few milliseconds are noisy, and cheap to repeat.
pub const SHORT_RUN_REPEATS: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub seconds: f64,
    pub peak_bytes: u64,
}

/// Runs a command that must succeed, and returns what it printed.
pub fn capture(command: &mut Command) -> Result<(String, Cost)> {
    let mut output = tempfile::tempfile()?;
    let cost = run(command.stdout(output.try_clone()?));
    let printed = read_back(&mut output)?;
    let cost = cost.with_context(|| format!("a command failed\n{printed}"))?;
    Ok((printed, cost))
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<Cost> {
    let ended = run_to_end(command)?;
    ensure!(ended.status.success(), "{}", ended.complaint);
    Ok(ended.cost)
}

/// Runs a command for at most that many seconds. It must exit with one of the `statuses`.
/// The first result is that status, or `None` if the time ran out.
pub fn run_within(
    command: &mut Command,
    seconds: u32,
    statuses: &[i32],
) -> Result<(Option<i32>, Cost)> {
    // The alarm outlives `exec` and ends the child, so nothing has to watch it.
    // SAFETY: `alarm` is async-signal-safe, as all must be between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::alarm(seconds);
            Ok(())
        });
    }
    let Ended { status, cost, complaint } = run_to_end(command)?;
    let is_expected = status.code().is_some_and(|code| statuses.contains(&code));
    ensure!(is_expected || status.signal() == Some(libc::SIGALRM), "{complaint}");
    Ok((status.code(), cost))
}

/// Whether a program can be started, with an argument that gives it nothing to do.
pub fn is_on_path(program: &str, argument: &str) -> bool {
    Command::new(program).arg(argument).output().is_ok()
}

struct Ended {
    status: ExitStatus,
    cost: Cost,
    /// What to say if that status is a failure.
    complaint: String,
}

fn run_to_end(command: &mut Command) -> Result<Ended> {
    // Not a terminal, so that no tool draws progress; not a pipe, so that none can block.
    let mut errors = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stderr(errors.try_clone()?);
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let (status, peak_bytes) = wait(child.id())?;
    let seconds = start.elapsed().as_secs_f64();
    let complaint = format!("{command:?} ended with {status}\n{}", read_back(&mut errors)?);
    Ok(Ended { status, cost: Cost { seconds, peak_bytes }, complaint })
}

/// The standard library's `wait` does not report the memory of a child.
fn wait(child: u32) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * unit))
}

pub fn read_back(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The fastest of several runs, which must all find the same thing.
pub fn best_of<T: PartialEq + std::fmt::Debug>(
    repeats: u32,
    mut attempt: impl FnMut() -> Result<(T, Cost)>,
) -> Result<(T, Cost)> {
    let (found, mut best) = attempt()?;
    for _ in 1..repeats {
        let (again, cost) = attempt()?;
        ensure!(again == found, "one run found {found:?} and another {again:?}");
        if cost.seconds < best.seconds {
            best = cost;
        }
    }
    Ok((found, best))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(runs: &[(u8, f64)]) -> Result<f64> {
        let mut left =
            runs.iter().map(|&(found, seconds)| (found, Cost { seconds, peak_bytes: 0 }));
        Ok(best_of(runs.len() as u32, || Ok(left.next().unwrap()))?.1.seconds)
    }

    #[test]
    fn the_fastest_run_counts_if_all_agree() {
        assert_eq!(best(&[(7, 3.0), (7, 1.0), (7, 2.0)]).unwrap(), 1.0);
        assert!(best(&[(7, 3.0), (8, 1.0)]).is_err());
    }

    #[test]
    fn output_and_memory_are_captured() {
        let (printed, cost) = capture(Command::new("echo").arg("hello")).unwrap();
        assert_eq!(printed, "hello\n");
        assert!(cost.peak_bytes > 100_000);
    }

    #[test]
    fn a_run_ends_by_itself_or_when_its_time_is_out() {
        let (status, cost) = run_within(Command::new("sleep").arg("60"), 1, &[0]).unwrap();
        assert!(status.is_none() && (0.9..30.0).contains(&cost.seconds), "{status:?} {cost:?}");
        assert_eq!(run_within(&mut Command::new("false"), 60, &[0, 1]).unwrap().0, Some(1));
        assert!(run_within(&mut Command::new("false"), 60, &[0]).is_err());
    }

    #[test]
    fn a_failure_shows_what_the_command_said() {
        let error = capture(Command::new("sh").args(["-c", "echo $((6 * 7)) >&2; exit 3"]));
        assert!(format!("{:#}", error.unwrap_err()).ends_with("42\n"));
    }
}
