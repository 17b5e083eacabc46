//! What the processes below a keeper are doing, as far as Linux's `/proc` tells.
//!
//! A timeout alone takes a program that is starting, computing or waiting for a core for silent.

use std::fs;
use std::path::Path;

/// The greatest over all threads counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Each waits for a pipe or for a child, so only an input can wake them.
    Blocked,
    /// One sleeps, or waits for something else. Also where nothing can be known.
    Idle,
    Busy,
}

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub activity: Activity,
    /// Whether a thread waits for its standard input, so that the program has started.
    pub listens: bool,
}

/// A larger family counts as busy.
const MOST_THREADS: usize = 4096;

pub fn look(keeper: u32) -> Look {
    let read = |thread: &Path, name| fs::read_to_string(thread.join(name)).unwrap_or_default();
    let ids = |list: String| list.split_whitespace().map(String::from).collect::<Vec<_>>();
    let mut open = ids(read(format!("/proc/{keeper}/task/{keeper}").as_ref(), "children"));
    let (mut activity, mut listens, mut threads) = (None, false, 0);
    while let Some(process) = open.pop() {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten()
        {
            let thread = thread.path();
            let status = read(&thread, "stat");
            let state = status.rsplit_once(") ").and_then(|(_, rest)| rest.chars().next());
            threads += 1;
            // One that has just ended may have woken another.
            if matches!(state, Some('R' | 'D') | None) || threads > MOST_THREADS {
                return Look { activity: Activity::Busy, listens };
            }
            let place = read(&thread, "wchan");
            let reads_pipe = place.ends_with("pipe_read");
            listens |= reads_pipe && read(&thread, "syscall").split(' ').nth(1) == Some("0x0");
            let is_blocked = reads_pipe || place == "do_wait";
            activity =
                activity.max(Some(if is_blocked { Activity::Blocked } else { Activity::Idle }));
            open.extend(ids(read(&thread, "children")));
        }
    }
    Look { activity: activity.unwrap_or(Activity::Idle), listens }
}
