package pending

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestTableActsAsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var table Table
		tools := map[Key]string{}
		part := rapid.SampledFrom([]string{"", "a", "b"})
		for step, puts := range rapid.SliceOf(rapid.Bool()).Draw(t, "puts") {
			key := Key{part.Draw(t, "scope"), part.Draw(t, "id")}
			want, held := tools[key]
			if table.Has(key) != held {
				t.Fatalf("Has(%q) is not %v", key, held)
			}
			if puts {
				tools[key] = strconv.Itoa(step)
				table.Put(key, Request{Tool: tools[key]})
			} else if got, ok := table.Take(key); ok != held || got.Tool != want {
				t.Fatalf("took %q, %v, want %q, %v", got.Tool, ok, want, held)
			} else {
				delete(tools, key)
			}
		}
	})
}

func TestTheOldestAreForgottenPastALimit(t *testing.T) {
	for _, c := range []struct{ puts, argsBytes, firstKept int }{
		{maxRequests + 2, 0, 2},
		{3, maxBytes * 2 / 5, 1},
		{1, maxBytes, 1},
	} {
		var table Table
		for i := range c.puts {
			table.Put(Key{ID: strconv.Itoa(i)}, Request{Args: make([]byte, c.argsBytes)})
		}
		for i := range c.puts {
			if held := table.Has(Key{ID: strconv.Itoa(i)}); held != (i >= c.firstKept) {
				t.Fatalf("%+v: request %d is held: %v", c, i, held)
			}
		}
	}
}
