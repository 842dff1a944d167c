//! A big-endian cursor over the parts that `classfile-parser` leaves raw.

/// A value, or what is wrong with the class file.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        pub fn $ty(&mut self) -> Parsed<$ty> {
            let mut bytes = [0; size_of::<$ty>()];
            bytes.copy_from_slice(self.take(size_of::<$ty>())?);
            Ok($ty::from_be_bytes(bytes))
        }
    )*};
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader { bytes, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.position
    }

    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..length).ok_or("the data is cut short")?;
        self.position += length;
        Ok(taken)
    }

    integers!(u8 i8 u16 i16 u32 i32);

    /// Reads a 16-bit count, and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }
}
