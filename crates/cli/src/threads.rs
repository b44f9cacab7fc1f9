//! How many threads read files.

/// For each thread, glibc reserves 64 MiB of addresses, and three quarters must be left for data.
#[cfg(unix)]
const ADDRESSES_PER_THREAD: u64 = 256 << 20;

/// One for each core, or as many as `ulimit -v` has room for.
pub fn fit_to_limits() {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let room = usize::try_from(limit / ADDRESSES_PER_THREAD).unwrap_or(cores);
        // It fails only if the pool has been made already.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(room.clamp(1, cores)).build_global();
    }
}
