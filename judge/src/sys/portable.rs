//! Any other Unix. Time and memory are judged once the program has ended, and a process that leaves
//! its process group is not followed.

use super::Sample;
use super::process::{Prepared, keep_children};
use rustix::process::Pid;
use std::io::{self, Read};
use std::os::fd::{BorrowedFd, OwnedFd};

pub const STATIC_LINK_FLAGS: &[&str] = &[];

pub fn become_warden() {
    keep_children();
}

/// Starts the program, and returns its id with the error if it could not be executed.
pub(super) fn start(prepared: &Prepared) -> io::Result<(Pid, Option<io::Error>)> {
    // A successful exec closes the pipe with nothing written.
    let (mut errors, error_writer) = io::pipe()?;
    // SAFETY: the child makes only system calls before it execs or ends.
    let pid = unsafe {
        let pid = libc::fork();
        if pid == 0 {
            _ = rustix::io::write(&error_writer, &prepared.exec().to_ne_bytes());
            libc::_exit(127);
        }
        pid
    };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    drop(error_writer);
    let mut number = [0; 4];
    let failed = errors.read_exact(&mut number).is_ok();
    Ok((pid, failed.then(|| io::Error::from_raw_os_error(i32::from_ne_bytes(number)))))
}

pub(super) fn exit_notice(_pid: Pid) -> Option<OwnedFd> {
    None
}

pub fn enlarge_pipe(_pipe: BorrowedFd) {}

pub(super) fn own_children() -> Vec<i32> {
    Vec::new()
}

pub fn sample_descendants() -> Option<Sample> {
    None
}

pub fn stack_size(_pid: i32) -> Option<u64> {
    None
}
