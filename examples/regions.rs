//! Regions from Rust, through libpmc.
//!
//!     rustc -O --edition 2021 examples/regions.rs -L build/release/lib -l static=pmc
//!     pmc run -- ./regions
use std::ffi::CString;
use std::os::raw::c_char;

extern "C" {
    fn pmc_region_begin(name: *const c_char);
    fn pmc_region_end(name: *const c_char);
}

/// Runs `work` as a region. The region ends on the same thread, even if `work` panics.
fn region<T>(name: &str, work: impl FnOnce() -> T) -> T {
    struct Open(CString);

    impl Drop for Open {
        fn drop(&mut self) {
            unsafe { pmc_region_end(self.0.as_ptr()) }
        }
    }

    let open = Open(CString::new(name).expect("a region's name cannot hold a zero byte"));
    unsafe { pmc_region_begin(open.0.as_ptr()) };
    work()
}

fn main() {
    region("squares", || {
        let squares: Vec<u64> = (0..100_000).map(|i| i * i).collect();
        for _ in 0..3 {
            println!("{}", region("sum", || squares.iter().sum::<u64>()));
        }
    });
}
