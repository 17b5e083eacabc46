//! What the command asks of the operating system: memory figures and signals.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::signal;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

fn this_process(system: &mut System) -> Option<&Process> {
    let pid = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid)
}

/// Just under what the machine, or the container, has to give.
pub fn default_max_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let container = this_process(&mut system).and_then(Process::cgroup_limits);
    let container = container.map(|limits| limits.total_memory);
    machine.into_iter().chain(container).min().map_or(u64::MAX, |bytes| bytes - bytes / 10)
}

/// The most threads that are worth their stacks and heaps, which count against `ulimit -v`.
pub fn max_threads() -> usize {
    const MOST: usize = 1024;
    #[cfg(target_os = "linux")]
    if let Some(bytes) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        // A thread reserves up to a quarter of this.
        const ADDRESS_SPACE_PER_THREAD: u64 = 512 << 20;
        return (bytes / ADDRESS_SPACE_PER_THREAD).clamp(1, MOST as u64) as usize;
    }
    MOST
}

pub fn resident_memory() -> u64 {
    System::new().ok().as_mut().and_then(this_process).map_or(0, Process::memory)
}

/// Sets `interrupt` on Ctrl-C and its like. A signal that cannot be caught keeps its usual effect.
pub fn catch_signals(interrupt: &Arc<AtomicBool>) {
    let catch = |signal| drop(signal_hook::flag::register(signal, interrupt.clone()));
    catch(signal::SIGINT);
    catch(signal::SIGTERM);
    #[cfg(unix)]
    {
        // SAFETY: ignoring a signal installs no code.
        let was_ignored = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN };
        // A file that passes the size limit is then an error like a full disk.
        was_ignored(signal::SIGXFSZ);
        // `nohup` must keep working.
        if !was_ignored(signal::SIGHUP) {
            catch(signal::SIGHUP);
        }
    }
}

/// Has each large array go back to the system when it is freed. Left to itself, glibc keeps arrays
/// of up to 32 MiB in its heaps, where one step's leavings add to the next one's peak.
pub fn return_freed_arrays() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a threshold of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}
