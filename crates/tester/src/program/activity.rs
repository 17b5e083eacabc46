//! What the processes below a keeper are doing, as far as Linux's `/proc` tells.
//!
//! A timeout alone takes a program that is starting, computing or waiting for a core for silent.

use std::fs;
use std::os::fd::RawFd;
use std::path::PathBuf;

/// The greatest over all threads counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Each waits for a child or an unnamed pipe, and has no alarm. Only an input can wake them.
    Blocked,
    /// One sleeps, or waits for something else. Also where nothing can be known.
    Idle,
    Busy,
}

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub activity: Activity,
    /// Whether a thread waits for the tester's input, so that the program has started.
    pub listens: bool,
}

/// A larger family counts as busy.
const MOST_THREADS: usize = 4096;

/// `input` is the tester's end of the program's standard input.
pub fn look(keeper: u32, input: Option<RawFd>) -> Look {
    let keeper = Thread(format!("/proc/{keeper}/task/{keeper}").into());
    let input = input.and_then(|file| fs::read_link(format!("/proc/self/fd/{file}")).ok());
    let (mut open, mut activity, mut listens, mut count) = (keeper.children(), None, false, 0);
    while let Some(process) = open.pop() {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
        for thread in threads.flatten().map(|entry| Thread(entry.path())) {
            count += 1;
            let state = thread.state();
            // One that has just ended may have woken another.
            if matches!(state, Some('R' | 'D') | None) || count > MOST_THREADS {
                return Look { activity: Activity::Busy, listens };
            }
            let place = thread.read("wchan");
            let pipe = place.ends_with("pipe_read").then(|| thread.unnamed_pipe()).flatten();
            listens |= pipe.is_some() && pipe == input;
            let is_blocked = (pipe.is_some() || place == "do_wait") && !thread.catches_alarm();
            let own = if is_blocked { Activity::Blocked } else { Activity::Idle };
            activity = activity.max(Some(own));
            open.extend(thread.children());
        }
    }
    // It may be about to tell of a crash.
    let reporting = matches!(keeper.state(), Some('R' | 'D')).then_some(Activity::Busy);
    Look { activity: reporting.or(activity).unwrap_or(Activity::Idle), listens }
}

/// Its folder in `/proc`.
struct Thread(PathBuf);

impl Thread {
    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.join(name)).unwrap_or_default()).into()
    }

    fn children(&self) -> Vec<String> {
        self.read("children").split_whitespace().map(String::from).collect()
    }

    fn state(&self) -> Option<char> {
        self.read("stat").rsplit_once(") ")?.1.chars().next()
    }

    /// The name of the file that it is reading, if that is one.
    fn unnamed_pipe(&self) -> Option<PathBuf> {
        let call = self.read("syscall");
        let file = u32::from_str_radix(call.split(' ').nth(1)?.strip_prefix("0x")?, 16).ok()?;
        let name = fs::read_link(self.0.join("fd").join(file.to_string())).ok()?;
        name.to_str()?.starts_with("pipe:").then_some(name)
    }

    fn catches_alarm(&self) -> bool {
        let status = self.read("status");
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:"));
        let caught = caught.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
        caught.is_none_or(|mask| mask >> (libc::SIGALRM - 1) & 1 == 1)
    }
}
