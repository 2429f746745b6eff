#[test]
fn counts_one_item() {
    assert_eq!(pages::count(1, 9), 1);
}
