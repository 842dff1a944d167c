//! One part of a run or study that is spread over machines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `I/N`: part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let number = |text: &str| text.trim().parse::<u32>().ok();
        let shard = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
        let shard = shard.filter(|(index, count)| (1..=*count).contains(index));
        shard
            .map(|(index, count)| Shard { index, count })
            .ok_or("expected I/N with I from 1 to N, as in 2/8".to_owned())
    }
}

impl Shard {
    /// Whether the work with this hash is this shard's. No other work has a say, so it stays here as a project grows.
    pub fn has(self, hash: u64) -> bool {
        hash % u64::from(self.count) == u64::from(self.index - 1)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Checks that the files, each with its name and shard, hold every shard exactly once.
pub fn check_each_shard_once(mut files: Vec<(&str, Shard)>) -> Result<(), String> {
    files.sort_by_key(|(_, shard)| shard.index);
    if let Some((name, shard)) = files.iter().find(|(_, shard)| !(1..=shard.count).contains(&shard.index)) {
        return Err(format!("{name} is damaged: there is no shard {shard}"));
    }
    for (&(first, shard), &(second, next)) in files.iter().zip(files.iter().skip(1)) {
        if shard.count != next.count {
            return Err(format!("{first} is shard {shard} and {second} is shard {next}: all shards need the same N"));
        }
        if shard == next {
            return Err(format!("{first} and {second} are both shard {shard}"));
        }
    }
    let count = files.first().ok_or("there is no shard to merge")?.1.count;
    let present = files.iter().map(|(_, shard)| shard.index);
    match (1..=count).zip(present.chain([0])).find(|(wanted, index)| wanted != index) {
        Some((missing, _)) => Err(format!("the file of shard {missing}/{count} is missing")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shard_must_be_there_once() {
        let check = |shards: &[(u32, u32)]| {
            let shards = shards.iter().map(|&(index, count)| Shard { index, count });
            check_each_shard_once(["a", "b", "c"].into_iter().zip(shards).collect())
        };
        assert_eq!(check(&[(2, 2), (1, 2)]), Ok(()));
        for (shards, cause) in [
            (&[(1, 3), (3, 3)][..], "shard 2/3 is missing"),
            (&[(1, 2), (2, 2), (1, 2)], "a and c are both shard 1/2"),
            (&[(1, 2), (2, 3)], "the same N"),
            (&[(1, 2), (2, 2), (3, 2)], "c is damaged"),
            (&[(0, 0)], "a is damaged"),
        ] {
            let message = check(shards).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
