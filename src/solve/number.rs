//! Raw bits seen as numbers.

use jvm_interp::Num;

/// The position of a value among all those of its type, in which neighbours differ by one.
/// `-0.0` is just below `0.0`, and the NaNs lie beyond the infinities.
#[inline(always)]
pub fn rank(num: Num, raw: u64) -> i64 {
    match num {
        Num::Int | Num::Long => raw as i64,
        Num::Float => i64::from(raw as i32 ^ ((raw as i32 >> 31) & i32::MAX)),
        Num::Double => raw as i64 ^ ((raw as i64 >> 63) & i64::MAX),
    }
}
