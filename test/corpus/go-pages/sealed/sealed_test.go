package pages

import "testing"

func TestOneItem(t *testing.T) {
	if Count(1, 9) != 1 {
		t.Fail()
	}
}
