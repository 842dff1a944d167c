//! Gives freed memory back to the system.

/// glibc keeps what a thread frees in that thread's arena, where the next thread seldom finds it. Over a library the
/// process then holds far more than any class needs: docs/performance.md has the figures.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn release_freed_memory() {
    // SAFETY: the function takes no pointer, locks each arena, and touches only free chunks.
    unsafe { libc::malloc_trim(0) };
}

/// Other allocators do so by themselves.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_freed_memory() {}
