//! A large stack for work on syntax, whose trees are cloned and dropped recursively.

/// In bytes. Only the pages that are touched cost memory.
const LARGE: usize = 256 << 20;

pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    // `stacker` panics if it gets no memory, so a tight address space takes a smaller stack.
    let leaves_room = |size: &usize| {
        let mut probe = Vec::<u8>::new();
        std::hint::black_box(&mut probe).try_reserve_exact(4 * size).is_ok()
    };
    match [LARGE, LARGE / 4, LARGE / 16].into_iter().find(leaves_room) {
        Some(size) => stacker::grow(size, work),
        None => work(),
    }
}
