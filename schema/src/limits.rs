//! The largest input that is read. Anything beyond is refused rather than allowed to exhaust memory or stack.

pub const MAX_BYTES: usize = 32 * 1024 * 1024;
pub const MAX_QUEUES: usize = 50_000;
/// Levels of queues below the root.
pub const MAX_DEPTH: usize = 64;
/// Keys in the name of one field. Only the parents of a placement rule have no natural end.
pub const MAX_FIELD_DEPTH: usize = 100;
/// Keys, values and elements. A real file of [`MAX_BYTES`] has fewer; `[a,a,a,…]` has four times as many.
pub const MAX_NODES: usize = 4_000_000;

pub(crate) fn too_many_queues() -> String {
    format!("The file has more than {MAX_QUEUES} queues.")
}

pub(crate) fn too_many_nodes() -> String {
    format!("The file has more than {MAX_NODES} keys and values.")
}
