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

/// Just under what the machine, the container or the address space has to give.
pub fn default_max_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let container = this_process(&mut system).and_then(Process::cgroup_limits);
    let container = container.map(|limits| limits.total_memory);
    let addressable = address_space().map(|bytes| {
        // The code, and each thread's heap, reserve about this much that holds no data.
        const RESERVED: u64 = 64 << 20;
        let threads =
            max_threads().min(std::thread::available_parallelism().map_or(1, usize::from));
        bytes.saturating_sub(RESERVED * (1 + threads as u64)).max(bytes / 4)
    });
    let least = [machine, container, addressable].into_iter().flatten().min();
    least.map_or(u64::MAX, |bytes| bytes - bytes / 10)
}

/// The limit of `ulimit -v`.
fn address_space() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    None
}

/// The most threads that are worth their stacks and heaps, which count against `ulimit -v`.
pub fn max_threads() -> usize {
    const MOST: u64 = 1024;
    // A thread reserves up to a quarter of this.
    const ADDRESS_SPACE_PER_THREAD: u64 = 512 << 20;
    address_space().map_or(MOST, |bytes| bytes / ADDRESS_SPACE_PER_THREAD).clamp(1, MOST) as usize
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

/// For a run that waits for input, which the flag of [`catch_signals`] would not wake: a request to
/// end does so at once, and so does Ctrl-C while `is_waiting` is set.
pub fn end_on_signals(is_waiting: &Arc<AtomicBool>) {
    let end = |signal, when| drop(signal_hook::flag::register_conditional_default(signal, when));
    end(signal::SIGINT, is_waiting.clone());
    end(signal::SIGTERM, Arc::new(true.into()));
    #[cfg(unix)]
    // SAFETY: neither action installs code.
    unsafe {
        if libc::signal(signal::SIGHUP, libc::SIG_DFL) == libc::SIG_IGN {
            libc::signal(signal::SIGHUP, libc::SIG_IGN);
        }
    }
}

/// Has each large array go back to the system when it is freed. Left to itself, glibc keeps arrays
/// of up to 32 MiB in its heaps, where one step's leavings add to the next one's peak.
/// Under `ulimit -v`, threads also share those heaps.
pub fn return_freed_arrays() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets thresholds of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
        // Each heap reserves 64 MiB, and a late thread that gets none takes a page for each block.
        if address_space().is_some() {
            libc::mallopt(libc::M_ARENA_MAX, max_threads() as i32);
        }
    }
}

/// Tells whoever reads standard output and standard error that nothing more will come.
pub fn close_output() {
    #[cfg(unix)]
    if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
        let _ = (rustix::stdio::dup2_stdout(&null), rustix::stdio::dup2_stderr(&null));
    }
}
