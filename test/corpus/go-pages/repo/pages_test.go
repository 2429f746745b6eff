package pages

import "testing"

func TestCount(t *testing.T) {
	cases := []struct {
		name              string
		items, size, want int
	}{
		{"full pages", 40, 20, 2},
		{"a part page", 437, 20, 22},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Count(c.items, c.size); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}
