/// How many pages the items fill.
///
/// ```
/// assert_eq!(pages::count(40, 20), 2);
/// ```
pub fn count(items: u32, size: u32) -> u32 {
    items / size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_a_part_page() {
        assert_eq!(count(437, 20), 22);
    }
}
