package pages

// Count says how many pages the items fill.
func Count(items, size int) int {
	return items / size
}
