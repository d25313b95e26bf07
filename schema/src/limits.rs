//! The largest input that is read. Anything beyond is refused rather than allowed to exhaust memory or stack.

pub const MAX_BYTES: usize = 32 * 1024 * 1024;
pub const MAX_QUEUES: usize = 50_000;
/// Levels of queues below the root.
pub const MAX_DEPTH: usize = 64;
