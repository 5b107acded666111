package loose

import (
	"strings"
	"testing"
)

func TestOutlineEmptiesOnlyLongStrings(t *testing.T) {
	long := strings.Repeat(`say \"role\" \\`, longString)
	for text, want := range map[string]string{
		`{"role":"user"}`: `{"role":"user"}`,
		`{"a":"` + long + `","role":["` + long + `","x"]}`: `{"a":"","role":["","x"]}`,
		`{"cut":"` + long: `{"cut":"`,
	} {
		if got := string(Outline([]byte(text))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
