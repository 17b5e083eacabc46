//! A job and all that it starts, as a session of the system's.
//!
//! A process group would not do: `timeout`, and a shell with job control, make groups of their own.
//! A session also has no terminal, so nothing in it can wait for the server's.

use rustix::process::{Pid, Signal, kill_process, kill_process_group, setsid};
use tokio::process::{Child, Command};

pub struct Session {
    leader: Pid,
    runs_programs: bool,
}

impl Session {
    /// Has the command start one.
    pub fn prepare(command: &mut Command) {
        let begin = || {
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
            Ok(setsid().map(drop)?)
        };
        // SAFETY: it only makes system calls, and allocates nothing.
        unsafe { command.pre_exec(begin) };
    }

    pub fn led_by(process: &Child, runs_programs: bool) -> Option<Self> {
        let id = process.id()?;
        // If memory runs out, the system should end the job, not the server or the browser.
        #[cfg(target_os = "linux")]
        let _ = std::fs::write(format!("/proc/{id}/oom_score_adj"), "1000");
        Some(Session { leader: Pid::from_raw(id as i32)?, runs_programs })
    }

    /// Only the leader hears it. A script then ends all that descends from its shell, which it
    /// could no longer find if their parents went first.
    pub fn interrupt(&self) {
        let _ = kill_process(self.leader, Signal::INT);
    }

    pub fn kill(self) {
        let _ = kill_process_group(self.leader, Signal::KILL);
        if self.runs_programs {
            self.kill_other_groups();
        }
    }

    /// Where there is a `/proc` to list them.
    fn kill_other_groups(&self) {
        let group_of_member = |entry: std::fs::DirEntry| {
            entry.file_name().to_str()?.parse::<u32>().ok()?;
            let status = std::fs::read(entry.path().join("stat")).ok()?;
            let after_name = str::from_utf8(status.rsplit(|&byte| byte == b')').next()?).ok()?;
            // The state and the parent come first.
            let mut ids = after_name.split_whitespace().skip(2).map(|it| it.parse().ok());
            let mut next = || Pid::from_raw(ids.next()?.filter(|&id| id > 0)?);
            let (group, session) = (next()?, next()?);
            (session == self.leader).then_some(group)
        };
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        for group in processes.filter_map(group_of_member) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
